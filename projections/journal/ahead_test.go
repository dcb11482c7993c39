package journal

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/eventlog"
)

const (
	logLength  = 3 * longestStretch
	unreadable = logLength - 10
)

// mixedLog has two kinds, a stretch that is too large to hold, and near its end a record from a later version.
func mixedLog(t *testing.T) Journal {
	log, err := eventlog.Open("log", eventlog.Options{FS: vfs.NewMem()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	tx := log.Begin()
	for seq := event.Seq(1); seq <= logLength; seq++ {
		switch {
		case seq == unreadable:
			tx.Append(eventlog.Entry{Kind: "from.the.future"})
		case seq == longestStretch:
			err = errors.Join(err, Append(tx, event.Event{Body: &event.ModelWrote{Text: strings.Repeat("x", stretchBytes)}}))
		case seq%3 == 0:
			err = errors.Join(err, Append(tx, event.Event{Body: &event.ModelWrote{}}))
		default:
			err = errors.Join(err, Append(tx, event.Event{Body: &event.TimerFired{}}))
		}
	}
	if err := errors.Join(err, tx.Commit().Wait()); err != nil {
		t.Fatal(err)
	}
	return Journal{Log: log}
}

func walk(events iter.Seq2[event.Event, error]) (seqs []event.Seq, last error) {
	for e, err := range events {
		seqs, last = append(seqs, e.Seq), err
	}
	return seqs, last
}

func TestAheadYieldsWhatEventsDoes(t *testing.T) {
	j := mixedLog(t)
	written := func(kind event.Kind) bool { return kind == (*event.ModelWrote)(nil).Kind() }
	for _, span := range []Span{{}, {Kinds: written}, {After: 7, Through: unreadable - 1}, {Through: 1}, {After: logLength}, {After: 9, Through: 3}} {
		for _, span.Backward = range []bool{false, true} {
			want, wantErr := walk(j.Events(span))
			got, err := walk(j.Ahead(span, nil))
			if !slices.Equal(got, want) || (err == nil) != (wantErr == nil) {
				t.Errorf("%+v gives %d events and %v, not %d and %v", span, len(got), err, len(want), wantErr)
			}
		}
	}
}

func TestAWalkThatFindsNothingShowsProgressAndCanBeStopped(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var reached int64
	watch := Watching(ctx, func(done, total int64) {
		if reached = done; done > total/2 {
			stop()
		}
	})
	_, err := walk(mixedLog(t).Ahead(Span{Kinds: func(event.Kind) bool { return false }}, watch))
	if !errors.Is(err, context.Canceled) || reached <= logLength/2 || reached == logLength {
		t.Errorf("it ended at %d with %v", reached, err)
	}
}
