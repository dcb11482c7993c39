package control

import (
	"context"
	"errors"

	"github.com/openclaw-go/openclaw/adapters/host"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/sessionfiles"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

// Rebuilt says what a rebuild made.
type Rebuilt struct {
	Events event.Seq          `json:"events"`
	Files  sessionfiles.Stats `json:"files"`
}

// Rebuild makes every projection again from the log. It sends nothing and runs no tool.
var Rebuild = define("rebuild", reads, func(ctx context.Context, h *host.Host, _ struct{}, out Out[Rebuilt]) error {
	done := Rebuilt{Events: h.Synced()}
	if done.Events == 0 {
		return errors.New("there is no event log to rebuild from in " + h.LogDir())
	}
	files, err := h.Files()
	if err != nil {
		return err
	}
	rebuild := func(ctx context.Context, fold func(context.Context, *eventlog.Log, func(event.Event)) error) error {
		done.Events = h.Synced()
		progress := forwards(h, out.Progress)
		stats, err := files.Rebuild(ctx, func(each func(event.Event)) error {
			return fold(ctx, h.Log, func(e event.Event) { each(e); progress(e.Seq) })
		})
		done.Files = sessionfiles.Stats{Sessions: stats.Sessions, SetAside: append(done.Files.SetAside, stats.SetAside...)}
		return err
	}

	// Replacing the rows holds up every message, so a gateway first looks whether they need it.
	replace := !h.Serving()
	if !replace {
		err = h.Staged(ctx, func() error { return rebuild(ctx, checkRows) })
		_, replace = errors.AsType[*statestore.MismatchError](err)
	}
	if replace {
		err = h.Exclusive(ctx, func(ctx context.Context) error {
			if err := h.Log.Begin().Commit().Wait(); err != nil { // the fold must see the engine's last commit
				return err
			}
			return rebuild(ctx, statestore.Rebuild)
		})
	}
	if err != nil {
		return err
	}
	return out.Item(done)
})

func checkRows(ctx context.Context, log *eventlog.Log, each func(event.Event)) error {
	_, err := statestore.Check(ctx, log, each)
	return err
}
