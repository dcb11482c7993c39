package erasure

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

// The keys of this package's rows in the log.
const (
	planKey      = "Ep"
	retentionKey = "Er"
)

// eventsPerBatch bounds the size of a commit.
const eventsPerBatch = 4096

func load[Row any](log *eventlog.Log, key string) (row *Row, err error) {
	value, found, err := log.Row([]byte(key))
	if found {
		err = msgpack.Unmarshal(value, &row)
	}
	if err != nil {
		return nil, fmt.Errorf("read the record of an erasure: %w", err)
	}
	return row, nil
}

func set(tx *eventlog.Tx, key string, row any) error {
	value, err := msgpack.Marshal(row)
	tx.Set([]byte(key), value)
	return err
}

// write commits one batch, and waits for its sync.
func write(log *eventlog.Log, fill func(*eventlog.Tx) error) error {
	tx := log.Begin()
	defer tx.Abort()
	if err := fill(tx); err != nil {
		return err
	}
	return tx.Commit().Wait()
}

// Unfinished gives the plan that was begun and not finished, or nil.
func Unfinished(log *eventlog.Log) (*Plan, error) { return load[Plan](log, planKey) }

// Begin puts the erasure on record. From then on nothing may be decided until Apply has returned.
func (p *Plan) Begin(log *eventlog.Log, now event.Time) error {
	return write(log, func(tx *eventlog.Tx) error {
		seq := event.Seq(tx.Next())
		record := &event.LogErased{By: p.By, Events: p.Tally.Events, Sessions: p.Tally.Sessions}
		return cmp.Or(journal.Append(tx, event.Event{Seq: seq, ID: event.NewID(now, seq, rand.Uint64()), Body: record}), set(tx, planKey, p))
	})
}

// Apply erases the bodies, and makes the rows what a fresh fold would now give. It can be repeated after a crash.
func (p *Plan) Apply(ctx context.Context, j journal.Journal) error {
	if p.Applied {
		return nil
	}
	which := stale{spending: p.Tally.Sessions > 0, chats: p.Refold}
	fold := cmp.Or(p.prepared, newRefold(which))
	var gone []event.Seq
	for batch := range slices.Chunk(p.Events, eventsPerBatch) {
		folded, err := eraseBodies(j, batch, fold.stale)
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		gone = append(gone, folded...)
	}
	if !fold.foresaw(which, gone) {
		fold = newRefold(which)
	}
	changes, err := fold.finish(ctx, j)
	if err != nil {
		return err
	}
	for _, session := range p.Sessions {
		if session.Whole {
			changes = append(changes, state.Change{Key: state.Key{Table: state.Sessions, ID: session.Stream}}, state.Change{Key: state.Key{Table: state.Scheduled, ID: session.Stream}})
		}
	}
	p.Applied, p.Events = true, nil
	return write(j.Log, func(tx *eventlog.Tx) error { return cmp.Or(statestore.Write(tx, changes), set(tx, planKey, p)) })
}

// Finish forgets the plan, once the session files are done too.
func Finish(log *eventlog.Log) error {
	return write(log, func(tx *eventlog.Tx) error { tx.Delete([]byte(planKey)); return nil })
}

var dedupKinds = kindsOf(&event.MessageRouted{}, &event.JobScheduled{}, &event.ChunkSent{})

// eraseBodies also deletes the dedup rows that the bodies made, which cannot be found afterwards.
// It gives those of the events on which the stale rows rest.
func eraseBodies(j journal.Journal, seqs []event.Seq, which stale) (folded []event.Seq, err error) {
	var rows []state.Change
	forget := func(fingerprint event.Digest) {
		rows = append(rows, state.Change{Key: state.Key{Table: state.Seen, ID: fingerprint}})
	}
	for e, err := range eventsAt(j, seqs, func(kind event.Kind) bool { return dedupKinds[kind] || which.restsOn(kind) }) {
		if err != nil {
			return nil, err
		}
		switch body := e.Body.(type) {
		case *event.MessageRouted:
			forget(body.Fingerprint)
		case *event.JobScheduled:
			forget(event.JobFingerprint(body.Job.ID))
		case *event.ChunkSent:
			forget(body.Fingerprint)
		}
		if which.restsOn(e.Body.Kind()) {
			folded = append(folded, e.Seq)
		}
	}
	return folded, write(j.Log, func(tx *eventlog.Tx) error {
		for _, seq := range seqs {
			if err := tx.Erase(eventlog.Seq(seq)); err != nil {
				return err
			}
		}
		return statestore.Write(tx, rows)
	})
}

// eventsAt reads some events, in order. It steps over the short gaps between them, which is cheaper than a seek.
func eventsAt(j journal.Journal, seqs []event.Seq, kinds func(event.Kind) bool) iter.Seq2[event.Event, error] {
	const shortGap = 16
	return func(yield func(event.Event, error) bool) {
		for first, last := 0, 0; last < len(seqs); last++ {
			if last+1 < len(seqs) && seqs[last+1]-seqs[last] <= shortGap {
				continue
			}
			for e, err := range j.Events(journal.Span{After: seqs[first] - 1, Through: seqs[last], Kinds: kinds}) {
				if _, chosen := slices.BinarySearch(seqs, e.Seq); (chosen || err != nil) && !yield(e, err) {
					return
				}
			}
			first = last + 1
		}
	}
}
