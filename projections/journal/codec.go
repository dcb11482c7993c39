package journal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"time"

	"github.com/oklog/ulid/v2"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/eventlog"
)

// fieldNames is the struct tag that names a body's fields, the same in the log as in JSON.
const fieldNames = "json"

func encode(w io.Writer, body event.Body) error {
	encoder := msgpack.GetEncoder()
	defer msgpack.PutEncoder(encoder)
	encoder.Reset(w)
	encoder.UseCompactInts(true)
	return pack(encoder, reflect.ValueOf(body))
}

// Decode gives a record's event.
func Decode(record eventlog.Record) (event.Event, error) {
	kind := event.Kind(record.Kind)
	e := event.Event{Seq: event.Seq(record.Seq), ID: record.ID, Stream: event.Stream(record.Stream), Cause: event.Seq(record.Cause)}
	if record.Erased {
		e.Body = &event.Erased{Was: kind}
		return e, nil
	}
	if e.Body = kind.New(); e.Body == nil || record.Version > event.Version {
		return e, fmt.Errorf("event %d (%q, version %d) was %w of openclaw: upgrade to read it", e.Seq, kind, record.Version, eventlog.ErrNewerFormat)
	}
	decoder := msgpack.GetDecoder()
	defer msgpack.PutDecoder(decoder)
	decoder.Reset(bytes.NewReader(record.Body))
	decoder.SetCustomStructTag(fieldNames)
	if err := decoder.Decode(e.Body); err != nil {
		return e, &eventlog.CorruptError{Seq: record.Seq, Err: err}
	}
	return e, nil
}

// JSON is an event as commands print it and clients receive it.
type JSON struct{ event.Event }

type envelope[Body any] struct {
	Seq    event.Seq    `json:"seq"`
	ID     ulid.ULID    `json:"id"`
	Time   string       `json:"time"`
	Kind   event.Kind   `json:"kind"`
	Stream event.Stream `json:"stream,omitzero"`
	Cause  event.Seq    `json:"cause,omitzero"`
	Body   Body         `json:"body"`
}

// Stamp writes a time as JavaScript does, which is how OpenClaw's files have it.
func Stamp(at event.Time) string { return at.In(time.UTC).Format("2006-01-02T15:04:05.000Z") }

// MarshalJSON writes the header's fields beside the body.
func (j JSON) MarshalJSON() ([]byte, error) {
	return json.Marshal(envelope[event.Body]{j.Seq, j.ID, Stamp(j.At()), j.Body.Kind(), j.Stream, j.Cause, j.Body})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (j *JSON) UnmarshalJSON(data []byte) error {
	var read envelope[json.RawMessage]
	if err := json.Unmarshal(data, &read); err != nil {
		return err
	}
	j.Event = event.Event{Seq: read.Seq, ID: read.ID, Stream: read.Stream, Cause: read.Cause, Body: read.Kind.New()}
	if erased := new(event.Erased); read.Kind == erased.Kind() {
		j.Body = erased
	} else if j.Body == nil {
		return fmt.Errorf("unknown kind of event %q: the gateway is of another version", read.Kind)
	}
	return json.Unmarshal(read.Body, j.Body)
}
