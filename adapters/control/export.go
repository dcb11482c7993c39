package control

import (
	"cmp"
	"context"
	"slices"

	"github.com/openclaw-go/openclaw/adapters/host"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/projections/export"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

// ExportRequest chooses conversations.
type ExportRequest struct {
	Scope
	Pictures bool
}

// Export yields the conversation of one session, or of all in the order of their keys.
var Export = define("export", reads, func(ctx context.Context, h *host.Host, request ExportRequest, out Out[export.Entry]) error {
	selection, err := request.selection(ctx, h, out.Progress)
	if err != nil {
		return err
	}
	var streams []event.Stream
	if selection.Stream != nil {
		streams = []event.Stream{*selection.Stream}
	} else if streams, err = allSessions(h); err != nil {
		return err
	}
	for i, stream := range streams {
		session, err := statestore.Session(h.Log, stream)
		if err != nil {
			return err
		}
		for entry, err := range export.Entries(h.Journal, session, selection.Window, request.Pictures) {
			if err = cmp.Or(err, ctx.Err()); err == nil {
				err = out.Item(entry)
			}
			if err != nil {
				return err
			}
		}
		out.Progress(int64(i+1), int64(len(streams)))
	}
	return nil
})

func allSessions(h *host.Host) (streams []event.Stream, err error) {
	var keys []string
	for session, err := range statestore.Sessions(h.Log) {
		if err != nil {
			return nil, err
		}
		keys = append(keys, session.Key)
	}
	slices.Sort(keys)
	for _, key := range keys {
		streams = append(streams, event.SessionStream(key))
	}
	return streams, nil
}
