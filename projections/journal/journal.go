// Package journal reads and writes the domain's events in the log. Every projection starts here.
package journal

import (
	"bytes"
	"fmt"
	"io"
	"iter"

	"github.com/openclaw-go/openclaw/domain/blob"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/eventlog"
)

// Journal is a log, seen as events. It shows only what has been synced.
type Journal struct {
	Log       *eventlog.Log
	committed eventlog.Seq
}

// Early also shows the events up to one that is committed, but may not be synced. Nothing may be done on their word until it is.
func (j Journal) Early(committed event.Seq) Journal { return Journal{j.Log, eventlog.Seq(committed)} }

// Span selects events.
type Span struct {
	After    event.Seq
	Through  event.Seq // 0 is the end
	Backward bool
	// Kinds chooses events without reading their bodies; nil takes all.
	Kinds func(event.Kind) bool
}

func (j Journal) raw(s Span) eventlog.Span {
	span := eventlog.Span{After: eventlog.Seq(s.After), Through: eventlog.Seq(s.Through), Backward: s.Backward, Committed: j.committed}
	if s.Kinds != nil {
		span.Kinds = func(kind string) bool { return s.Kinds(event.Kind(kind)) }
	}
	return span
}

// Synced is the last event that would survive a power cut.
func (j Journal) Synced() event.Seq { return event.Seq(j.Log.Synced()) }

// Event reads one event.
func (j Journal) Event(seq event.Seq) (event.Event, error) {
	record, err := j.Log.GetCommitted(eventlog.Seq(seq), j.committed)
	if err != nil {
		return event.Event{}, err
	}
	return Decode(record)
}

// Body reads an event that must be of a known type, and not erased.
func Body[B event.Body](j Journal, seq event.Seq) (B, error) {
	e, err := j.Event(seq)
	body, ok := e.Body.(B)
	if err == nil && !ok {
		err = fmt.Errorf("event %d is %s, not %s", seq, e.Body.Kind(), body.Kind())
	}
	return body, err
}

// Events reads the whole log in order. An error is the last item.
func (j Journal) Events(span Span) iter.Seq2[event.Event, error] {
	return decoded(j.Log.ReadSpan(j.raw(span)))
}

// Stream reads the events of one session or chat. An error is the last item.
func (j Journal) Stream(stream event.Stream, span Span) iter.Seq2[event.Event, error] {
	return decoded(j.Log.ReadStream(eventlog.Stream(stream), j.raw(span)))
}

func decoded(records iter.Seq2[eventlog.Record, error]) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		for record, err := range records {
			var e event.Event
			if err == nil {
				e, err = Decode(record)
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}

// Blob reads a whole blob.
func (j Journal) Blob(hash blob.Hash) ([]byte, error) {
	raw, err := eventlog.ParseHash(string(hash))
	if err != nil {
		return nil, err
	}
	return j.Log.ReadBlob(raw)
}

// OpenBlob streams a blob.
func (j Journal) OpenBlob(hash blob.Hash) (io.ReadCloser, error) {
	raw, err := eventlog.ParseHash(string(hash))
	if err != nil {
		return nil, err
	}
	return j.Log.OpenBlob(raw)
}

// Put stores a blob, and returns once it is synced.
func (j Journal) Put(content []byte) (blob.Hash, error) {
	hash, err := j.Log.PutBytes(content)
	if err != nil {
		return "", err
	}
	return blob.Hash(hash.String()), nil
}

// Append adds an event, whose Seq must be the transaction's next.
func Append(tx *eventlog.Tx, e event.Event) error {
	var body bytes.Buffer
	if err := encode(&body, e.Body); err != nil {
		return fmt.Errorf("encode %s: %w", e.Body.Kind(), err)
	}
	entry := eventlog.Entry{
		ID: e.ID, Kind: string(e.Body.Kind()), Version: event.Version,
		Stream: eventlog.Stream(e.Stream), Cause: eventlog.Seq(e.Cause), Body: body.Bytes(),
	}
	if named, ok := e.Body.(event.WithBlobs); ok {
		for _, hash := range named.Blobs() {
			if hash == "" {
				continue
			}
			raw, err := eventlog.ParseHash(string(hash))
			if err != nil {
				return err
			}
			entry.Blobs = append(entry.Blobs, raw)
		}
	}
	tx.Append(entry)
	return nil
}
