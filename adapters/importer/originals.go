package importer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/openclaw-go/openclaw/projections/sessionfiles"
)

const (
	originalsFolder = "imported"
	// unfinishedMark is a file beside the originals, from before the first is moved until the last is in the log.
	unfinishedMark = "unfinished"
)

// Unfinished names the folder of originals of an import that was cut short, or is "".
func Unfinished(stateDir string) string {
	marks, _ := fs.Glob(os.DirFS(stateDir), originalsFolder+"/*/"+unfinishedMark) // the pattern is valid
	if marks == nil {
		return ""
	}
	return filepath.Join(stateDir, filepath.Dir(marks[0]))
}

// TakeOver imports our own state folder. First it moves the foreign session files to where we do not write.
func TakeOver(ctx context.Context, foreign []string, o Options) (Tally, error) {
	source := SourceOf(o.Config)
	kept := Unfinished(source.dir)
	if o.DryRun {
		if kept != "" {
			source = source.movedTo(kept)
		}
		return Run(ctx, source, o)
	}
	if kept == "" {
		kept = filepath.Join(source.dir, originalsFolder, o.Now.In(time.UTC).Format("2006-01-02T15-04-05.000Z"))
	}
	mark := filepath.Join(kept, unfinishedMark)
	if err := os.MkdirAll(kept, 0o700); err != nil {
		return Tally{}, err
	}
	if err := errors.Join(os.WriteFile(mark, nil, 0o600), syncFolders(kept, source.dir)); err != nil {
		return Tally{}, err
	}
	for _, path := range foreign {
		switch whole, movable := source.unitOf(path, foreign); {
		case !exists(path): // it went with its folder
		case !movable:
			o.Note(Note{File: path, Message: "left where it is, since it is reached through a symbolic link: put its folder in the link's place"})
		default:
			if err := source.move(whole, kept); err != nil {
				return Tally{}, fmt.Errorf("set OpenClaw's files aside: %w", err)
			}
		}
	}

	tally, err := Run(ctx, source.movedTo(kept), o)
	if err != nil {
		return tally, err
	}
	if err := os.Remove(mark); err != nil {
		return tally, err
	}
	if os.Remove(kept) != nil { // it is empty if nothing was moved
		tally.Originals = kept
	}
	_ = os.Remove(filepath.Dir(kept)) // likewise
	return tally, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// unitOf says what moves with a file: an agent's usual folder, unless the index in it is ours.
// A folder that session.store names may hold anything, so there only the file moves.
func (s Source) unitOf(path string, foreign []string) (unit string, movable bool) {
	folder := filepath.Dir(path)
	usual := s.stores[0].of(filepath.Base(filepath.Dir(folder)))
	if filepath.Dir(usual) == folder && (slices.Contains(foreign, usual) || !exists(usual)) {
		return folder, s.stores[0].holds(folder)
	}
	return path, slices.ContainsFunc(s.stores, func(store pattern) bool { return store.holds(folder) })
}

// placeIn keeps a path's place relative to the state folder.
func (s Source) placeIn(kept, path string) string {
	if inside, is := strings.CutPrefix(path, s.dir+string(filepath.Separator)); is {
		return filepath.Join(kept, inside)
	}
	return filepath.Join(kept, "outside", path)
}

func (s Source) movedTo(kept string) Source {
	s.stores = slices.Clone(s.stores)
	for i, store := range s.stores {
		s.stores[i] = pattern(s.placeIn(kept, string(store)))
	}
	return s
}

func (s Source) move(path, kept string) error {
	to := s.placeIn(kept, path)
	if exists(to) {
		return fmt.Errorf("%s has appeared again since an import was cut short: move it out of the state folder, and import it from there afterwards", path)
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if err := os.Rename(path, to); err != nil {
		return err
	}
	return syncFolders(filepath.Dir(to), kept)
}

// syncFolders syncs a folder and those above it, as far as top.
func syncFolders(path, top string) error {
	if err := sessionfiles.SyncFolder(path); err != nil || path == top {
		return err
	}
	return syncFolders(filepath.Dir(path), top)
}
