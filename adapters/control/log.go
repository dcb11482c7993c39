package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/openclaw-go/openclaw/adapters/host"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/audit"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

// forwards reports a walk through the log.
func forwards(h *host.Host, progress func(done, total int64)) func(event.Seq) {
	total := h.Synced()
	return func(seq event.Seq) { progress(int64(min(seq, total)), int64(total)) }
}

// Verified is what VerifyLog found. All is well unless there is a Problem.
type Verified struct {
	OK      bool   `json:"ok"`
	Problem string `json:"problem,omitzero"`
	// BadRecord is the first that is not as it was written.
	BadRecord event.Seq `json:"badRecord,omitzero"`

	Events event.Seq `json:"events"`
	Erased uint64    `json:"erased"`
	Blobs  uint64    `json:"blobs"`
	Rows   int       `json:"rows"`
	Files  int       `json:"files"`
	Head   string    `json:"head,omitzero"`
	// KnownHeadAt is the event at which the hash that was asked about was the head.
	KnownHeadAt event.Seq `json:"knownHeadAt,omitzero"`
}

// VerifyLog checks the records and blobs, and the stored state and session files against a fresh fold.
// Its request is an earlier head's hash, or "".
var VerifyLog = define("verify-log", reads, func(ctx context.Context, h *host.Host, knownHead string, out Out[Verified]) error {
	known, err := eventlog.ParseHash(knownHead)
	switch {
	case knownHead != "" && (err != nil || known == eventlog.Hash{}):
		return fmt.Errorf("%q is not a head's hash: give the 64 hex digits that `openclaw log verify` printed", knownHead)
	case h.Synced() == 0 && !eventlog.Exists(h.LogDir()):
		return errors.New("there is no event log in " + h.LogDir())
	}

	var result Verified
	problem := h.Staged(ctx, func() (err error) { // an erasure under way would look like damage
		result, err = verify(ctx, h, forwards(h, out.Progress))
		return err
	})
	if problem == nil && knownHead != "" {
		var at eventlog.Seq
		if at, problem = h.Log.FindHead(ctx, known); errors.Is(problem, eventlog.ErrNotFound) {
			problem = fmt.Errorf("%s was never the head of this log: the log has been rewritten or cut short, or the hash is another log's", knownHead)
		}
		result.KnownHeadAt = event.Seq(at)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if corrupt, is := errors.AsType[*eventlog.CorruptError](problem); is {
		result.BadRecord = event.Seq(corrupt.Seq)
	}
	if result.OK = problem == nil; !result.OK {
		result.Problem = problem.Error()
	}
	return out.Item(result)
})

// verify checks the chain on one core, and the projections in one pass beside it. The problem is the most basic one.
func verify(ctx context.Context, h *host.Host, progress func(event.Seq)) (Verified, error) {
	var (
		report   eventlog.Report
		chainErr error
		chain    sync.WaitGroup
	)
	chain.Go(func() { report, chainErr = h.Log.Verify(ctx, nil) })

	var (
		result   Verified
		erasures erasureCount
		foldErr  error
	)
	fold := func(each func(event.Event)) error {
		var checked statestore.Checked
		checked, foldErr = statestore.Check(ctx, h.Log, func(e event.Event) { each(e); erasures.add(e); progress(e.Seq) })
		result.Rows = checked.Rows
		return foldErr
	}
	files, filesErr := h.Files()
	if filesErr == nil {
		result.Files, filesErr = files.Check(ctx, fold)
	} else if fold(func(event.Event) {}) == nil {
		filesErr = fmt.Errorf("the log and the stored state are sound, but the session files could not be checked: %w", filesErr)
	}
	chain.Wait()

	result.Events, result.Erased, result.Blobs = event.Seq(report.Records), report.Erased, report.Blobs
	if chainErr == nil {
		result.Head = report.Head.String()
	}
	return result, cmp.Or(chainErr, foldErr, erasures.check(), filesErr)
}

// erasureCount finds a body that was removed off the record, which the chain alone allows.
type erasureCount struct{ found, recorded int }

func (c *erasureCount) add(e event.Event) {
	switch body := e.Body.(type) {
	case *event.Erased:
		c.found++
	case *event.LogErased:
		c.recorded += body.Events
	}
}

func (c *erasureCount) check() error {
	if c.found == c.recorded {
		return nil
	}
	return fmt.Errorf("the log lacks the bodies of %s, but its recorded erasures took %d", audit.Count(c.found, "event"), c.recorded)
}

// SearchRequest looks for words.
type SearchRequest struct {
	Scope
	Text  string
	Limit uint // 0 is all
}

// Search yields the events that hold some words, newest first.
var Search = define("search", reads, func(ctx context.Context, h *host.Host, request SearchRequest, out Out[journal.JSON]) error {
	selection, err := request.selection(ctx, h, out.Progress)
	if err != nil {
		return err
	}
	var found uint
	for e, err := range audit.Search(h.Journal, selection, request.Text) {
		if err == nil {
			err = cmp.Or(out.Item(journal.JSON{Event: e}), out.Pause())
		}
		if found++; err != nil || found == request.Limit {
			return err
		}
	}
	return nil
})

// LogStats says what a log holds.
type LogStats struct {
	Events     event.Seq   `json:"events"`
	Erased     int         `json:"erased"`
	First      event.Time  `json:"first,omitzero"`
	Last       event.Time  `json:"last,omitzero"`
	Sessions   int         `json:"sessions"`
	StoreBytes uint64      `json:"storeBytes"`
	BlobBytes  uint64      `json:"blobBytes"`
	Kinds      []KindStats `json:"kinds"`
}

// KindStats counts one kind's events, and their bodies' bytes before compression.
type KindStats struct {
	Kind   string `json:"kind"`
	Events int    `json:"events"`
	Bytes  uint64 `json:"bytes"`
}

// Stats counts the log's events by kind, the commonest first.
var Stats = define("stats", reads, func(ctx context.Context, h *host.Host, _ struct{}, out Out[LogStats]) error {
	disk, err := h.Log.DiskUsage()
	if err != nil {
		return err
	}
	stats, kinds, progress := LogStats{StoreBytes: disk.Store, BlobBytes: disk.Blobs}, map[string]KindStats{}, forwards(h, out.Progress)
	for record, err := range h.Log.Read(0) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		kind := kinds[record.Kind]
		kinds[record.Kind] = KindStats{record.Kind, kind.Events + 1, kind.Bytes + uint64(len(record.Body))}
		stats.Events, stats.Last = event.Seq(record.Seq), event.Time(record.ID.Time())
		if stats.First = cmp.Or(stats.First, stats.Last); record.Erased {
			stats.Erased++
		}
		progress(stats.Events)
	}
	stats.Sessions = kinds[string((*event.SessionOpened)(nil).Kind())].Events
	stats.Kinds = slices.AppendSeq([]KindStats{}, maps.Values(kinds))
	slices.SortFunc(stats.Kinds, func(a, b KindStats) int { return cmp.Or(b.Events-a.Events, cmp.Compare(a.Kind, b.Kind)) })
	return out.Item(stats)
})
