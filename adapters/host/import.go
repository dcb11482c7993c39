package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/openclaw-go/openclaw/adapters/configfile"
	"github.com/openclaw-go/openclaw/adapters/engine"
	"github.com/openclaw-go/openclaw/adapters/importer"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/sessionfiles"
)

// Import takes over OpenClaw's state folder at dir, an absolute path, which may be our own.
// Of the options, the caller sets DryRun, Note and Progress.
func (h *Host) Import(ctx context.Context, dir string, o importer.Options) (tally importer.Tally, err error) {
	h.upkeep.turn.Lock()
	defer h.upkeep.turn.Unlock()
	cfg, err := h.Config()
	if err != nil {
		return tally, err
	}
	running := h.started()
	o = h.destination(o, cfg, running)
	if h.isStateDir(dir) {
		var foreign []string
		if foreign, err = h.foreign(cfg, running); err == nil {
			tally, err = importer.TakeOver(ctx, foreign, o)
		}
	} else {
		tally, err = h.importFrom(ctx, dir, o)
	}
	if err != nil || o.DryRun {
		return tally, err
	}
	files, err := h.Files()
	if err != nil {
		return tally, err
	}
	return tally, h.flush(files)
}

func (h *Host) isStateDir(dir string) bool {
	ours, _ := os.Stat(h.Paths.StateDir) // SameFile is false for what is missing
	theirs, _ := os.Stat(dir)
	return dir == h.Paths.StateDir || os.SameFile(ours, theirs)
}

func (h *Host) importFrom(ctx context.Context, dir string, o importer.Options) (importer.Tally, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return importer.Tally{}, err
	}
	if _, err := h.Files(); err != nil { // the files could not follow
		return importer.Tally{}, err
	}
	paths := configfile.Paths{Home: h.Paths.Home, StateDir: dir, Config: filepath.Join(dir, "openclaw.json")}
	loaded, err := configfile.Inspect(paths, h.Environ)
	if err != nil {
		return importer.Tally{}, fmt.Errorf("the config there says where its sessions are, and cannot be read: %w", err)
	}
	source := importer.SourceOf(loaded.Config)
	if source.Empty() {
		return importer.Tally{}, fmt.Errorf("%s holds nothing to import: name OpenClaw's state folder, the one with agents/ in it", dir)
	}
	return importer.Run(ctx, source, o)
}

// foreign lists the session files in our stores that we did not write.
func (h *Host) foreign(cfg *config.Config, running *engine.Engine) ([]string, error) {
	var files *sessionfiles.Projector
	var err error
	if running == nil {
		files, err = sessionfiles.Open(h.Journal, cfg)
	} else {
		files, err = h.Files()
	}
	if err == nil {
		err = files.Foreign()
	}
	if foreign, is := errors.AsType[*sessionfiles.ForeignError](err); is {
		return foreign.Files, nil
	}
	return nil, err
}

// destination has the engine decide the inputs or, without one, an idle one, so that no old work is taken up.
func (h *Host) destination(o importer.Options, cfg *config.Config, running *engine.Engine) importer.Options {
	o.Journal, o.Config, o.Now = h.Journal, cfg, now()
	decider := sync.OnceValues(func() (*engine.Engine, error) {
		if running != nil {
			return running, nil
		}
		return h.idle()
	})
	o.Commit = func(events []event.Event) ([]event.Event, error) {
		deciding, err := decider()
		if err != nil {
			return nil, err
		}
		inputs := make([]engine.Input, len(events))
		for i, e := range events {
			inputs[i] = engine.Input{Stream: e.Stream, Body: e.Body}
		}
		return deciding.Submit(inputs...)
	}
	return o
}

// importAtStart takes over a state folder whose log is new, or finishes an import that was cut short.
// It adds the imported keys to the config.
func (h *Host) importAtStart(loaded *configfile.Loaded) error {
	cfg := loaded.Config
	first := h.Synced() == 0 && eventlog.Exists(h.LogDir())
	if !first && importer.Unfinished(h.Paths.StateDir) == "" {
		return nil
	}
	foreign, err := h.foreign(cfg, nil)
	if err != nil || first && foreign == nil && importer.SourceOf(cfg).Empty() && importer.Unfinished(h.Paths.StateDir) == "" {
		return err
	}
	h.Logger.Info("Importing OpenClaw's state from " + h.Paths.StateDir + " (see docs/migrating.md)")
	tally, err := importer.TakeOver(context.Background(), foreign, h.destination(importer.Options{
		Note: func(note importer.Note) { h.Logger.Warn(note.String()) }, Progress: noProgress,
	}, cfg, nil))
	if err != nil {
		return fmt.Errorf("%w; the next start, or `openclaw import`, goes on from there", err)
	}
	h.Logger.Info(tally.String())
	withKeys, err := configfile.Load(h.Paths, h.Environ)
	if err == nil {
		loaded.Config, loaded.Secrets = withKeys.Config, slices.Concat(withKeys.Secrets, loaded.Secrets)
	}
	return err
}
