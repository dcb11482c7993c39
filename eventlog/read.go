package eventlog

import (
	"iter"

	"github.com/cockroachdb/pebble/v2"
)

// Span selects records.
type Span struct {
	After    Seq
	Through  Seq // 0 is the end
	Backward bool
	// Kinds chooses records without reading their bodies; nil takes all.
	Kinds func(kind string) bool
	// Committed, if set, is a record that the reader knows to be committed. It may read that far before
	// the sync, so as to prepare something, but must not act on it until the sync is done.
	Committed Seq
}

// Get returns one synced record, or ErrNotFound.
func (l *Log) Get(seq Seq) (Record, error) { return l.GetCommitted(seq, 0) }

// GetCommitted is Get with Span.Committed.
func (l *Log) GetCommitted(seq, committed Seq) (Record, error) {
	if seq > 0 {
		for r, err := range l.ReadSpan(Span{After: seq - 1, Through: seq, Committed: committed}) {
			return r, err
		}
	}
	return Record{}, notFound(seq)
}

// Read yields the records past after that are synced when the loop starts.
// In every sequence of this package an error is the last item.
func (l *Log) Read(after Seq) iter.Seq2[Record, error] { return l.ReadSpan(Span{After: after}) }

// ReadSpan is Read with bounds, a direction and a choice of kinds.
func (l *Log) ReadSpan(span Span) iter.Seq2[Record, error] { return l.pages(span, nil) }

// ReadStream yields the synced records of one stream. Kinds that span leaves out
// cost only their index entry.
func (l *Log) ReadStream(stream Stream, span Span) iter.Seq2[Record, error] {
	return l.pages(span, &stream)
}

// Pages start small, because many readers stop after a few records.
const (
	firstPageRecords = 8
	maxPageRecords   = 512
	maxPageBytes     = 256 << 10
)

// pager reads a span a page at a time. No iterator is open while the caller has a
// record, so a slow reader pins no memory and holds up neither Scrub nor Close.
type pager struct {
	left   Span    // what remains; Through is a real record
	stream *Stream // nil is all
	page   []Record
	limit  int
	bytes  int
	kinds  kindNames
	tail   *tail
}

func (l *Log) pages(span Span, stream *Stream) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		p := &pager{left: span, stream: stream, limit: firstPageRecords, kinds: kindNames{}, tail: &l.tail}
		if end := max(l.Synced(), span.Committed); span.Through == 0 || span.Through > end {
			p.left.Through = end
		}
		err := l.refused()
		for err == nil && p.more() {
			if p.fillFromTail(); p.hungry() {
				err = l.withCursor(p.fill)
			} else {
				err = l.refused()
			}
			for i := range p.page {
				if !yield(p.page[i], nil) {
					return
				}
			}
			p.page, p.bytes, p.limit = p.page[:0], 0, min(2*p.limit, maxPageRecords)
		}
		if err != nil {
			yield(Record{}, err)
		}
	}
}

func (l *Log) withCursor(use func(*cursor) error) error {
	if err := l.enter(); err != nil {
		return err
	}
	defer l.leave()
	c, err := l.newCursor()
	if err != nil {
		return err
	}
	defer c.close()
	return use(c)
}

func (p *pager) more() bool   { return p.left.After < p.left.Through }
func (p *pager) full() bool   { return len(p.page) >= p.limit || p.bytes >= maxPageBytes }
func (p *pager) hungry() bool { return p.more() && !p.full() }

func (p *pager) next() Seq {
	if p.left.Backward {
		return p.left.Through
	}
	return p.left.After + 1
}

// pass moves beyond seq, and reports whether a record of that kind is wanted.
func (p *pager) pass(seq Seq, kind string) bool {
	if p.left.Backward {
		p.left.Through = seq - 1
	} else {
		p.left.After = seq
	}
	return p.left.Kinds == nil || p.left.Kinds(kind)
}

func (p *pager) take(c *cursor, kind string) error {
	r, err := c.readRecord(kind)
	if err == nil {
		p.add(r)
	}
	return err
}

func (p *pager) add(r Record) {
	p.page = append(p.page, r)
	p.bytes += len(r.Body)
}

// fillFromTail goes as far as the records are in memory.
func (p *pager) fillFromTail() {
	for p.hungry() {
		r := p.tail.find(p.next())
		if r == nil {
			return
		}
		if p.pass(r.Seq, r.Kind) && (p.stream == nil || r.Stream == *p.stream) {
			p.add(*r)
		}
	}
}

func (p *pager) fill(c *cursor) error {
	if p.stream != nil {
		return p.fillFromStream(c, *p.stream)
	}
	for ; p.hungry(); p.fillFromTail() {
		seq := p.next()
		_, err := c.readHeader(seq)
		if err != nil {
			return err
		}
		if kind := p.kinds.of(c.header.kind); p.pass(seq, kind) {
			err = p.take(c, kind)
		} else {
			_, err = c.readBody() // stepping over it is cheaper than a seek
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *pager) fillFromStream(c *cursor, stream Stream) error {
	index, err := c.it.Clone(pebble.CloneOptions{IterOptions: &pebble.IterOptions{
		LowerBound: appendStreamKey(nil, stream, p.left.After+1),
		UpperBound: appendStreamKey(nil, stream, p.left.Through+1),
	}})
	if err != nil {
		return err
	}
	defer index.Close()
	first, next := index.First, index.Next
	if p.left.Backward {
		first, next = index.Last, index.Prev
	}
	for ok := first(); ok; ok = next() {
		if p.full() {
			return nil
		}
		seq, kind := streamKeySeq(index.Key()), p.kinds.of(index.Value())
		if !p.pass(seq, kind) {
			continue
		}
		if r := p.tail.find(seq); r != nil && r.Stream == stream {
			p.add(*r)
			continue
		}
		if _, err := c.readHeader(seq); err != nil {
			return err
		}
		if c.header.stream != stream || string(c.header.kind) != kind {
			return blame(seq, errBadIndex)
		}
		if err := p.take(c, kind); err != nil {
			return err
		}
	}
	p.left.After = p.left.Through
	return index.Error()
}
