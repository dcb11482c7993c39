package journal

import (
	"context"
	"iter"
	"runtime"
	"slices"
	"sync"

	"github.com/openclaw-go/openclaw/domain/event"
)

// Watch is told how much of a long walk is done. Its error ends the walk.
type Watch func(done, total int64) error

// Watching ends a walk with ctx. progress may be nil.
func Watching(ctx context.Context, progress func(done, total int64)) Watch {
	return func(done, total int64) error {
		if progress != nil {
			progress(done, total)
		}
		return context.Cause(ctx)
	}
}

// What Ahead holds is bounded by these, and by the size of one record. Stretches start short, since many walks end early.
const (
	firstStretch   = 64
	longestStretch = 2048
	stretchBytes   = 2 << 20
	mostReaders    = 4
)

// Ahead is Events for a long walk: other cores read and decode stretches of the log while the caller folds. watch may be nil.
func (j Journal) Ahead(span Span, watch Watch) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		left := span
		if synced := j.Synced(); left.Through == 0 || left.Through > synced {
			left.Through = synced
		}
		var (
			done, total = int64(0), int64(left.Through) - int64(left.After)
			length      = event.Seq(firstStretch)
			ahead       []*stretch
		)
		defer func() {
			for _, s := range ahead {
				s.reading.Wait()
			}
		}()
		for ; done < total; ahead = slices.Delete(ahead, 0, 1) {
			for ; len(ahead) <= min(runtime.GOMAXPROCS(0), mostReaders) && left.After < left.Through; length = min(2*length, longestStretch) {
				s := &stretch{span: left.cut(length)}
				s.reading.Go(func() { s.read(j) })
				ahead = append(ahead, s)
			}
			next := ahead[0]
			if !next.handOver(j, yield) {
				return
			}
			if done += int64(next.span.Through - next.span.After); watch == nil {
				continue
			}
			if err := watch(done, total); err != nil {
				yield(event.Event{}, err)
				return
			}
		}
	}
}

// cut takes a span's first events, in the order of its walk.
func (s *Span) cut(length event.Seq) Span {
	part := *s
	if length = min(length, s.Through-s.After); s.Backward {
		s.Through -= length
		part.After = s.Through
	} else {
		s.After += length
		part.Through = s.After
	}
	return part
}

// stretch is a part of a walk. One that is too large to hold, or damaged, is not whole, and is read again when its turn comes.
type stretch struct {
	span    Span
	reading sync.WaitGroup
	events  []event.Event
	whole   bool
}

// read always goes forwards, since the log seeks for each step back.
func (s *stretch) read(j Journal) {
	forwards, size := j.raw(s.span), 0
	if forwards.Backward = false; forwards.Kinds == nil {
		s.events = make([]event.Event, 0, forwards.Through-forwards.After)
	}
	for record, err := range j.Log.ReadSpan(forwards) {
		var e event.Event
		if err == nil {
			e, err = Decode(record)
		}
		if size += len(record.Body); err != nil || size > stretchBytes {
			s.events = nil
			return
		}
		s.events = append(s.events, e)
	}
	if s.whole = true; s.span.Backward {
		slices.Reverse(s.events)
	}
}

func (s *stretch) handOver(j Journal, yield func(event.Event, error) bool) (goOn bool) {
	if s.reading.Wait(); s.whole {
		return !slices.ContainsFunc(s.events, func(e event.Event) bool { return !yield(e, nil) })
	}
	for e, err := range j.Events(s.span) {
		if !yield(e, err) || err != nil {
			return false
		}
	}
	return true
}
