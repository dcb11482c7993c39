// Package eventlog is an append-only store of hash-chained records on Pebble, with
// derived rows and content-addressed blobs beside them. docs/log-format.md has the bytes.
//
// Pebble shows a batch before its fsync ends, when a power cut can still take it
// back. So the log keeps two positions: the head, which the one writer extends, and
// the synced position, past which a reader sees no record unless it asks to.
package eventlog

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// Errors to test for with errors.Is.
var (
	ErrLocked      = errors.New("another process has the event log open")
	ErrNewerFormat = errors.New("written by a newer version")
	ErrNotFound    = errors.New("not in the event log")
	ErrClosed      = errors.New("the event log is closed")
)

// Options has a usable zero value.
type Options struct {
	// FS holds the files; nil is the disk.
	FS vfs.FS
	// Fatal is called once, on a goroutine of its own, after a failed commit. By then
	// the log refuses everything, and calls in flight may never return: it should end
	// the process. The default prints the error and exits.
	Fatal func(error)
}

// Log is an open event log. It is safe for concurrent use.
type Log struct {
	fs    vfs.FS
	dir   string
	lock  *pebble.Lock
	db    *pebble.DB
	blobs *blobStore
	tail  tail

	writer   sync.Mutex // held from Begin to Commit; guards the next four
	head     head
	erasures uint64 // commits that erased something since Open
	key      []byte // scratch
	value    []byte // scratch

	unsynced   chan *Pending           // in commit order
	latest     atomic.Pointer[Pending] // set before its batch becomes visible
	synced     atomic.Uint64
	needsScrub atomic.Bool
	upkeep     sync.RWMutex // Scrub removes files that Snapshot and Verify read

	mu       sync.Mutex
	advanced chan struct{} // closed when synced moves; nil while nobody waits
	refusal  error         // set once, before stopped is closed
	stopped  chan struct{}
	users    sync.WaitGroup // calls that are inside the store
	fatal    func(error)
	failOnce sync.Once
	serving  atomic.Bool // the store is neither opening nor closing
	halted   chan error  // a goroutine is parked inside the store
	close    func() error
}

// Open opens the log in dir, and creates it if there is none.
func Open(dir string, o Options) (*Log, error) {
	l := &Log{
		fs: o.FS, dir: dir, fatal: o.Fatal,
		stopped: make(chan struct{}), halted: make(chan error, 1), unsynced: make(chan *Pending, maxUnsynced),
	}
	if l.fs == nil {
		l.fs = privateDisk{vfs.Default}
	}
	if l.fatal == nil {
		l.fatal = exit
	}
	if err := l.open(); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", dir, err), l.closeStore())
	}
	l.latest.Store(finished(nil))
	opened := l.Synced()
	var syncer sync.WaitGroup
	syncer.Go(l.publishSyncs)
	l.close = sync.OnceValue(func() error {
		l.stop(ErrClosed)
		closed := make(chan error, 1)
		go func() {
			l.users.Wait()
			close(l.unsynced)
			syncer.Wait()
			if l.Synced() > opened && errors.Is(l.refused(), ErrClosed) {
				l.retireWAL()
			}
			closed <- l.closeStore()
		}()
		select {
		case err := <-closed:
			return err
		case err := <-l.halted:
			return err
		}
	})
	return l, nil
}

func (l *Log) open() error {
	if disk, ok := l.fs.(privateDisk); ok {
		if err := disk.restorePermissions(l.dir); err != nil {
			return err
		}
	}
	complete, err := checkFormat(l.fs, l.dir)
	if err != nil {
		return err
	}
	if err := l.openStore(complete); err != nil {
		return err
	}
	if err := l.loadState(); err != nil {
		return err
	}
	if !complete && l.head.seq > 0 {
		return fmt.Errorf("it has records but no %s file: this copy is incomplete", formatFile)
	}
	if l.blobs, err = openBlobStore(l.fs, l.fs.PathJoin(l.dir, blobFolder)); err != nil || complete {
		return err
	}
	l.retireWAL() // Pebble makes its first before it knows our format, and so without the marks that show damage.
	return writeFormat(l.fs, l.dir)
}

func (l *Log) loadState() error {
	stored, found, err := l.lookUp(headKey)
	if found {
		l.head, err = decodeHead(stored)
	}
	if err != nil {
		return err
	}
	l.synced.Store(uint64(l.head.seq))
	_, found, err = l.lookUp(scrubKey)
	l.needsScrub.Store(found)
	return err
}

// Exists reports whether dir, on disk, holds a log or a part of one.
func Exists(dir string) bool {
	return exists(vfs.Default, vfs.Default.PathJoin(dir, formatFile)) ||
		exists(vfs.Default, vfs.Default.PathJoin(dir, storeFolder))
}

// Close ends every Await, waits for an open Tx and for what was committed, and
// releases the folder. Later calls on the log return ErrClosed.
func (l *Log) Close() error { return l.close() }

// Synced returns the last record that would survive a power cut.
func (l *Log) Synced() Seq { return Seq(l.synced.Load()) }

// Free returns the room left on the log's file system.
func (l *Log) Free() (bytes uint64, err error) {
	usage, err := l.fs.GetDiskUsage(l.dir)
	return usage.AvailBytes, err
}

// enter admits a call to the store, which stays open until the matching leave.
func (l *Log) enter() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.refusal == nil {
		l.users.Add(1)
	}
	return l.refusal
}

func (l *Log) leave() { l.users.Done() }

// refused tells a long call that the log has failed or is closing.
func (l *Log) refused() error {
	select {
	case <-l.stopped:
		return l.refusal
	default:
		return nil
	}
}

func (l *Log) stop(reason error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.refusal == nil {
		l.refusal = reason
		close(l.stopped)
	}
}

// fail stops the log for good: after a failed write nobody knows what the disk holds.
func (l *Log) fail(cause error) error {
	err := fmt.Errorf("the event log in %s failed: %w", l.dir, cause)
	l.stop(err)
	l.failOnce.Do(func() { go l.fatal(err) })
	return err
}

func exit(err error) {
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}
