package control

import (
	"context"

	"github.com/openclaw-go/openclaw/adapters/host"
	"github.com/openclaw-go/openclaw/adapters/importer"
)

// Imported is a note on the way, or the tally at the end.
type Imported struct {
	Note  *importer.Note  `json:"note,omitzero"`
	Tally *importer.Tally `json:"imported,omitzero"`
}

// Import takes over the state folder of OpenClaw's at an absolute path. ImportDryRun only counts, and makes no log.
var (
	Import       = define("import", writes, importing(false))
	ImportDryRun = define("import-dry-run", reads, importing(true))
)

func importing(dryRun bool) func(context.Context, *host.Host, string, Out[Imported]) error {
	return func(ctx context.Context, h *host.Host, dir string, out Out[Imported]) error {
		tally, err := h.Import(ctx, dir, importer.Options{
			DryRun:   dryRun,
			Note:     func(note importer.Note) { _ = out.Item(Imported{Note: &note}) }, // the tally meets the same error
			Progress: out.Progress,
		})
		if err != nil {
			return err
		}
		return out.Item(Imported{Tally: &tally})
	}
}
