package eventlog

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
)

func appendWithBlob(t testing.TB, l *Log, body, blob string) Hash {
	t.Helper()
	h, err := l.PutBytes([]byte(blob))
	ok(t, err)
	commit(t, l, func(tx *Tx) { tx.Append(Entry{Kind: "media", Blobs: []Hash{h}, Body: []byte(body)}) })
	return h
}

// holders returns the extensions of the files that hold phrase, compressed or not.
func holders(t *testing.T, dir, phrase string) (extensions []string) {
	t.Helper()
	ok(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if err == nil && filepath.Ext(path) == ".sst" {
			data = append(data, tableValues(t, data)...)
		}
		if bytes.Contains(data, []byte(phrase)) {
			extensions = append(extensions, filepath.Ext(path))
		}
		return err
	}))
	slices.Sort(extensions)
	return slices.Compact(extensions)
}

func tableValues(t *testing.T, table []byte) (values []byte) {
	o := (&Log{}).storeOptions()
	o.EnsureDefaults()
	r, err := sstable.NewMemReader(table, o.MakeReaderOptions())
	ok(t, err)
	defer r.Close()
	it, err := r.NewIter(sstable.NoTransforms, nil, nil, sstable.AssertNoBlobHandles)
	ok(t, err)
	defer it.Close()
	for kv := it.First(); kv != nil; kv = it.Next() {
		value, _, err := kv.Value(nil)
		ok(t, err)
		values = append(values, value...)
	}
	return values
}

func TestScrubLeavesNoTrace(t *testing.T) {
	// It repeats itself, so that a compressed block does not hold it as it is.
	phrase := strings.Repeat("the owl flies at noon. ", 4)
	dir := t.TempDir()
	l := openAt(t, nil, dir)
	appendWithBlob(t, l, "kept words", "shared")
	appendWithBlob(t, l, phrase, "shared")
	commit(t, l, func(tx *Tx) {
		for _, key := range []string{"overwritten", "deleted", "prefix/1"} {
			tx.Set([]byte(key), []byte(phrase))
		}
	})
	ok(t, l.Scrub(t.Context()))
	appendWithBlob(t, l, phrase, phrase)
	equal(t, holders(t, dir, phrase), []string{"", ".log", ".sst"})
	head := verify(t, l).Head

	commit(t, l, func(tx *Tx) {
		ok(t, errors.Join(tx.Erase(2), tx.Erase(3)))
		equal(t, errors.Is(tx.Erase(4), ErrNotFound), true)
		tx.Set([]byte("overwritten"), []byte("new"))
		tx.Delete([]byte("deleted"))
		tx.DeletePrefix([]byte("prefix/"))
	})
	equal(t, l.NeedsScrub(), true)
	ok(t, l.Scrub(t.Context()))

	equal(t, holders(t, dir, phrase), nil)
	equal(t, holders(t, dir, "kept words"), []string{".sst"})
	equal(t, l.NeedsScrub(), false)
	equal(t, verify(t, l), Report{Records: 3, Erased: 2, Blobs: 1, Head: head})
	r, err := l.Get(3)
	ok(t, err)
	equal(t, r, Record{Seq: 3, Entry: Entry{Kind: "media"}, Erased: true})
}

func TestScrubReachesEveryRangeOfALongLog(t *testing.T) {
	const phrase = "the owl flies at noon"
	dir, secrets := t.TempDir(), []Seq{1, recordsPerCompaction - 1, recordsPerCompaction, recordsPerCompaction + 1}
	l := openAt(t, nil, dir)
	commit(t, l, func(tx *Tx) {
		for seq := Seq(1); seq < recordsPerCompaction+10; seq++ {
			e := Entry{Kind: "note"}
			if slices.Contains(secrets, seq) {
				e.Body = []byte(phrase)
			}
			tx.Append(e)
		}
		tx.Set([]byte("row"), []byte(phrase))
	})
	ok(t, l.Scrub(t.Context()))
	equal(t, holders(t, dir, phrase), []string{".sst"})
	commit(t, l, func(tx *Tx) {
		for _, seq := range secrets {
			ok(t, tx.Erase(seq))
		}
		tx.Delete([]byte("row"))
	})
	ok(t, l.Scrub(t.Context()))
	equal(t, holders(t, dir, phrase), nil)
}

func TestSnapshotFinishesAnErasure(t *testing.T) {
	dir, snapshot := t.TempDir(), filepath.Join(t.TempDir(), "copy")
	l := openAt(t, nil, dir)
	appendWithBlob(t, l, "a secret", "a secret")
	commit(t, l, func(tx *Tx) { ok(t, tx.Erase(1)) })
	ok(t, l.Close())
	l = openAt(t, nil, dir)
	equal(t, l.NeedsScrub(), true)
	ok(t, l.Snapshot(snapshot))
	equal(t, holders(t, snapshot, "a secret"), nil)
	equal(t, errors.Is(l.Snapshot(snapshot), fs.ErrExist), true)
	equal(t, verify(t, openAt(t, nil, snapshot)).Erased, 1)
}

func TestScrubSparesABlobWhoseRecordIsToCome(t *testing.T) {
	l := openAt(t, vfs.NewMem(), testDir)
	h, err := l.PutBytes([]byte("photo"))
	ok(t, err)
	appendWithBlob(t, l, "", "photo")
	commit(t, l, func(tx *Tx) { ok(t, tx.Erase(1)) })
	ok(t, l.Scrub(t.Context()))
	content, err := l.ReadBlob(h)
	ok(t, err)
	equal(t, string(content), "photo")
	equal(t, l.NeedsScrub(), true)

	commit(t, l, func(tx *Tx) { tx.Append(Entry{Blobs: []Hash{h}}) })
	commit(t, l, func(tx *Tx) { ok(t, tx.Erase(2)) })
	ok(t, l.Scrub(t.Context()))
	_, err = l.ReadBlob(h)
	equal(t, errors.Is(err, ErrNotFound), true)
	equal(t, l.NeedsScrub(), false)
}

func TestUpkeepWhileWritesGoOn(t *testing.T) {
	mem := vfs.NewMem()
	l := openAt(t, mem, testDir)
	var writers sync.WaitGroup
	stop := make(chan struct{})
	defer writers.Wait()
	defer close(stop)
	for range 2 {
		writers.Go(func() {
			for i := range 1000 {
				select {
				case <-stop:
					return
				default:
					appendWithBlob(t, l, "text", strings.Repeat("b", i))
				}
			}
		})
	}
	ok(t, l.Await(t.Context(), 0))
	for _, dir := range []string{"a", "b", "c"} {
		synced := l.Synced()
		commit(t, l, func(tx *Tx) { ok(t, tx.Erase(synced)) })
		ok(t, l.Snapshot(dir))
		verify(t, l)
		if got := verify(t, openAt(t, mem, dir)).Records; got < uint64(synced) {
			t.Errorf("the copy has %d records of %d", got, synced)
		}
	}
}
