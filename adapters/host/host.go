// Package host puts the parts together around one open log: the engine, the file projections and the adapters.
package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/adapters/channel/discord"
	"github.com/openclaw-go/openclaw/adapters/channel/googlechat"
	"github.com/openclaw-go/openclaw/adapters/channel/imessage"
	"github.com/openclaw-go/openclaw/adapters/channel/irc"
	"github.com/openclaw-go/openclaw/adapters/channel/line"
	"github.com/openclaw-go/openclaw/adapters/channel/signal"
	"github.com/openclaw-go/openclaw/adapters/channel/slack"
	"github.com/openclaw-go/openclaw/adapters/channel/telegram"
	"github.com/openclaw-go/openclaw/adapters/configfile"
	"github.com/openclaw-go/openclaw/adapters/engine"
	"github.com/openclaw-go/openclaw/adapters/model/wire"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/sessionfiles"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

// Environment is the process's surroundings.
type Environment struct {
	Paths   configfile.Paths
	Environ []string
	Version string
	Logger  *slog.Logger
}

// LogDir is the folder of the event log.
func (env Environment) LogDir() string { return filepath.Join(env.Paths.StateDir, "log") }

// Host owns the log, for the life of a gateway or of one command. Its parts start when they are first asked for.
type Host struct {
	Environment
	journal.Journal
	upkeep  upkeep
	toolkit toolkit

	mu        sync.Mutex
	serving   bool
	config    *config.Config
	engine    *engine.Engine
	files     *sessionfiles.Projector
	stopFiles func()
}

// Open takes the log. If there is none and create is false, an empty one in memory stands for it.
func Open(ctx context.Context, env Environment, create bool) (*Host, error) {
	var options eventlog.Options
	if !create && !eventlog.Exists(env.LogDir()) {
		options.FS = vfs.NewMem()
	}
	log, err := eventlog.Open(env.LogDir(), options)
	if err != nil {
		return nil, err
	}
	if err := statestore.Refresh(ctx, log); err != nil {
		return nil, errors.Join(err, log.Close())
	}
	return (&Host{Environment: env, Journal: journal.Journal{Log: log}}).resumeErasure(ctx)
}

// Close stops what was started, brings the files up to date, and lets go of the log.
func (h *Host) Close() error {
	h.upkeep.stop()
	h.mu.Lock()
	defer h.mu.Unlock()
	var errs []error
	if h.engine != nil {
		errs = append(errs, h.engine.Stop())
		h.stopFiles()
		errs = append(errs, h.flush(h.files))
	}
	h.toolkit.close()
	return errors.Join(append(errs, h.Log.Close())...)
}

// sweepPatience is how long a flush looks for missing session files, so that a stop does not wait on every session.
const sweepPatience = 2 * time.Second

func (h *Host) flush(files *sessionfiles.Projector) error {
	setAside, err := files.FlushBy(context.Background(), time.Now().Add(sweepPatience))
	for _, notice := range setAside {
		h.Logger.Warn(notice.Error())
	}
	return err
}

// Serving reports whether this is a gateway, and not one command's use of the log.
func (h *Host) Serving() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.serving
}

// Config is the config in force, or with no gateway running the file's.
func (h *Host) Config() (*config.Config, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.currentConfig()
}

func (h *Host) currentConfig() (*config.Config, error) {
	if h.config == nil {
		loaded, err := configfile.Inspect(h.Paths, h.Environ)
		if err != nil {
			return nil, err
		}
		h.config = loaded.Config
	}
	return h.config, nil
}

// Files is the projector of sessions.json and the transcripts.
func (h *Host) Files() (*sessionfiles.Projector, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.openFiles()
}

func (h *Host) openFiles() (*sessionfiles.Projector, error) {
	cfg, err := h.currentConfig()
	if err == nil && h.files == nil {
		h.files, err = sessionfiles.Open(h.Journal, cfg)
	}
	return h.files, err
}

// Engine is the gateway's engine. With no gateway running it starts a brief one, which sends but does not listen.
func (h *Host) Engine() (*engine.Engine, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.engine != nil {
		return h.engine, nil
	}
	loaded, err := configfile.Load(h.Paths, h.Environ)
	if err != nil {
		return nil, err
	}
	err = h.start(loaded, nil)
	return h.engine, err
}

// Tell has the engine decide an operator's request.
func (h *Host) Tell(request event.Body) ([]event.Event, error) {
	running, err := h.Engine()
	if err != nil {
		return nil, err
	}
	return running.Submit(engine.Input{Body: request})
}

// Serve starts the engine of a gateway. observe is as in engine.Options.
func (h *Host) Serve(loaded *configfile.Loaded, observe func([]event.Event, time.Duration)) (*engine.Engine, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	observe, keepTime := h.withClock(observe)
	defer h.startUpkeep(keepTime)
	h.serving = true
	err := h.start(loaded, observe)
	return h.engine, err
}

func (h *Host) start(loaded *configfile.Loaded, observe func([]event.Event, time.Duration)) error {
	if err := h.importAtStart(loaded); err != nil {
		return err
	}
	h.config = loaded.Config
	projector, err := h.openFiles()
	if err != nil {
		return err
	}
	h.equip(loaded)
	mode := event.Brief
	if h.serving {
		mode = event.Serving
	}
	h.engine, err = engine.Start(engine.Options{
		Log: h.Log, Version: h.Version, Logger: h.Logger, Mode: mode, Observe: observe,
		Channel: newChannel, Model: wire.New, Tools: h.tools, Skills: h.skills,
	}, engine.Settings{Config: loaded.Config, Secrets: loaded.Secrets})
	if err != nil {
		return err
	}
	if h.serving {
		h.toolkit.servers.Start()
	}

	ctx, cancel := context.WithCancel(context.Background())
	var following sync.WaitGroup
	following.Go(func() { projector.Run(ctx, func(err error) { h.Logger.Warn(err.Error()) }) })
	h.stopFiles = func() { cancel(); following.Wait() }
	return nil
}

// Reload puts a new config in force in a started host, one call at a time. On an error the old one stays.
func (h *Host) Reload(loaded *configfile.Loaded) error {
	// A rebuild or a check keeps the files for as long as it takes, so this wait is outside the lock.
	files, err := h.Files()
	if err == nil {
		err = files.Reconfigure(loaded.Config)
	}
	if err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.engine.Reload(engine.Settings{Config: loaded.Config, Secrets: loaded.Secrets}); err != nil {
		return errors.Join(err, files.Reconfigure(h.config))
	}
	h.config = loaded.Config
	h.equip(loaded)
	return nil
}

// Exclusive runs a change to the stored rows or bodies while no engine is deciding.
func (h *Host) Exclusive(ctx context.Context, change func(context.Context) error) error {
	h.mu.Lock()
	running := h.engine
	h.mu.Unlock()
	if running == nil {
		return change(ctx)
	}
	return running.Exclusive(ctx, change)
}

// AwaitRows returns once no Exclusive change, which may have the rows half made, is under way.
func (h *Host) AwaitRows() {
	if running := h.started(); running != nil {
		running.View(func(*state.State) {})
	}
}

func newChannel(account *config.Account) (channel.Channel, error) {
	switch account.Channel {
	case "discord":
		return discord.New(account)
	case "googlechat":
		return googlechat.New(account)
	case "line":
		return line.New(account)
	case "irc":
		return irc.New(account)
	case "slack":
		return slack.New(account)
	case "telegram":
		return telegram.New(account)
	case "signal":
		return signal.New(account)
	case "imessage":
		return imessage.New(account)
	case "whatsapp":
		return newWhatsApp(account)
	}
	return nil, fmt.Errorf("this version cannot connect to %s", account.Channel)
}
