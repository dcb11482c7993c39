package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/journal"
)

// errNotOwed cancels an effect that the state no longer calls for.
var errNotOwed = errors.New("no longer needed")

// effect is a piece of owed work that has been taken up.
type effect struct {
	state.Effect
	ctx    context.Context
	cancel context.CancelCauseFunc
	// done is closed once it has ended and its result is recorded. A timer has none.
	done chan struct{}
	// key is the session's, if the effect is a session's.
	key string
}

// irrevocable effects change the world, so cutting one short leaves its outcome unknown.
func (f *effect) irrevocable() bool {
	switch f.Effect.(type) {
	case state.SendChunk, state.RunTool:
		return true
	}
	return false
}

// reconcile compares what is owed with what is under way, wherever a batch may have changed that.
// It cancels at once, and returns the effects to start.
func (e *Engine) reconcile(now event.Time, inputs []Input, changes []state.Change) (fresh []*effect) {
	// What a brief start has settled is left for the next gateway to take up.
	if !e.state.Global.Running || e.state.Global.Brief && slices.ContainsFunc(inputs, is[*event.GatewayStarted]) {
		return nil
	}
	session := func(s *state.Session) { fresh = append(fresh, e.owe(now, s.Stream, s.Key, s.Owed(now))...) }
	outbox := func(o *state.Outbox) { fresh = append(fresh, e.owe(now, o.Stream, "", o.Owed(now))...) }
	for _, change := range changes {
		switch row := change.Row.(type) {
		case *state.Session:
			session(row)
		case *state.Outbox:
			outbox(row)
		case nil:
			if change.Key.Table == state.Outboxes {
				outbox(&state.Outbox{Stream: change.Key.ID})
			}
		}
	}
	for _, input := range inputs {
		switch input.Body.(type) {
		case *event.GatewayStarted:
			for _, s := range e.state.BusySessions() {
				session(s)
			}
			for _, o := range e.state.OpenOutboxes() {
				outbox(o)
			}
		case *event.TimerFired: // It changed nothing if the clock was set back, and is then owed again.
			if s := e.state.Session(input.Stream); s.Key != "" {
				session(s)
			} else {
				outbox(e.state.Outbox(input.Stream))
			}
		}
	}
	return fresh
}

func (e *Engine) owe(now event.Time, stream event.Stream, key string, owed []state.Effect) (fresh []*effect) {
	current := slices.DeleteFunc(e.effects[stream], func(f *effect) bool {
		if timer, is := f.Effect.(state.Timer); is && timer.At <= now {
			return false // Owed no longer lists a time that has passed, but nothing may have acted on it yet.
		}
		if slices.ContainsFunc(owed, func(o state.Effect) bool { return o.ID() == f.ID() }) {
			return false
		}
		f.cancel(errNotOwed)
		return true
	})
	for _, o := range owed {
		if slices.ContainsFunc(current, func(f *effect) bool { return f.ID() == o.ID() }) {
			continue
		}
		f := &effect{Effect: o, key: key}
		if timer, is := o.(state.Timer); is {
			e.arm(f, timer)
		} else {
			f.ctx, f.cancel = context.WithCancelCause(context.Background())
			f.done = make(chan struct{})
			e.working.Add(1)
			fresh = append(fresh, f)
		}
		current = append(current, f)
	}
	e.setEffects(stream, current)
	return fresh
}

func (e *Engine) setEffects(stream event.Stream, effects []*effect) {
	if e.effects[stream] = effects; len(effects) == 0 {
		delete(e.effects, stream)
	}
}

// arm need not wait for the sync: the TimerFired will be committed after it.
func (e *Engine) arm(f *effect, timer state.Timer) {
	clock := time.AfterFunc(time.Until(time.UnixMilli(int64(timer.At))), func() {
		disarm := func() {
			e.setEffects(timer.Stream, slices.DeleteFunc(e.effects[timer.Stream], func(other *effect) bool { return other == f }))
		}
		e.record(context.Background(), disarm, []Input{{timer.Stream, timer.Cause, &event.TimerFired{}}})
	})
	f.cancel = func(error) { clock.Stop() }
}

func (e *Engine) cancelEffects(chosen func(*effect) bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, effects := range e.effects {
		for _, f := range effects {
			if chosen(f) {
				f.cancel(ErrStopped)
			}
		}
	}
}

// Cease ends all work on some sessions and chats, and returns once no late result can add to their streams.
func (e *Engine) Cease(streams []event.Stream) error {
	var ending []chan struct{}
	note := func() {
		for stream, effects := range e.effects {
			for _, f := range effects {
				send, _ := f.Effect.(state.SendChunk)
				if f.done != nil && (slices.Contains(streams, stream) || slices.Contains(streams, send.Stream)) {
					ending = append(ending, f.done)
				}
			}
		}
	}
	if _, err := e.submit(note, []Input{{Body: &event.ErasureBegun{Streams: streams}}}); err != nil {
		return err
	}
	for _, done := range ending {
		<-done
	}
	return nil
}

// ready does an effect's reading, which hides in the wait for the sync, and returns the part that acts.
func (e *Engine) ready(f *effect, early journal.Journal) (act func() []Input) {
	switch owed := f.Effect.(type) {
	case state.CallModel:
		return e.readyCall(f.ctx, early, f.key, owed)
	case state.SendChunk:
		return e.readySend(f.ctx, early, owed)
	case state.RunTool:
		return func() []Input { return []Input{e.runTool(f.ctx, f.key, owed)} }
	case state.ReviewTool:
		return func() []Input { return []Input{e.reviewTool(f.ctx, f.key, owed)} }
	case state.FetchMedia:
		return func() []Input { return []Input{e.fetchMedia(f.ctx, owed)} }
	case state.Explain:
		return func() []Input { return []Input{e.explain(owed)} }
	}
	panic(fmt.Sprintf("no way to perform a %T", f.Effect))
}

// perform does an effect once its cause is synced, and records its result.
// One that a stop cuts short has none, and is taken up at the next start.
func (e *Engine) perform(f *effect, early journal.Journal, cause *eventlog.Pending) {
	defer e.working.Done()
	defer close(f.done)
	act := e.ready(f, early)
	if cause.Wait() != nil || errors.Is(context.Cause(f.ctx), ErrStopped) {
		return
	}
	results := act()
	succeeded := slices.ContainsFunc(results, is[*event.ChunkSent]) || slices.ContainsFunc(results, is[*event.ModelAnswered])
	if succeeded || !errors.Is(context.Cause(f.ctx), ErrStopped) {
		e.record(f.ctx, nil, results)
	}
}

func is[Body event.Body](input Input) bool {
	_, is := input.Body.(Body)
	return is
}

// record submits results until they are taken or no longer wanted, since their session or chat waits for them.
func (e *Engine) record(ctx context.Context, first func(), results []Input) []event.Event {
	for pause := time.Second; ; pause = min(2*pause, time.Minute) {
		events, err := e.submit(first, results)
		if err == nil || errors.Is(err, ErrStopped) {
			return events
		}
		e.Logger.Error("a result could not be recorded", "error", err, "retryIn", pause)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil
		}
	}
}

// guarded turns a panic in an adapter into an error, so that one bad message cannot bring the gateway down.
func (e *Engine) guarded(work func() error) (err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = errors.New(e.scrub(fmt.Sprint("internal error: ", problem)))
			e.Logger.Error(err.Error(), "stack", string(debug.Stack()))
		}
	}()
	return work()
}
