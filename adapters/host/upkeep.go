package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/openclaw-go/openclaw/adapters/configfile"
	"github.com/openclaw-go/openclaw/adapters/engine"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/erasure"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

// upkeepEvery is how often a gateway looks whether retention is due, or an erasure is unfinished.
const upkeepEvery = 10 * time.Minute

// upkeep is the work on the log as a whole.
type upkeep struct {
	// turn keeps erasures and backups apart.
	turn    sync.Mutex
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (u *upkeep) stop() {
	if u.cancel != nil {
		u.cancel()
	}
	u.running.Wait()
}

func now() event.Time { return event.Time(time.Now().UnixMilli()) }

func noProgress(int64, int64) {}

// StagingDir holds copies of the log while a backup is made or restored.
func (env Environment) StagingDir() string { return filepath.Join(env.Paths.StateDir, "staging") }

// Staged runs work that copies the log into an empty StagingDir. No erasure runs meanwhile, and none is unfinished.
func (h *Host) Staged(ctx context.Context, work func() error) error {
	h.upkeep.turn.Lock()
	defer h.upkeep.turn.Unlock()
	if err := cmp.Or(h.finishErasure(ctx), os.RemoveAll(h.StagingDir())); err != nil {
		return err
	}
	return errors.Join(work(), os.RemoveAll(h.StagingDir()))
}

// startUpkeep does nothing if the engine did not start.
func (h *Host) startUpkeep(keepTime func(context.Context)) {
	if h.engine == nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	h.upkeep.cancel = cancel
	h.upkeep.running.Go(func() { keepTime(ctx) })
	h.upkeep.running.Go(func() { returnMemory(ctx, h.Log) })
	h.upkeep.running.Go(func() {
		if held, err := HeldIn(h.Log); err == nil && held.Any() {
			h.Logger.Warn(held.Notice())
		}
		for tick := time.Tick(upkeepEvery); ctx.Err() == nil; {
			if err := h.retain(ctx); err != nil && ctx.Err() == nil {
				h.Logger.Warn("Erasing will be tried again: " + err.Error())
			}
			select {
			case <-tick:
			case <-ctx.Done():
			}
		}
	})
}

func (h *Host) retain(ctx context.Context) error {
	h.upkeep.turn.Lock()
	defer h.upkeep.turn.Unlock()
	cfg, err := h.Config()
	if err = cmp.Or(err, h.finishErasure(ctx)); err != nil || cfg.Log.Retention.Duration() == 0 {
		return err
	}
	search, err := erasure.Expired(h.Journal, cfg.Log.Retention.Duration(), now())
	if search == nil {
		return err
	}
	plan, err := h.erase(ctx, search, func([]event.Stream) error {
		return errors.New("log.retention waits for unfinished work that holds old messages (see `openclaw outbox` and `openclaw backup release`)")
	}, noProgress)
	if err != nil {
		return err
	}
	if tally := plan.Tally; tally.Events > 0 {
		h.Logger.Info(fmt.Sprintf("log.retention erased %d events (messages: %d, whole sessions: %d)", tally.Events, tally.Messages, tally.Sessions))
	}
	return search.Retained()
}

// Held is what a restore has parked.
type Held struct {
	Turns  int `json:"turns"`
	Chunks int `json:"chunks"`

	chunks []event.ChunkRef
}

// HeldIn reads what is parked in a log.
func HeldIn(log *eventlog.Log) (held Held, err error) {
	global, err := statestore.Get[state.Global](log, state.Key{Table: state.Globals})
	if err != nil {
		return held, err
	}
	for outbox, err := range statestore.Outboxes(log) {
		if err != nil {
			return held, err
		}
		for _, chunk := range outbox.Abandoned {
			if chunk.Parked {
				held.chunks = append(held.chunks, event.ChunkRef{Outbox: outbox.Stream, Chunk: chunk.Seq})
			}
		}
	}
	held.Turns, held.Chunks = len(global.Parked), len(held.chunks)
	return held, nil
}

// Any reports whether anything is held.
func (held Held) Any() bool { return held.Turns+held.Chunks > 0 }

// Notice tells the operator what to do.
func (held Held) Notice() string {
	return fmt.Sprintf("Held since a restore, because they may have been done after the backup was made: unanswered turns: %d, unsent chunks: %d. "+
		"`openclaw backup release` lets them go on, and `openclaw backup release --discard` drops them.", held.Turns, held.Chunks)
}

// Release lets what is held go on, or discards it. With no gateway running, the work waits for the next.
func (h *Host) Release(discard bool) (Held, error) {
	held, err := HeldIn(h.Log)
	if err != nil || !held.Any() {
		return held, err
	}
	var requests []event.Body
	for _, ref := range held.chunks {
		if discard {
			requests = append(requests, &event.OutboxDropped{ChunkRef: ref})
		} else {
			requests = append(requests, &event.OutboxRetried{ChunkRef: ref})
		}
	}
	return held, h.Decide(append(requests, &event.ParkedReleased{Discard: discard})...)
}

func (h *Host) started() *engine.Engine {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.engine
}

// Decide is Tell, except that with no gateway running it begins no work.
func (h *Host) Decide(requests ...event.Body) (err error) {
	running := h.started()
	if running == nil {
		running, err = h.idle()
	}
	if err == nil {
		_, err = running.Submit(inputsOf(event.Stream{}, requests)...)
	}
	return err
}

// idleOn starts an engine that decides and does nothing, and so needs no stop.
func (env Environment) idleOn(log *eventlog.Log, settings engine.Settings) (*engine.Engine, error) {
	return engine.Start(engine.Options{Log: log, Version: env.Version, Logger: env.Logger, Mode: event.Idle}, settings)
}

func (h *Host) idle() (*engine.Engine, error) {
	loaded, err := configfile.Inspect(h.Paths, h.Environ)
	if err != nil {
		return nil, err
	}
	return h.idleOn(h.Log, engine.Settings{Config: loaded.Config, Secrets: loaded.Secrets})
}

// DecideIdle has the rules decide requests in a log that no engine is using. No work begins, so nothing is sent.
func DecideIdle(j journal.Journal, cfg *config.Config, version string, requests ...event.Body) error {
	idle, err := Environment{Version: version, Logger: slog.Default()}.idleOn(j.Log, engine.Settings{Config: cfg})
	if err == nil {
		_, err = idle.Submit(inputsOf(event.Stream{}, requests)...)
	}
	return err
}

func inputsOf(stream event.Stream, bodies []event.Body) (inputs []engine.Input) {
	for _, body := range bodies {
		inputs = append(inputs, engine.Input{Stream: stream, Body: body})
	}
	return inputs
}
