package eventlog

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2"
)

// MaxBody is the largest body of one record. Larger content belongs in a blob.
const MaxBody = 64 << 20

const maxScratch = 64 << 10

var errTxEnded = errors.New("the transaction has already ended")

// Tx is one atomic batch of records, rows and erasures. It holds the writer lock
// until Commit, CommitUnsynced or Abort. An error on the way fails the commit.
type Tx struct {
	log     *Log
	batch   *pebble.Batch
	head    head
	kept    []*Record // for the tail
	named   []Hash    // blobs of the appended records
	erased  []Hash    // blobs of the erased records
	erases  bool
	entered bool
	ended   bool
	err     error
}

// Begin waits for the writer lock.
func (l *Log) Begin() *Tx {
	l.writer.Lock()
	tx := &Tx{log: l, head: l.head, err: l.enter()}
	if tx.err == nil {
		tx.batch, tx.entered = l.db.NewBatch(), true
	}
	return tx
}

// Next returns the number that the next Append gets.
func (tx *Tx) Next() Seq { return tx.head.seq + 1 }

// Append adds a record. It keeps no reference to e's slices.
func (tx *Tx) Append(e Entry) Seq {
	l, seq := tx.log, tx.Next()
	tx.head.seq = seq
	if len(e.Body) > MaxBody {
		tx.err = cmp.Or(tx.err, fmt.Errorf("a %s record of %d bytes is over the limit of %d", e.Kind, len(e.Body), MaxBody))
	}
	if tx.err != nil {
		return seq
	}
	l.value = appendBody(l.value[:0], e.Blobs, e.Body)
	bodySize := len(l.value)
	h := header{
		prev: tx.head.hash, body: sha256.Sum256(l.value),
		id: e.ID, stream: e.Stream, version: e.Version, seq: seq, cause: e.Cause, kind: []byte(e.Kind),
	}
	l.value = h.appendTo(l.value)
	body, stored := l.value[:bodySize], l.value[bodySize:]
	tx.put(appendRecordKey(l.key[:0], seq, headerPart), stored)
	tx.put(appendRecordKey(l.key[:0], seq, bodyPart), body)
	tx.put(appendStreamKey(l.key[:0], e.Stream, seq), stored[len(stored)-len(e.Kind):])
	tx.head.hash = sha256.Sum256(stored)
	tx.named = append(tx.named, e.Blobs...)
	if r := forTail(seq, e); r != nil {
		tx.kept = append(tx.kept, r)
	}
	return seq
}

// Erase removes the body of a committed record, or returns ErrNotFound. The old
// bytes stay in the files until Scrub.
func (tx *Tx) Erase(seq Seq) error {
	if tx.err != nil {
		return tx.err
	}
	key := appendRecordKey(nil, seq, bodyPart)
	body, found, err := tx.log.lookUp(key)
	if err != nil {
		return err
	}
	if !found {
		return notFound(seq)
	}
	// A body that is damaged, or erased already, names no blobs and can still be erased.
	blobs, _, _ := decodeBody(body)
	tx.erased = append(tx.erased, blobs...)
	tx.erases = true
	tx.put(key, []byte(erasedBody))
	return tx.err
}

// Set writes a row.
func (tx *Tx) Set(key, value []byte) {
	if tx.err == nil {
		tx.put(appendRowKey(tx.log.key[:0], key), value)
	}
}

// Delete removes a row.
func (tx *Tx) Delete(key []byte) { tx.remove(appendRowKey(nil, key)) }

// DeletePrefix removes every row whose key starts with prefix.
func (tx *Tx) DeletePrefix(prefix []byte) {
	if tx.err == nil {
		bounds := within(appendRowKey(nil, prefix)...)
		tx.err = tx.batch.DeleteRange(bounds.LowerBound, bounds.UpperBound, nil)
	}
}

// put takes key as the next scratch buffer.
func (tx *Tx) put(key, value []byte) {
	if tx.err == nil {
		tx.log.key = key
		tx.err = tx.batch.Set(key, value, nil)
	}
}

func (tx *Tx) remove(key []byte) {
	if tx.err == nil {
		tx.err = tx.batch.Delete(key, nil)
	}
}

// Commit applies the batch and releases the writer lock without waiting for the
// fsync, so that the next writers can share it.
func (tx *Tx) Commit() *Pending {
	defer tx.Abort()
	l := tx.log
	if tx.err == nil && tx.head != l.head {
		tx.put(append(l.key[:0], headKey...), tx.head.appendTo(l.value[:0]))
	}
	if tx.erases {
		tx.put(append([]byte(nil), scrubKey...), nil)
	}
	if err := cmp.Or(tx.err, l.refused()); err != nil {
		return finished(err)
	}
	if tx.batch.Empty() {
		return l.latest.Load()
	}
	p := &Pending{batch: tx.batch, last: tx.head.seq, done: make(chan struct{})}
	l.latest.Store(p)
	if err := l.db.ApplyNoSyncWait(tx.batch, pebble.Sync); err != nil {
		p.finish(l.fail(err))
		return p
	}
	l.head = tx.head
	l.blobs.committed(tx.named, tx.erased)
	l.tail.add(tx.kept)
	if tx.erases {
		l.tail.clear()
		l.erasures++
		l.needsScrub.Store(true)
	}
	l.unsynced <- p
	tx.batch = nil
	return p
}

// CommitUnsynced commits rows that a crash may lose, such as checkpoints. They are
// visible at once, and durable with the next Commit or Close.
func (tx *Tx) CommitUnsynced() error {
	defer tx.Abort()
	if err := cmp.Or(tx.err, tx.log.refused()); err != nil {
		return err
	}
	if tx.head != tx.log.head || tx.erases {
		return errors.New("only rows can be committed without a sync")
	}
	return tx.log.db.Apply(tx.batch, pebble.NoSync)
}

// Abort drops the batch. It does nothing after a commit, so it can be deferred.
func (tx *Tx) Abort() {
	if tx.ended {
		return
	}
	l := tx.log
	if tx.batch != nil {
		_ = tx.batch.Close() // fails only when closed twice
	}
	if tx.entered {
		l.leave()
	}
	if cap(l.value) > maxScratch {
		l.value = nil
	}
	tx.batch, tx.ended, tx.err = nil, true, errTxEnded
	l.writer.Unlock()
}
