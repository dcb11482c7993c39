package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"github.com/openclaw-go/openclaw/adapters/configfile"
	"github.com/openclaw-go/openclaw/adapters/host"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/sessionfiles"
)

// Options says what to back up, and where.
type Options struct {
	// Output is the archive or a folder for it, as an absolute path.
	Output      string
	OnlyConfig  bool
	NoWorkspace bool
	Verify      bool
	DryRun      bool
}

// Created describes a new archive.
type Created struct {
	CreatedAt   string    `json:"createdAt"`
	ArchiveRoot string    `json:"archiveRoot"`
	ArchivePath string    `json:"archivePath"`
	DryRun      bool      `json:"dryRun"`
	Verified    bool      `json:"verified"`
	Assets      []Asset   `json:"assets"`
	Skipped     []Skipped `json:"skipped"`
	// SkippedVolatileCount counts sockets, pipes, SQLite's side files, and files that went away meanwhile.
	SkippedVolatileCount int `json:"skippedVolatileCount"`
}

// Skipped is an asset that is "missing", or "covered" by another.
type Skipped struct {
	Kind       Kind   `json:"kind"`
	SourcePath string `json:"sourcePath"`
	Reason     string `json:"reason"`
}

func stamp() (exact, forName string) {
	exact = journal.Stamp(event.Time(time.Now().UnixMilli()))
	return exact, strings.ReplaceAll(exact, ":", "-")
}

// Create writes an archive while traffic flows. After an error there is no file.
func Create(ctx context.Context, h *host.Host, o Options, progress func(done, total int64)) (Created, error) {
	at, name := stamp()
	c := Created{CreatedAt: at, ArchiveRoot: name + "-openclaw-backup", ArchivePath: o.Output, DryRun: o.DryRun, Skipped: []Skipped{}}
	if info, err := os.Stat(o.Output); err == nil && info.IsDir() || strings.HasSuffix(o.Output, "/") {
		c.ArchivePath = filepath.Join(o.Output, c.ArchiveRoot+".tar.gz")
	}
	if err := c.choose(h, o); err != nil {
		return c, err
	}
	if err := c.checkOutput(h.Paths.StateDir); err != nil || o.DryRun {
		return c, err
	}
	err := h.Staged(ctx, func() error { return c.write(ctx, h, o.Verify, progress) })
	c.Verified = o.Verify
	return c, err
}

func (c *Created) choose(h *host.Host, o Options) error {
	env := h.Environment
	add := func(kind Kind, source string) {
		name := filesFolder + source
		if kind == Log {
			name = logFolder
		}
		covers := func(a Asset) bool { return a.SourcePath == source }
		switch _, err := os.Stat(source); {
		case errors.Is(err, fs.ErrNotExist) || kind == Log && h.Synced() == 0: // a restored log would keep the first start from importing
			c.Skipped = append(c.Skipped, Skipped{kind, source, "missing"})
		case slices.ContainsFunc(c.Assets, covers):
			c.Skipped = append(c.Skipped, Skipped{kind, source, "covered"})
		default:
			c.Assets = append(c.Assets, Asset{kind, source, path.Join(c.ArchiveRoot, name)})
		}
	}
	if !o.OnlyConfig {
		add(Log, env.LogDir())
	}
	add(Config, env.Paths.Config)
	loaded, err := configfile.Inspect(env.Paths, env.Environ)
	if err == nil {
		for _, file := range loaded.Files {
			if _, err := os.Stat(file); file != env.Paths.Config && !errors.Is(err, fs.ErrNotExist) {
				add(Config, file)
			}
		}
	}
	if !o.OnlyConfig {
		add(Credentials, filepath.Join(env.Paths.StateDir, "credentials"))
		waiting, err := h.Unimported(configOrEmpty(env))
		if err != nil {
			return err
		}
		for _, source := range waiting {
			add(Sessions, source)
		}
	}
	switch {
	case o.OnlyConfig || o.NoWorkspace:
	case err != nil:
		return fmt.Errorf("the config cannot be read, so the workspaces cannot be found; --no-include-workspace backs up the rest: %w", err)
	default:
		for _, agent := range loaded.Config.AgentIDs() {
			add(Workspace, string(loaded.Config.Agent(agent).Workspace))
		}
	}
	if c.Assets == nil {
		return fmt.Errorf("there is nothing to back up in %s", env.Paths.StateDir)
	}
	return nil
}

func (c *Created) checkOutput(stateDir string) error {
	if _, err := os.Lstat(c.ArchivePath); err == nil {
		return fmt.Errorf("%s exists already, and a backup never overwrites a file", c.ArchivePath)
	}
	output := resolved(c.ArchivePath)
	for _, asset := range append([]Asset{{SourcePath: stateDir}}, c.Assets...) {
		if isUnder(resolved(asset.SourcePath), output) {
			return fmt.Errorf("%s is inside %s, which is being backed up: choose another place with --output", c.ArchivePath, asset.SourcePath)
		}
	}
	return nil
}

// resolved follows the symlinks in as much of a path as exists.
func resolved(name string) string {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(resolved(parent), filepath.Base(name))
	}
	return name
}

func (c *Created) write(ctx context.Context, h *host.Host, verify bool, progress func(done, total int64)) (err error) {
	folder := filepath.Dir(c.ArchivePath)
	if err := cmp.Or(os.MkdirAll(folder, 0o700), os.MkdirAll(h.StagingDir(), 0o700)); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(c.ArchivePath, renameio.WithTempDir(folder), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Cleanup()) }()

	w := newWriter(ctx, file, h.Environment, progress)
	w.manifest = Manifest{
		Format: Format, CreatedAt: c.CreatedAt, ArchiveRoot: c.ArchiveRoot, RuntimeVersion: h.Version,
		Home: h.Paths.Home, StateDir: h.Paths.StateDir, ConfigPath: h.Paths.Config, Assets: c.Assets,
	}
	for _, asset := range c.Assets {
		if asset.Kind == Log {
			asset.SourcePath = filepath.Join(h.StagingDir(), "log")
			err = h.Log.Snapshot(asset.SourcePath)
			size, _ := h.Log.DiskUsage() // only for the progress
			w.meter.total = int64(size.Store + size.Blobs)
		}
		if err == nil {
			err = w.addAsset(asset)
		}
		if err != nil {
			return fmt.Errorf("back up the %s: %w", asset.Kind, err)
		}
	}
	if err := w.close(); err != nil {
		return err
	}
	c.SkippedVolatileCount = w.volatile
	if verify {
		if _, err := check(ctx, file.Name(), filepath.Join(h.StagingDir(), "verify"), false, progress); err != nil {
			return err
		}
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return sessionfiles.SyncFolder(folder)
}
