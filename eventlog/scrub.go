package eventlog

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"
)

// NeedsScrub reports whether erased content may still be in the files: from the commit
// of an Erase to the end of a Scrub, across restarts.
func (l *Log) NeedsScrub() bool { return l.needsScrub.Load() }

// Scrub makes erased bodies, and rows that were overwritten or deleted, absent from
// every file of the log, and removes the blobs that no body names. Writes go on.
//
// A blob that was put for a record still to come is spared. If an erased record named
// it too, NeedsScrub stays true.
func (l *Log) Scrub(ctx context.Context) error {
	l.upkeep.Lock()
	defer l.upkeep.Unlock()
	if err := l.enter(); err != nil {
		return err
	}
	defer l.leave()

	tx := l.Begin()
	erasures := l.erasures
	if err := tx.Commit().Wait(); err != nil {
		return err
	}
	sparedErased, err := l.sweepBlobs(ctx)
	if err != nil {
		return fmt.Errorf("remove unused blobs: %w", err)
	}
	if err := l.rewriteStore(ctx); err != nil {
		return fmt.Errorf("rewrite the log's files: %w", err)
	}

	tx = l.Begin()
	defer tx.Abort()
	if sparedErased || l.erasures != erasures {
		return nil
	}
	tx.remove(scrubKey)
	l.needsScrub.Store(false)
	return tx.Commit().Wait()
}

func (l *Log) sweepBlobs(ctx context.Context) (sparedErased bool, err error) {
	unnamed, err := l.blobs.list()
	if err != nil {
		return false, err
	}
	var seen Seq
	catchUp := func() error {
		for r, err := range l.Read(seen) {
			if err != nil || len(unnamed) == 0 {
				return err
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			for _, h := range r.Blobs {
				delete(unnamed, h)
			}
			seen = r.Seq
		}
		return nil
	}
	if err := catchUp(); err != nil || len(unnamed) == 0 {
		return false, err
	}
	// With the writer held and all synced, each blob in use is named or claimed, and no
	// power cut can bring back a body that names another.
	defer l.Begin().Abort()
	if err := l.latest.Load().Wait(); err != nil {
		return false, err
	}
	if err := catchUp(); err != nil {
		return false, err
	}
	return l.blobs.removeUnclaimed(unnamed)
}

// rewriteStore merges all levels into one, where a key has only its latest value.
// That holds because this package never takes a Pebble snapshot.
func (l *Log) rewriteStore(ctx context.Context) error {
	wals, err := l.storeFiles(".log")
	if err != nil {
		return err
	}
	flushed, err := l.db.AsyncFlush()
	if err != nil {
		return err
	}
	ctx, cancel := l.untilStopped(ctx)
	defer cancel()
	select {
	case <-flushed:
	case <-ctx.Done():
		return l.interrupted(ctx)
	}
	if err := l.compact(ctx); err != nil {
		return err
	}
	tables, err := l.storeFiles(".sst")
	if err != nil {
		return err
	}
	maps.Copy(tables, wals)
	return l.awaitRemoval(ctx, tables)
}

// recordsPerCompaction bounds the wait for a Scrub to stop.
const recordsPerCompaction = 1 << 15

// compact goes range by range, since Pebble panics if it has picked a compaction that is then cancelled.
func (l *Log) compact(ctx context.Context) error {
	bounds := [][]byte{{0}}
	for seq := Seq(recordsPerCompaction); seq < l.Synced(); seq += recordsPerCompaction {
		bounds = append(bounds, appendRecordKey(nil, seq, headerPart))
	}
	for i, end := range append(bounds[1:], []byte{0xff}) {
		if err := l.interrupted(ctx); err != nil {
			return err
		}
		if err := l.db.Compact(context.WithoutCancel(ctx), bounds[i], end, true); err != nil {
			return err
		}
	}
	return nil
}

// awaitRemoval waits until each file is gone or is a live table. Pebble deletes in the
// background, once the last iterator on a file has closed, and has no call to wait for that.
func (l *Log) awaitRemoval(ctx context.Context, files map[string]bool) error {
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		levels, err := l.db.SSTables()
		if err != nil {
			return err
		}
		live := map[string]bool{}
		for _, table := range slices.Concat(levels...) {
			live[table.BackingSSTNum.String()+".sst"] = true
		}
		present, err := l.fs.List(l.storeDir())
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(present, func(name string) bool { return files[name] && !live[name] }) {
			return syncFolder(l.fs, l.storeDir())
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return l.interrupted(ctx)
		}
	}
}

func (l *Log) storeFiles(extension string) (map[string]bool, error) {
	names, err := l.fs.List(l.storeDir())
	files := map[string]bool{}
	for _, name := range names {
		if path.Ext(name) == extension {
			files[name] = true
		}
	}
	return files, err
}

// untilStopped keeps a long wait from holding up Close.
func (l *Log) untilStopped(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		select {
		case <-l.stopped:
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}
