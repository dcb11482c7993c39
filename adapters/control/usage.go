package control

import (
	"context"
	"time"

	"github.com/openclaw-go/openclaw/adapters/host"
	"github.com/openclaw-go/openclaw/projections/usage"
)

// UsageRequest chooses calls, and how to group them.
type UsageRequest struct {
	Scope
	By usage.By
}

// Usage adds up tokens and cost.
var Usage = define("usage", reads, func(ctx context.Context, h *host.Host, request UsageRequest, out Out[usage.Report]) error {
	selection, err := request.selection(ctx, h, out.Progress)
	if err != nil {
		return err
	}
	report, err := usage.Sum(ctx, h.Journal, selection, request.By, time.Local)
	if err != nil {
		return err
	}
	return out.Item(report)
})
