package sessionfiles

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
)

// Erasure names a session that has lost some of its bodies, or with Whole all of them.
type Erasure struct {
	Stream event.Stream
	// IDs are those that it has had, which name its transcripts.
	IDs   []string
	Whole bool
}

// Files lists the indexes and transcripts in a config's stores, those that were set aside included.
func Files(cfg *config.Config) (files []string, err error) {
	for _, store := range new(Projector).stores(cfg) {
		entries, err := os.ReadDir(filepath.Dir(store))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			name, _, _ := strings.Cut(entry.Name(), AsideMark)
			if _, isTranscript := SessionIDOf(name); isTranscript || name == filepath.Base(store) {
				files = append(files, filepath.Join(filepath.Dir(store), entry.Name()))
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// Remove deletes the sessions' transcripts, and the set-aside indexes that list one that is gone.
// It must come before Open, which would take a vanished session's files for someone else's.
func Remove(cfg *config.Config, sessions []Erasure) error {
	whole := map[string]bool{}
	for _, session := range sessions {
		for _, id := range session.IDs {
			whole[id] = session.Whole
		}
	}
	files, err := Files(cfg)
	if err != nil {
		return err
	}
	folders := map[string]bool{}
	for _, path := range files {
		name, _, setAside := strings.Cut(filepath.Base(path), AsideMark)
		id, isTranscript := SessionIDOf(name)
		_, goes := whole[id]
		if setAside && !isTranscript {
			if goes, err = lists(path, whole); err != nil {
				return err
			}
		}
		if goes {
			if err := os.Remove(path); err != nil {
				return err
			}
			folders[filepath.Dir(path)] = true
		}
	}
	for folder := range folders {
		err = errors.Join(err, SyncFolder(folder))
	}
	return err
}

// lists reports whether an index, in whatever layout, has one of the ids as a string.
func lists(path string, ids map[string]bool) (bool, error) {
	content, err := os.ReadFile(path)
	for text := range bytes.SplitSeq(content, []byte(`"`)) {
		if ids[string(text)] {
			return true, nil
		}
	}
	return false, err
}

// SyncFolder makes the names in a folder durable.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// Erase writes the sessions' files again from what the log still holds, and keeps none of the old bytes.
func (p *Projector) Erase(ctx context.Context, sessions []Erasure) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := Remove(p.cfg, sessions); err != nil {
		return err
	}
	tx := p.journal.Log.Begin()
	for _, session := range sessions {
		tx.Delete(keyOf(transcriptSpace, session.Stream))
		tx.Delete(keyOf(archiveSpace, session.Stream))
		p.transcripts[session.Stream], p.entries[session.Stream] = struct{}{}, struct{}{}
	}
	if err := tx.Commit().Wait(); err != nil {
		return err
	}
	if slices.ContainsFunc(sessions, func(session Erasure) bool { return session.Whole }) {
		// A step writes only the indexes of sessions that exist.
		agents := map[string]string{}
		for _, known := range p.ledger.Indexes {
			agents[p.cfg.SessionStore(known.Agent)] = known.Agent
		}
		for path, agent := range agents {
			if _, err := p.writeIndex(ctx, path, agent, nil, true); err != nil {
				return err
			}
			if err := SyncFolder(filepath.Dir(path)); err != nil {
				return err
			}
		}
		if err := Remove(p.cfg, sessions); err != nil { // an index may just have been set aside
			return err
		}
	}
	return p.step(ctx, true)
}
