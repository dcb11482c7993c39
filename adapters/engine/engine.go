// Package engine is the loop: it has each input decided, commits the events, and does what the state then owes.
//
// There is one writer at a time, and no writer goroutine. Whoever has an input takes the lock, decides
// and commits, then waits for the fsync outside the lock, where it shares it with the others who are
// waiting. The new effects get ready meanwhile, and act only after it. Their results come back as inputs.
package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"reflect"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/adapters/model"
	"github.com/openclaw-go/openclaw/adapters/tool"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/llm"
	"github.com/openclaw-go/openclaw/domain/prompt"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/conversation"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

// stopGrace is how long a stop waits for sends and tools, whose outcome would otherwise be unknown.
const stopGrace = 5 * time.Second

// ErrStopped refuses an input that came too late.
var ErrStopped = errors.New("the gateway is stopping, or needs a restart")

// Options is the world that an engine works in.
type Options struct {
	Log     *eventlog.Log
	Version string
	Logger  *slog.Logger

	Channel func(*config.Account) (channel.Channel, error)
	Model   func(name string, provider config.Provider, api llm.API) model.Client
	// Tools, if set, lists every tool there is, in a stable order. It may wait briefly for those that are still starting.
	Tools func(context.Context) []tool.Tool
	// Skills, if set, lists an agent's skills.
	Skills func(agent *config.Agent) []prompt.Skill
	// Mode says how much work it takes up. Only a serving engine has the channels receive, and an idle one has none.
	Mode event.Mode
	// Draw is the chance behind ids, codes and pauses; nil is random. A simulation sets it so that a seed replays.
	Draw func() uint64
	// Observe, if set, is told of each commit once it is synced. It is called from many goroutines, and must be quick.
	Observe func(events []event.Event, took time.Duration)
}

// Input is something that has happened. A result names what asked for it; a message needs only its Body.
type Input struct {
	Stream event.Stream
	Cause  event.Seq
	Body   event.Body
}

// Engine is a running gateway.
type Engine struct {
	Options
	journal   journal.Journal
	settings  atomic.Pointer[settings]
	histories conversation.Cache
	accounts  accounts
	disk      diskGuard
	webhooks  sync.Map // http.Handler by path
	live      atomic.Pointer[func(Live)]

	// mu makes its holder the writer, and guards what follows.
	mu      sync.Mutex
	store   *statestore.Store
	state   *state.State
	effects map[event.Stream][]*effect
	closed  bool
	working sync.WaitGroup
}

// Start takes up what the log says is still owed, as far as its Mode goes, and connects the channels.
func Start(o Options, s Settings) (*Engine, error) {
	if o.Draw == nil {
		o.Draw = rand.Uint64
	}
	if o.Tools == nil {
		o.Tools = func(context.Context) []tool.Tool { return nil }
	}
	e := &Engine{Options: o, journal: journal.Journal{Log: o.Log}, effects: map[event.Stream][]*effect{}}
	e.reopen()
	prepared, err := e.prepare(s)
	if err != nil {
		return nil, err
	}
	e.settings.Store(prepared)
	if o.Mode != event.Idle {
		e.makeAccounts(s.Config)
	}
	if _, err := e.Submit(Input{Body: &event.GatewayStarted{Version: o.Version, Config: prepared.Settings, Mode: o.Mode}}); err != nil {
		e.cancelEffects(func(*effect) bool { return true }) // the timers, which did not wait for the sync
		return nil, err
	}
	e.connectAccounts()
	return e, nil
}

// Stop ends the work in such a way that the next start carries on without doubt. The log stays open.
func (e *Engine) Stop() error {
	e.makeAccounts(nil)
	_, err := e.Submit(Input{Body: &event.GatewayStopped{}})
	e.cancelEffects(func(f *effect) bool { return !f.irrevocable() })
	overdue := time.AfterFunc(stopGrace, func() { e.cancelEffects(func(*effect) bool { return true }) })
	defer overdue.Stop()
	e.working.Wait()

	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	return err
}

// Submit decides the inputs in order, and returns the events once they are synced.
// If the rules refuse one of them, none is recorded.
func (e *Engine) Submit(inputs ...Input) ([]event.Event, error) { return e.submit(nil, inputs) }

// submit calls first, if it is set, once it is the writer.
func (e *Engine) submit(first func(), inputs []Input) ([]event.Event, error) {
	began := time.Now()
	e.mu.Lock()
	inForce := e.settings.Load()
	if first != nil {
		first()
	}
	done, err := e.commit(inputs)
	if err != nil {
		e.settings.Store(inForce) // Nothing may be decided under a config that the log does not name.
	}
	e.mu.Unlock()
	if err != nil {
		return nil, err
	}

	for _, f := range done.effects {
		go e.perform(f, e.journal.Early(done.last), done.pending)
	}
	if err = done.pending.Wait(); err == nil && e.Observe != nil {
		e.Observe(done.events, time.Since(began))
	}
	return done.events, err
}

// committed is a batch on its way to the disk, with the effects that wait for it.
type committed struct {
	pending *eventlog.Pending
	last    event.Seq
	events  []event.Event
	effects []*effect
}

func (e *Engine) commit(inputs []Input) (committed, error) {
	if e.closed {
		return committed{}, ErrStopped
	}
	now := event.Time(time.Now().UnixMilli())
	panics := make([]string, len(inputs))
	for {
		tx := e.Log.Begin()
		events, err := e.decide(tx, now, inputs, panics)
		changes := e.state.Flush()
		if err = errors.Join(err, e.store.Err(), statestore.Write(tx, changes)); err == nil {
			last := event.Seq(tx.Next() - 1)
			pending := tx.Commit()
			return committed{pending, last, events, e.reconcile(now, inputs, changes)}, nil
		}
		tx.Abort()
		e.reopen()
		if !errors.Is(err, errDecideAgain) {
			return committed{}, err
		}
	}
}

// errDecideAgain has a batch decided once more, now that one of its inputs is known to break the rules.
var errDecideAgain = errors.New("an input was set aside")

// decide appends the events of each input. One on which the rules have panicked is set aside, so that it cannot stop the rest.
func (e *Engine) decide(tx *eventlog.Tx, now event.Time, inputs []Input, panics []string) (events []event.Event, err error) {
	var i int
	defer func() {
		if problem := recover(); problem != nil {
			e.Logger.Error("the rules failed on an input", "kind", inputs[i].Body.Kind(), "panic", problem, "stack", string(debug.Stack()))
			if err = errDecideAgain; panics[i] != "" {
				err = fmt.Errorf("the rules failed on %s: %v", inputs[i].Body.Kind(), problem)
			}
			panics[i] = fmt.Sprint("internal error: ", problem)
		}
	}()
	rules := e.settings.Load()
	for i = range inputs {
		rules.scrubAll(reflect.ValueOf(inputs[i].Body))
		seq := event.Seq(tx.Next())
		input := event.Event{Seq: seq, ID: event.NewID(now, seq, e.Draw()), Stream: inputs[i].Stream, Cause: inputs[i].Cause, Body: inputs[i].Body}
		var decided []event.Event
		if panics[i] != "" {
			decided = rules.SetAside(e.state, input, panics[i])
		} else if decided, err = rules.Decide(e.state, input); err != nil {
			return nil, err
		}
		for _, d := range decided {
			if err := journal.Append(tx, d); err != nil {
				return nil, err
			}
		}
		events = append(events, decided...)
	}
	return events, nil
}

// reopen drops what is in memory, and with it whatever an abandoned batch had applied.
func (e *Engine) reopen() {
	e.store = statestore.New(e.Log)
	e.state = state.Open(e.store)
}

// View shows the state to a function, which must be quick and keep nothing of it.
func (e *Engine) View(look func(*state.State)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	look(e.state)
}

// Backlog is the work that is not done yet.
func (e *Engine) Backlog() (backlog state.Backlog) {
	e.View(func(s *state.State) { backlog = s.Backlog() })
	return backlog
}

// Exclusive runs a change to the stored rows or bodies while nothing is decided, and then reads the state anew.
// A change that fails may have left the rows half made, so nothing is decided after one.
func (e *Engine) Exclusive(ctx context.Context, change func(context.Context) error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	defer e.histories.Forget()
	defer e.reopen()
	if err := change(context.WithoutCancel(ctx)); err != nil { // stopping halfway would leave the engine without its state
		e.closed = true
		return fmt.Errorf("%w; the gateway takes no more messages until it is restarted, which finishes the work", err)
	}
	return nil
}
