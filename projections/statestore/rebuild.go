package statestore

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/journal"
)

// layoutKey holds the layout of the rows. It is written last, so a rebuild that was cut short is done again.
var layoutKey = []byte{space, 0}

// eventsPerBatch bounds the memory of a fold. Each batch reads and writes the rows that it touches once.
const eventsPerBatch = 1 << 16

// Refresh folds the log again if its rows are missing, or were written by a version that lays them out differently.
func Refresh(ctx context.Context, log *eventlog.Log) error {
	stored, _, err := log.Row(layoutKey)
	if err != nil || bytes.Equal(stored, layout()) {
		return err
	}
	return Rebuild(ctx, log, nil)
}

// Rebuild replaces the rows with a fresh fold of the log. Nothing may be appended meanwhile.
// each, which may be nil, sees every event, so that another projection can share the pass.
func Rebuild(ctx context.Context, log *eventlog.Log, each func(event.Event)) error {
	tx := log.Begin()
	tx.DeletePrefix([]byte{space})
	if err := tx.Commit().Wait(); err != nil {
		return err
	}

	store := New(log)
	folded := state.Open(store)
	flush := func(last bool) error {
		tx := log.Begin()
		defer tx.Abort()
		if err := errors.Join(store.Err(), ctx.Err(), Write(tx, folded.Flush())); err != nil {
			return err
		}
		if !last {
			return tx.CommitUnsynced()
		}
		tx.Set(layoutKey, layout())
		return tx.Commit().Wait()
	}
	for e, err := range (journal.Journal{Log: log}).Ahead(journal.Span{}, journal.Watching(ctx, nil)) {
		if err != nil {
			return err
		}
		if folded.Apply(e); each != nil {
			each(e)
		}
		if e.Seq%eventsPerBatch != 0 {
			continue
		}
		if err := flush(false); err != nil {
			return err
		}
	}
	return flush(true)
}

// layout names the version of the fold and the shape of its rows.
func layout() []byte {
	hash := sha256.New()
	fmt.Fprint(hash, state.Version)
	for _, row := range []any{state.Global{}, state.Pairing{}, state.Session{}, state.Outbox{}, state.Spending{}, event.Stranger{}} {
		describe(hash, reflect.TypeOf(row))
	}
	return hash.Sum(nil)
}

func describe(w io.Writer, t reflect.Type) {
	fmt.Fprint(w, t.Kind(), "(")
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			fmt.Fprint(w, field.Name, " ")
			describe(w, field.Type)
		}
	case reflect.Pointer, reflect.Slice, reflect.Array:
		describe(w, t.Elem())
	}
	fmt.Fprint(w, ")")
}
