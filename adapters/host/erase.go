package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/openclaw-go/openclaw/adapters/importer"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/projections/erasure"
	"github.com/openclaw-go/openclaw/projections/sessionfiles"
)

// ceaseAttempts bounds how often an erasure stops work, for a chat in which new work keeps coming.
const ceaseAttempts = 10

// Erase takes what a search finds out of the log and the session files, after it has stopped the work that holds those words.
func (h *Host) Erase(ctx context.Context, search *erasure.Search, progress func(done, total int64)) (*erasure.Plan, error) {
	h.upkeep.turn.Lock()
	defer h.upkeep.turn.Unlock()
	if err := h.finishErasure(ctx); err != nil {
		return nil, err
	}
	return h.erase(ctx, search, h.cease, progress)
}

func (h *Host) cease(streams []event.Stream) error {
	if running := h.started(); running != nil {
		return running.Cease(streams)
	}
	return h.Decide(&event.ErasureBegun{Streams: streams})
}

func (h *Host) erase(ctx context.Context, search *erasure.Search, cease func([]event.Stream) error, progress func(done, total int64)) (*erasure.Plan, error) {
	if _, err := h.Files(); err != nil { // the files could not follow
		return nil, err
	}
	for range ceaseAttempts {
		// The passes over the log hold up no traffic.
		if err := search.Prepare(ctx, progress); err != nil {
			return nil, err
		}
		var inFlight []event.Stream
		var plan *erasure.Plan
		err := h.Exclusive(ctx, func(ctx context.Context) (err error) {
			if err := cmp.Or(h.Log.Begin().Commit().Wait(), search.CatchUp(ctx, nil)); err != nil {
				return err
			}
			if inFlight, err = search.InFlight(); err != nil || len(inFlight) > 0 {
				return err
			}
			if plan, err = search.Plan(); err != nil || len(plan.Events) == 0 {
				return err
			}
			if err := plan.Begin(h.Log, now()); err != nil {
				return err
			}
			return plan.Apply(ctx, h.Journal)
		})
		if err == nil && plan != nil {
			return plan, h.finishErasure(ctx)
		}
		if err == nil {
			err = cease(inFlight)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, errors.New("nothing was erased, because new messages kept arriving in the chosen sessions: try again, or stop the gateway first")
}

// resumeErasure does the part of an unfinished erasure that nothing else may come before. It ends Open.
func (h *Host) resumeErasure(ctx context.Context) (*Host, error) {
	plan, err := erasure.Unfinished(h.Log)
	if plan != nil {
		err = plan.Apply(ctx, h.Journal)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("finish an erasure: %w", err), h.Log.Close())
	}
	if plan == nil {
		return h, nil
	}
	if err := h.eraseFiles(ctx, plan); err != nil {
		h.Logger.Warn("An erasure has not reached the session files yet: " + err.Error())
	}
	h.config, h.files = nil, nil // a gateway brings its own config
	return h, nil
}

// finishErasure does whatever is left of an erasure.
func (h *Host) finishErasure(ctx context.Context) error {
	plan, err := erasure.Unfinished(h.Log)
	if plan != nil {
		if err = h.Exclusive(ctx, func(ctx context.Context) error { return plan.Apply(ctx, h.Journal) }); err == nil {
			err = h.eraseFiles(ctx, plan)
		}
	}
	if err == nil && (plan != nil || h.Log.NeedsScrub()) {
		err = cmp.Or(os.RemoveAll(h.StagingDir()), h.Log.Scrub(ctx))
	}
	if err != nil {
		return fmt.Errorf("the erasure is unfinished, and the next start or erasure goes on with it: %w", err)
	}
	return nil
}

func (h *Host) eraseFiles(ctx context.Context, plan *erasure.Plan) error {
	cfg, err := h.Config()
	if err == nil {
		err = removeCopies(cfg, plan)
	}
	if err == nil && plan.Originals {
		err = removeOriginals(cfg, plan)
	}
	if err == nil && h.started() == nil {
		err = sessionfiles.Remove(cfg, plan.Sessions)
	}
	if err != nil {
		return err
	}
	files, err := h.Files()
	if err == nil {
		err = files.Erase(ctx, plan.Sessions)
	}
	if err != nil {
		return err
	}
	return erasure.Finish(h.Log)
}

// removeOriginals takes whole files, since the log does not say which of their lines, branches and trajectories repeat the words.
func removeOriginals(cfg *config.Config, plan *erasure.Plan) error {
	copies, err := importer.FindCopies(cfg, importer.Originals(cfg.Host.StateDir), partsOf(plan, func(id string) bool { return plan.Histories[id] }))
	if err != nil {
		return err
	}
	return copies.Remove()
}
