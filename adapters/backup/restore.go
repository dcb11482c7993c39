package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/openclaw-go/openclaw/adapters/configfile"
	"github.com/openclaw-go/openclaw/adapters/host"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/sessionfiles"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

// RestoreOptions says what to restore.
type RestoreOptions struct {
	Archive       string
	Force, DryRun bool
}

// Restored says what a restore did, or with DryRun would do.
type Restored struct {
	ArchivePath string `json:"archivePath"`
	CreatedAt   string `json:"createdAt"`
	DryRun      bool   `json:"dryRun"`
	Events      uint64 `json:"events"`
	// Targets has the place of each asset.
	Targets []Target `json:"targets"`
	// Replaced lists what was in the way, and Kept the folders that now hold it and the old session files.
	Replaced []string  `json:"replaced"`
	Kept     []string  `json:"kept"`
	Held     host.Held `json:"held"`
}

// Target is where an asset goes.
type Target struct {
	Kind Kind   `json:"kind"`
	Path string `json:"path"`
}

// restoration is one restore under way.
type restoration struct {
	host.Environment
	Restored
	manifest *Manifest
	staged   string
	stamp    string
}

// Restore changes nothing until the whole archive is unpacked and verified.
func Restore(ctx context.Context, env host.Environment, o RestoreOptions, progress func(done, total int64)) (_ Restored, err error) {
	r := &restoration{Environment: env, Restored: Restored{ArchivePath: o.Archive, DryRun: o.DryRun, Replaced: []string{}, Kept: []string{}}}
	_, r.stamp = stamp()
	parent, unlock := os.TempDir(), func() {}
	if !o.DryRun {
		if unlock, err = lockLog(env.LogDir()); err != nil {
			return r.Restored, err
		}
		defer unlock()
		parent = env.StagingDir()
		defer func() { _ = os.Remove(parent) }() // another restore may be using it
	}
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return r.Restored, err
	}
	if r.staged, err = os.MkdirTemp(parent, "openclaw-restore-"); err != nil {
		return r.Restored, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(r.staged)) }()

	verified, err := check(ctx, o.Archive, r.staged, !o.DryRun, progress)
	if err != nil {
		return r.Restored, err
	}
	r.manifest, r.CreatedAt, r.Events = verified.manifest, verified.CreatedAt, verified.Events
	steps, err := r.plan()
	if err == nil && len(r.Replaced) > 0 && !o.Force && !o.DryRun {
		err = r.refusal()
	}
	if err == nil && r.manifest.hasLog() {
		err = r.park(ctx)
	}
	if err = cmp.Or(context.Cause(ctx), err); err != nil || o.DryRun {
		return r.Restored, err
	}
	if err := r.carryOut(steps, unlock); err != nil {
		return r.Restored, fmt.Errorf("the restore stopped part way, with nothing deleted; run it again once this is mended: %w", err)
	}
	return r.Restored, nil
}

// lockLog keeps a gateway from starting on the old log. One that is too damaged to open needs no lock.
func lockLog(dir string) (unlock func(), err error) {
	if eventlog.Exists(dir) {
		log, err := eventlog.Open(dir, eventlog.Options{})
		if errors.Is(err, eventlog.ErrLocked) {
			return nil, fmt.Errorf("stop the gateway before a restore: %w", err)
		} else if err == nil {
			return sync.OnceFunc(func() { _ = log.Close() }), nil // nothing was written
		}
	}
	return func() {}, nil
}

func (r *restoration) refusal() error {
	const shown = 10
	list := strings.Join(r.Replaced[:min(shown, len(r.Replaced))], "\n  ")
	if more := len(r.Replaced) - shown; more > 0 {
		list += fmt.Sprintf("\n  and %d more", more)
	}
	return fmt.Errorf("nothing was restored, because it would replace:\n  %s\n--force goes ahead, and keeps each of them in a folder named %s<time> beside it", list, host.ReplacedPrefix)
}

// park has the staged log hold all that it owed, before any gateway can see it.
func (r *restoration) park(ctx context.Context) (err error) {
	log, err := eventlog.Open(filepath.Join(r.staged, logFolder), eventlog.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	if err := statestore.Refresh(ctx, log); err != nil {
		return err
	}
	if err := host.DecideIdle(journal.Journal{Log: log}, emptyConfig(r.Environment), r.Version, &event.LogRestored{}); err != nil {
		return err
	}
	r.Held, err = host.HeldIn(log)
	return err
}

func emptyConfig(env host.Environment) *config.Config {
	return (&config.Config{Host: config.Host{StateDir: env.Paths.StateDir}}).Prepare()
}

// configOrEmpty says where the session files are, even beside a config that cannot be read.
func configOrEmpty(env host.Environment) *config.Config {
	if loaded, err := configfile.Inspect(env.Paths, env.Environ); err == nil {
		return loaded.Config
	}
	return emptyConfig(env)
}

// carryOut puts the log last, since the restored config says where the session files are.
func (r *restoration) carryOut(steps []step, unlock func()) error {
	for _, s := range steps {
		if err := r.place(s); err != nil {
			return err
		}
	}
	if !r.manifest.hasLog() {
		return nil
	}
	old, err := sessionfiles.Files(configOrEmpty(r.Environment))
	if err != nil {
		return err
	}
	restored := map[string]bool{}
	for _, entry := range r.manifest.Entries {
		restored[r.targetOf(strings.TrimPrefix(string(entry.Name), filesFolder))] = true
	}
	old = slices.DeleteFunc(old, func(file string) bool { return restored[file] })
	// A store that an absolute path puts in the home of the backup is that gateway's, not ours.
	if r.manifest.StateDir != r.Paths.StateDir {
		old = slices.DeleteFunc(old, func(file string) bool {
			return isUnder(r.manifest.StateDir, file) && !isUnder(r.Paths.StateDir, file)
		})
	}
	for _, path := range old {
		if err := r.keep(path); err != nil {
			return err
		}
	}
	unlock() // An open log finds its files by their paths, so it cannot be moved.
	if err := r.keep(r.LogDir()); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(r.staged, logFolder), r.LogDir()); err != nil {
		return err
	}
	return sessionfiles.SyncFolder(r.Paths.StateDir)
}
