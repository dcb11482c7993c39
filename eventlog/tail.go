package eventlog

import (
	"bytes"
	"slices"
	"sync/atomic"
)

const (
	tailRecords = 1024
	tailBody    = 2 << 10
)

// tail holds the newest small records. A turn reads its own back several times, and
// each read from Pebble would seek in every level, of which a longer log has more.
type tail [tailRecords]atomic.Pointer[Record]

// forTail copies an entry, or is nil if it is too large to keep.
func forTail(seq Seq, e Entry) *Record {
	if len(e.Body) > tailBody {
		return nil
	}
	e.Blobs, e.Body = slices.Clone(e.Blobs), bytes.Clone(e.Body)
	return &Record{Seq: seq, Entry: e}
}

func (t *tail) add(records []*Record) {
	for _, r := range records {
		t[r.Seq%tailRecords].Store(r)
	}
}

func (t *tail) find(seq Seq) *Record {
	if r := t[seq%tailRecords].Load(); r != nil && r.Seq == seq {
		return r
	}
	return nil
}

func (t *tail) clear() {
	for i := range t {
		t[i].Store(nil)
	}
}
