package host

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/openclaw-go/openclaw/eventlog"
)

const (
	restAfter = 3 * time.Second
	// worthReturning is about a hundred turns' allocations, so that a lone turn does not pay for a collection.
	worthReturning = 16 << 20
)

// returnMemory gives the system back what a busy spell took, once the log is quiet.
// By itself, the runtime would take minutes, and keep twice what is in use.
func returnMemory(ctx context.Context, log *eventlog.Log) {
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var returnedAt uint64
	for seen := log.Synced(); log.Await(ctx, seen) == nil; {
		seen = log.Synced()
		select {
		case <-time.After(restAfter):
		case <-ctx.Done():
			return
		}
		if metrics.Read(allocated); log.Synced() == seen && allocated[0].Value.Uint64()-returnedAt > worthReturning {
			returnedAt = allocated[0].Value.Uint64()
			debug.FreeOSMemory()
		}
	}
}
