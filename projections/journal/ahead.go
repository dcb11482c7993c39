package journal

import (
	"iter"
	"sync"

	"github.com/openclaw-go/openclaw/domain/event"
)

// What Ahead holds is bounded by these, and by the size of one record.
const (
	batchEvents  = 256
	batchBytes   = 256 << 10
	batchesAhead = 8
)

// Ahead is Events for a long walk: another goroutine reads and decodes while the caller folds.
func (j Journal) Ahead(span Span) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		var (
			batches, stop = make(chan []event.Event, batchesAhead), make(chan struct{})
			reader        sync.WaitGroup
			err           error
		)
		defer reader.Wait()
		defer close(stop)
		reader.Go(func() {
			defer close(batches)
			err = j.readBatches(span, func(batch []event.Event) bool {
				select {
				case batches <- batch:
					return true
				case <-stop:
					return false
				}
			})
		})
		for batch := range batches {
			for _, e := range batch {
				if !yield(e, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(event.Event{}, err)
		}
	}
}

func (j Journal) readBatches(span Span, send func([]event.Event) bool) error {
	batch, size := make([]event.Event, 0, batchEvents), 0
	for record, err := range j.Log.ReadSpan(j.raw(span)) {
		var e event.Event
		if err == nil {
			e, err = Decode(record)
		}
		if err != nil {
			send(batch)
			return err
		}
		if batch, size = append(batch, e), size+len(record.Body); len(batch) < batchEvents && size < batchBytes {
			continue
		}
		if !send(batch) {
			return nil
		}
		batch, size = make([]event.Event, 0, batchEvents), 0
	}
	send(batch)
	return nil
}
