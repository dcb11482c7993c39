package control

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/openclaw-go/openclaw/adapters/host"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/projections/audit"
)

// SessionAt yields a session as it stood at the end of a scope.
var SessionAt = define("session-at", reads, func(ctx context.Context, h *host.Host, scope Scope, out Out[audit.Snapshot]) error {
	selection, err := scope.selection(ctx, h, out.Progress)
	if err != nil {
		return err
	}
	if selection.Stream == nil {
		return errors.New("name a session")
	}
	snapshot, err := audit.SessionAt(ctx, h.Journal, *selection.Stream, selection.Until)
	if err != nil {
		return err
	}
	return out.Item(snapshot)
})

// RedoRequest chooses inputs to decide again: under the config in Against, or else under the recorded one.
type RedoRequest struct {
	Scope
	Against json.RawMessage `json:",omitzero"`
}

// Redone has one of its fields set. The Tally comes last.
type Redone struct {
	Difference *audit.Difference `json:"difference,omitzero"`
	Change     *audit.Change     `json:"change,omitzero"`
	Tally      *audit.Tally      `json:"tally,omitzero"`
}

// Redo runs recorded inputs through today's rules. It sends nothing, asks no model and runs no tool.
var Redo = define("redo", reads, func(ctx context.Context, h *host.Host, request RedoRequest, out Out[Redone]) error {
	selection, err := request.selection(ctx, h, out.Progress)
	if err != nil {
		return err
	}
	redo, machine := audit.Redo{Selection: selection}, config.Host{StateDir: h.Paths.StateDir, Zone: time.Local}
	if cfg, err := h.Config(); err == nil { // a broken config file does not hide the log
		machine = cfg.Host
	}
	var tally audit.Tally
	if request.Against == nil {
		tally, err = audit.Verify(ctx, h.Journal, redo, machine, func(d audit.Difference) error { return out.Item(Redone{Difference: &d}) })
	} else {
		tally, err = audit.Against(ctx, h.Journal, redo, request.Against, machine, func(c audit.Change) error { return out.Item(Redone{Change: &c}) })
	}
	if err != nil {
		return err
	}
	return out.Item(Redone{Tally: &tally})
})
