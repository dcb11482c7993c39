// Package importer takes over an OpenClaw state folder: 2026.6's files or 2026.9's SQLite.
//
// The same source always gives the same inputs in the same order. So an import that was cut short
// goes on after the inputs that the log already has, and one that has ended is not made again.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/projections/journal"
)

// Options is where an import goes.
type Options struct {
	Journal journal.Journal
	Config  *config.Config
	Now     event.Time
	// DryRun counts, and changes nothing.
	DryRun bool
	// Commit has the rules decide inputs, each a Stream and a Body, all or none. It returns the events once they are synced.
	Commit   func(inputs []event.Event) ([]event.Event, error)
	Note     func(Note)
	Progress func(done, total int64)
}

// Note tells of something that did not carry over as it was. It quotes no message and no credential.
type Note struct {
	File    string `json:"file,omitzero"`
	Line    int    `json:"line,omitzero"`
	Message string `json:"message"`
}

func (n Note) String() string {
	switch {
	case n.Line > 0:
		return fmt.Sprintf("%s:%d: %s", n.File, n.Line, n.Message)
	case n.File != "":
		return n.File + ": " + n.Message
	}
	return n.Message
}

// Tally is what an import took.
type Tally struct {
	DryRun   bool `json:"dryRun"`
	Sessions int  `json:"sessions"`
	// Archives counts the sessions' earlier histories.
	Archives int `json:"archives"`
	Messages int `json:"messages"`
	Senders  int `json:"senders"`
	Keys     int `json:"keys"`
	// Skipped counts the sessions that the log has already.
	Skipped int `json:"skipped"`
	Notes   int `json:"notes"`
	// Originals is the folder into which OpenClaw's files were moved, if any were.
	Originals string `json:"originals,omitzero"`
}

func (t Tally) String() string {
	text := "Imported"
	if t.DryRun {
		text = "Would import"
	}
	text += fmt.Sprintf(" from OpenClaw: sessions: %d (earlier histories: %d, messages: %d), approved senders: %d, API keys: %d.",
		t.Sessions, t.Archives, t.Messages, t.Senders, t.Keys)
	if t.Sessions+t.Senders+t.Keys == 0 {
		text = "There is nothing new to import."
	}
	if t.Skipped > 0 {
		text += fmt.Sprintf(" Sessions that are here already, and stay as they are: %d.", t.Skipped)
	}
	if t.Originals != "" {
		text += " The original session files are in " + t.Originals + "."
	}
	return text
}

// run is one import.
type run struct {
	Options
	source Source
	tally  Tally

	// owners has the session of each id, since an id names a file.
	owners map[string]event.Stream
	// imported has the sessions for which an import has begun, and is false if that has been erased since.
	imported map[event.Stream]bool
	// met has the sessions of this run, and approved the senders who were ever paired here.
	met      map[event.Stream]bool
	approved map[event.Person]bool
	// ended has the sessions that are read to their end, and wait to share a commit.
	ended []*batch
}

// Run imports a source, which it only reads.
func Run(ctx context.Context, source Source, o Options) (Tally, error) {
	r := &run{
		Options: o, source: source, tally: Tally{DryRun: o.DryRun},
		owners: map[string]event.Stream{}, imported: map[event.Stream]bool{}, met: map[event.Stream]bool{}, approved: map[event.Person]bool{},
	}
	for _, step := range []func(context.Context) error{r.readLog, r.sessions, r.sharedState} {
		if err := step(ctx); err != nil {
			return r.tally, err
		}
	}
	return r.tally, nil
}

func (r *run) note(file string, line int, format string, args ...any) {
	r.tally.Notes++
	r.Note(Note{file, line, fmt.Sprintf(format, args...)})
}

func (r *run) readLog(ctx context.Context) error {
	begun := (*event.ImportBegun)(nil).Kind()
	wanted := func(kind event.Kind) bool {
		return kind == begun || kind == (*event.SessionStarted)(nil).Kind() || kind == (*event.SenderPaired)(nil).Kind()
	}
	for e, err := range r.Journal.Events(journal.Span{Kinds: wanted}) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		switch body := e.Body.(type) {
		case *event.ImportBegun:
			r.imported[e.Stream] = true
		case *event.Erased:
			if body.Was == begun {
				r.imported[e.Stream] = false
			}
		case *event.SessionStarted:
			r.owners[strings.ToLower(body.ID)] = e.Stream
		case *event.SenderPaired:
			r.approved[body.Person] = true
		}
	}
	return nil
}

// sessions takes the indexes before the databases: where a folder has both, 2026.6 or this program was used last.
func (r *run) sessions(ctx context.Context) error {
	folders := map[string]*folder{}
	open := func(path string) (*folder, error) {
		var err error
		if folders[path] == nil {
			folders[path], err = readFolder(path)
		}
		return folders[path], err
	}
	for _, index := range r.source.indexes(r.ignored) {
		if err := r.readIndex(ctx, index, open); err != nil {
			return err
		}
	}
	for _, found := range r.source.databases().find(r.ignored) {
		beside, err := open(r.source.archivesOf(found.agent))
		if err == nil {
			err = withDatabase(found.path, func(db database) error { return r.readAgent(ctx, db, found.agent, beside) })
		}
		if err != nil {
			return err
		}
	}
	if err := r.commitEnded(); err != nil {
		return err
	}
	for _, path := range sortedKeys(folders) {
		if left := folders[path].unclaimed(); left > 0 {
			r.note(path, 0, "transcripts that no session names were not imported: %d", left)
		}
	}
	return nil
}

func (r *run) ignored(path string) {
	r.note(path, 0, "ignored: it is not a regular file, or is reached through a symbolic link")
}

// sharedState takes what belongs to no one session.
func (r *run) sharedState(ctx context.Context) error {
	people, err := r.readSenders(ctx)
	if err != nil {
		return err
	}
	keys, err := r.readKeys(ctx)
	if err != nil {
		return err
	}
	return errors.Join(r.pair(people), r.keep(keys))
}
