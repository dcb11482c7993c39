package statestore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/journal"
)

// Checked says how many rows equal the fold of how many events.
type Checked struct {
	Events event.Seq `json:"events"`
	Rows   int       `json:"rows"`
}

// MismatchError names the first stored row that a fresh fold does not give.
type MismatchError struct {
	Key     []byte
	Problem string
}

func (e *MismatchError) Error() string {
	key := bytes.TrimPrefix(e.Key, []byte{space})
	return fmt.Sprintf("the stored state differs from the log: row %.1s/%x %s (`openclaw rebuild` makes it again)", key, key[min(1, len(key)):], e.Problem)
}

// Check compares the stored rows with a fresh fold, as of one moment, while writes go on. each sees every event.
func Check(ctx context.Context, log *eventlog.Log, each func(event.Event)) (checked Checked, err error) {
	scratch := NewScratch()
	defer func() { err = errors.Join(err, scratch.Close()) }()
	folded := state.Open(scratch)
	foldThrough := func(through event.Seq) error {
		if through <= checked.Events {
			return nil
		}
		for e, err := range (journal.Journal{Log: log}).Ahead(journal.Span{After: checked.Events, Through: through}, journal.Watching(ctx, nil)) {
			if err != nil {
				return err
			}
			each(e)
			if folded.Apply(e); e.Seq%eventsPerBatch == 0 {
				if err := scratch.Put(folded.Flush()); err != nil {
					return err
				}
			}
		}
		checked.Events = through
		return scratch.Put(folded.Flush())
	}
	// The bulk comes first, since a view of the rows holds up the erasing of words.
	if err := foldThrough(event.Seq(log.Synced())); err != nil {
		return checked, err
	}

	stored, stop := iter.Pull2(log.Rows([]byte{space}))
	defer stop()
	tx := log.Begin() // nothing is committed between reading the head and taking the view
	head := event.Seq(tx.Next() - 1)
	first, err, _ := stored()
	tx.Abort()
	if err == nil && !bytes.Equal(first.Key, layoutKey) {
		err = errors.New("the stored state is being rebuilt: try again when that is done")
	}
	if err != nil {
		return checked, err
	}
	if err := cmp.Or(foldThrough(head), scratch.spill()); err != nil {
		return checked, err
	}
	checked.Rows, err = compare(stored, scratch.disk.log.Rows([]byte{space}))
	return checked, err
}

func compare(stored func() (eventlog.Row, error, bool), fresh iter.Seq2[eventlog.Row, error]) (rows int, err error) {
	mismatch := func(row eventlog.Row, problem string) error { return &MismatchError{bytes.Clone(row.Key), problem} }
	for want, err := range fresh {
		have, storedErr, more := stored()
		switch order := bytes.Compare(have.Key, want.Key); {
		case err != nil || storedErr != nil:
			return rows, cmp.Or(err, storedErr)
		case !more || order > 0:
			return rows, mismatch(want, "is missing")
		case order < 0:
			return rows, mismatch(have, "should not be there")
		case !bytes.Equal(have.Value, want.Value):
			return rows, mismatch(have, "has another value")
		}
		rows++
	}
	have, err, more := stored()
	if more && err == nil {
		err = mismatch(have, "should not be there")
	}
	return rows, err
}
