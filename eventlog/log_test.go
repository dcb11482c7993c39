package eventlog

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

func TestRecordsSurviveReopening(t *testing.T) {
	mem := vfs.NewMem()
	l := openAt(t, mem, testDir)
	appendEntries(t, l, 2)
	aborted := l.Begin()
	aborted.Append(entry(99))
	aborted.Abort()
	ok(t, l.Close())
	if _, err := l.Get(1); !errors.Is(err, ErrClosed) {
		t.Fatalf("Get after Close: %v", err)
	}
	if err := l.Begin().Commit().Wait(); !errors.Is(err, ErrClosed) {
		t.Fatalf("Commit after Close: %v", err)
	}

	l = openAt(t, mem, testDir)
	appendEntries(t, l, 1)
	for seq := Seq(1); seq <= 3; seq++ {
		r, err := l.Get(seq)
		ok(t, err)
		equal(t, r, Record{Seq: seq, Entry: entry(seq)})
	}
	for _, seq := range []Seq{0, 4, math.MaxUint64} {
		if _, err := l.Get(seq); !errors.Is(err, ErrNotFound) {
			t.Errorf("Get(%d): %v", seq, err)
		}
	}
	equal(t, verify(t, l).Records, 3)
}

func TestSpans(t *testing.T) {
	const n = 200
	mem := vfs.NewMem()
	l := openAt(t, mem, testDir)
	appendEntries(t, l, n/2)
	ok(t, l.Close()) // so that only the later half is also in memory
	l = openAt(t, mem, testDir)
	appendEntries(t, l, n/2)
	for _, span := range []Span{{}, {After: 7, Through: 150}, {After: 9, Through: 3}, {After: n - 1, Through: 999}, {After: math.MaxUint64}} {
		for variant := range 4 {
			span.Backward, span.Kinds = variant&1 != 0, nil
			if variant&2 != 0 {
				span.Kinds = func(kind string) bool { return kind == "in" }
			}
			var all, stream []Seq
			for seq := Seq(1); seq <= n; seq++ {
				if seq > span.After && (span.Through == 0 || seq <= span.Through) && (span.Kinds == nil || seq%2 == 0) {
					if all = append(all, seq); seq%3 == 1 {
						stream = append(stream, seq)
					}
				}
			}
			if span.Backward {
				slices.Reverse(all)
				slices.Reverse(stream)
			}
			equal(t, seqs(t, l.ReadSpan(span)), all)
			equal(t, seqs(t, l.ReadStream(Stream{1}, span)), stream)
		}
	}
}

func TestRows(t *testing.T) {
	l := openAt(t, vfs.NewMem(), testDir)
	appendEntries(t, l, 1)
	commit(t, l, func(tx *Tx) {
		for _, key := range []string{"a", "a\xff", "a\xff\xff1", "b", "c"} {
			tx.Set([]byte(key), []byte("v"))
		}
		tx.DeletePrefix([]byte("a\xff"))
		tx.Delete([]byte("c"))
	})
	tx := l.Begin()
	tx.Set([]byte("empty"), nil)
	ok(t, tx.CommitUnsynced())
	equal(t, rows(t, l, ""), map[string]string{"a": "v", "b": "v", "empty": ""})
	equal(t, rows(t, l, "b"), map[string]string{"b": "v"})
	for key, want := range map[string]bool{"a": true, "empty": true, "c": false, "e": false} {
		_, found, err := l.Row([]byte(key))
		ok(t, err)
		equal(t, found, want)
	}

	tx = l.Begin()
	tx.Append(entry(2))
	if tx.CommitUnsynced() == nil {
		t.Fatal("a record was committed without a sync")
	}
	commit(t, l, func(tx *Tx) { tx.DeletePrefix(nil) })
	equal(t, len(rows(t, l, "")), 0)
	equal(t, verify(t, l).Records, 1)
}

func TestOversizedBodyFailsItsCommitOnly(t *testing.T) {
	l := openAt(t, vfs.NewMem(), testDir)
	tx := l.Begin()
	tx.Append(entry(1))
	tx.Append(Entry{Kind: "big", Body: make([]byte, MaxBody+1)})
	if tx.Commit().Wait() == nil {
		t.Fatal("committed")
	}
	appendEntries(t, l, 1)
	equal(t, verify(t, l).Records, 1)
}

func TestNothingShowsBeforeItsSync(t *testing.T) {
	const writers = 50
	disk := newSlowDisk()
	l := openAt(t, disk, testDir)
	before := disk.syncs.Load()
	disk.hold()
	for range writers {
		tx := l.Begin()
		tx.Append(entry(tx.Next()))
		tx.Set([]byte("k"), nil)
		tx.Commit()
	}
	empty := l.Begin().Commit()

	syncedWhenSeen := make(chan Seq, 3)
	go func() {
		if err := l.Await(t.Context(), writers-1); err != nil {
			t.Error(err)
		}
		syncedWhenSeen <- l.Synced()
	}()
	go func() {
		for _, err := range l.Rows(nil) {
			if err != nil {
				t.Error(err)
			}
			syncedWhenSeen <- l.Synced()
		}
	}()
	go func() {
		_ = empty.Wait()
		syncedWhenSeen <- l.Synced()
	}()
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, getErr := l.Get(1)
	_, writerSeesRow, _ := l.Row([]byte("k"))
	visible := len(seqs(t, l.Read(0))) + len(seqs(t, l.ReadStream(Stream{1}, Span{Through: writers})))
	awaitErr := l.Await(ended, 0)
	early := len(seqs(t, l.ReadSpan(Span{Committed: 7})))
	disk.release()

	equal(t, early, 7)
	if visible != 0 || !errors.Is(getErr, ErrNotFound) || !errors.Is(awaitErr, context.Canceled) || !writerSeesRow {
		t.Errorf("before the sync: %d records, Get %v, Await %v, row %v", visible, getErr, awaitErr, writerSeesRow)
	}
	for range cap(syncedWhenSeen) {
		equal(t, <-syncedWhenSeen, writers)
	}
	if syncs := disk.syncs.Load() - before; syncs < 1 || syncs > 2 {
		t.Errorf("%d commits took %d syncs, want 1 or 2", writers, syncs)
	}
}

func TestCloseEndsAnAwait(t *testing.T) {
	l := openAt(t, vfs.NewMem(), testDir)
	ended := make(chan error)
	go func() { ended <- l.Await(t.Context(), 0) }()
	ok(t, l.Close())
	if err := <-ended; !errors.Is(err, ErrClosed) {
		t.Fatal(err)
	}
}

func TestLocked(t *testing.T) {
	const variable = "EVENTLOG_TEST_LOCKED"
	dir, isChild := os.LookupEnv(variable)
	if !isChild {
		dir = t.TempDir()
		equal(t, Exists(dir), false)
		openAt(t, nil, dir)
		equal(t, Exists(dir), true)
	}
	if _, err := Open(dir, Options{}); !errors.Is(err, ErrLocked) {
		t.Fatal(err)
	}
	if !isChild {
		child := exec.Command(os.Args[0], "-test.run=^TestLocked$")
		child.Env = append(os.Environ(), variable+"="+dir, "GORACE=atexit_sleep_ms=0")
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
}

func TestDamagedFoldersAreRefused(t *testing.T) {
	format := func(text string) func(string) error {
		return func(dir string) error { return os.WriteFile(filepath.Join(dir, formatFile), []byte(text), fileMode) }
	}
	for want, damage := range map[string]func(dir string) error{
		"it has format 2": format("openclaw event log format 2\n"),
		"does not name":   format("hello"),
		"incomplete":      func(dir string) error { return os.Remove(filepath.Join(dir, formatFile)) },
		"does not exist":  func(dir string) error { return os.RemoveAll(filepath.Join(dir, storeFolder)) },
	} {
		dir := t.TempDir()
		l := openAt(t, nil, dir)
		appendEntries(t, l, 1)
		ok(t, l.Close())
		ok(t, damage(dir))
		if _, err := Open(dir, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFilesArePrivate(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	root := t.TempDir()
	dir, snapshot, plain := filepath.Join(root, "log"), filepath.Join(root, "snapshot"), filepath.Join(root, "plain")
	l := openAt(t, nil, dir)
	appendWithBlob(t, l, "text", "blob")
	ok(t, l.Snapshot(snapshot))
	ok(t, l.Close())
	ok(t, os.CopyFS(plain, os.DirFS(dir)))
	equal(t, verify(t, openAt(t, nil, plain)).Blobs, 1)

	ok(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		ok(t, err)
		want := map[bool]fs.FileMode{true: 0o700, false: 0o600}[info.IsDir()]
		if path != root && info.Mode().Perm() != want {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return nil
	}))
}
