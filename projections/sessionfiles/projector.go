// Package sessionfiles writes each agent's sessions.json (its index) and JSONL transcripts, in
// OpenClaw's format, from the log. The same log always gives the same bytes.
//
// The files are never read for their meaning, and what someone else wrote in them is never destroyed.
// A transcript is appended to without an fsync: one that is not the size that its checkpoint says is
// compared with the stream. An index is replaced whole, after the log has recorded its checksum.
package sessionfiles

import (
	"bufio"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

const (
	// batchDelay lets a turn finish, and others join it, before any file is written.
	batchDelay = 400 * time.Millisecond
	retryDelay = 5 * time.Second
	bufferSize = 64 << 10
)

// Projector keeps the files in step with a log. It is safe for concurrent use.
type Projector struct {
	journal journal.Journal
	written atomic.Uint64 // ledger.Cursor, for Lag

	mu     sync.Mutex
	cfg    *config.Config
	ledger ledger
	backlog
	// sweepUntil, if set, is when a flush leaves the rest of a sweep for later.
	sweepUntil time.Time

	buffer  *bufio.Writer
	notices []*SetAsideError
	wake    context.CancelFunc // ends Run's wait
}

// Open writes nothing. It returns a *ForeignError if a store holds session files that this log did not write.
// The state's rows must be fresh, and the gateway's start not yet recorded.
func Open(j journal.Journal, cfg *config.Config) (*Projector, error) {
	known, err := load[ledger](j.Log, []byte(ledgerKey))
	if err != nil {
		return nil, err
	}
	if known.Indexes == nil {
		known.Indexes = map[string]index{}
	}
	p := &Projector{journal: j, cfg: cfg, ledger: known, backlog: newBacklog(known.Cursor), buffer: bufio.NewWriterSize(nil, bufferSize), wake: func() {}}
	p.written.Store(uint64(known.Cursor))
	p.whole = known.Layout != layoutOf(cfg)
	p.resweep = known.Unswept || p.whole
	global, err := statestore.Get[state.Global](j.Log, state.Key{Table: state.Globals})
	if err == nil {
		p.crashed = global.Running
		err = p.refuseForeign(p.stores(cfg), p.crashed)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// layoutOf names the place of every agent's store at once.
func layoutOf(cfg *config.Config) string { return cfg.SessionStore("{agentId}") }

// Reconfigure follows session.store to a new place, and leaves the old files where they are.
// After an error, such as a *ForeignError, the config before it stays in force.
func (p *Projector) Reconfigure(cfg *config.Config) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	before := p.stores(p.cfg)
	added := slices.DeleteFunc(p.stores(cfg), func(path string) bool { return slices.Contains(before, path) })
	if err := p.refuseForeign(added, false); err != nil {
		return err
	}
	if layoutOf(cfg) != layoutOf(p.cfg) {
		p.whole, p.resweep, p.nextIndex = true, true, time.Time{}
		p.wake()
	}
	p.cfg = cfg
	return nil
}

// Run follows the log until ctx ends or the log closes. It reports each file that it sets aside,
// and the first failure of a series; what failed is tried again.
func (p *Projector) Run(ctx context.Context, report func(error)) {
	for failing := false; ; {
		p.mu.Lock()
		err := p.step(ctx, false)
		notices, scanned := p.takeNotices(), p.scanned
		pause, pending := p.pause()
		if err != nil {
			pause, pending = retryDelay, true
		}
		wait, wake := context.WithCancel(ctx)
		p.wake = wake
		p.mu.Unlock()

		for _, notice := range notices {
			report(notice)
		}
		if err != nil && !failing && ctx.Err() == nil && !errors.Is(err, eventlog.ErrClosed) {
			report(err)
		}
		failing = err != nil
		goOn := p.await(wait, scanned, pause, pending)
		if wake(); !goOn || ctx.Err() != nil {
			return
		}
	}
}

// await waits for the end of a batch of new events or, if work is pending, of its pause. It is false once the log has stopped.
func (p *Projector) await(ctx context.Context, scanned event.Seq, pause time.Duration, pending bool) bool {
	if pending {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, pause)
		defer cancel()
	}
	if err := p.journal.Log.Await(ctx, eventlog.Seq(scanned)); err != nil {
		return errors.Is(err, ctx.Err())
	}
	select {
	case <-time.After(batchDelay):
	case <-ctx.Done():
	}
	return true
}

// FlushBy writes all that new events have changed, and looks for missing files until a deadline, if that is set.
// The rest of that sweep is left to Run, also after a restart. It lists the files that it set aside.
func (p *Projector) FlushBy(ctx context.Context, deadline time.Time) ([]*SetAsideError, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sweepUntil = deadline
	err := p.step(ctx, true)
	if p.sweepUntil = (time.Time{}); err != nil || p.sweeping() {
		p.wake()
	}
	return p.takeNotices(), err
}

func (p *Projector) takeNotices() (notices []*SetAsideError) {
	notices, p.notices = p.notices, nil
	return notices
}

// Lag is the age of the oldest event that some file does not show yet.
func (p *Projector) Lag() time.Duration {
	next, err := p.journal.Log.Get(eventlog.Seq(p.written.Load() + 1))
	if err != nil {
		return 0
	}
	return max(time.Since(next.ID.Timestamp()), 0)
}
