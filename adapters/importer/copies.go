package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/routing"
	"github.com/openclaw-go/openclaw/projections/sessionfiles"
)

// Copies is what some sessions have in a folder of set-aside session files: an import's originals, or what a restore replaced.
type Copies struct {
	// Files are their transcripts, archives, checkpoints and trajectories.
	Files []string
	// Damaged are the indexes that cannot be written again without loss, and Unnamed the transcripts that no index names.
	Damaged, Unnamed []string
	// rewritten has each index that lists one of them, without it.
	rewritten map[string][]byte
}

// FindCopies goes by the sessions' ids and, for a whole session, by its key too. It follows no symbolic link.
func FindCopies(cfg *config.Config, top string, sessions []sessionfiles.Erasure) (*Copies, error) {
	f := finder{Copies{rewritten: map[string][]byte{}}, cfg, map[event.Stream]bool{}, map[string]bool{}, nil}
	for _, session := range sessions {
		f.whole[session.Stream] = session.Whole
		for _, id := range session.IDs {
			if f.chosen[id] = true; isStandIn(id) {
				f.renamed = append(f.renamed, session)
			}
		}
	}
	var others []string
	err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		if agent, isIndex := f.agentOf(path); isIndex {
			return f.readIndex(path, agent)
		}
		others = append(others, path)
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, path := range others {
		id, isTranscript := ownerOf(filepath.Base(path))
		if chosen, named := f.chosen[id]; chosen || f.standsFor(id) {
			f.Files = append(f.Files, path)
		} else if isTranscript && !named {
			f.Unnamed = append(f.Unnamed, path)
		}
	}
	return &f.Copies, nil
}

// Remove takes the indexes last, since they name the files: it can be repeated after a crash.
func (c *Copies) Remove() error {
	folders := map[string]bool{}
	for _, path := range c.Files {
		if err := os.Remove(path); err != nil {
			return err
		}
		folders[filepath.Dir(path)] = true
	}
	for folder := range folders {
		if err := sessionfiles.SyncFolder(folder); err != nil {
			return err
		}
	}
	for path, text := range c.rewritten {
		folder := filepath.Dir(path)
		if err := errors.Join(renameio.WriteFile(path, text, 0o600, renameio.WithTempDir(folder)), sessionfiles.SyncFolder(folder)); err != nil {
			return err
		}
	}
	return nil
}

type finder struct {
	Copies
	cfg   *config.Config
	whole map[event.Stream]bool
	// chosen has each id that is named anywhere, and is true for those of the sessions.
	chosen map[string]bool
	// renamed has the few sessions with an id that may stand in for another.
	renamed []sessionfiles.Erasure
}

// agentOf knows an index, or a backup of one, by its name.
func (f *finder) agentOf(path string) (agent string, isIndex bool) {
	name, folder := filepath.Base(path), filepath.Dir(path)
	agent = f.cfg.DefaultAgent()
	if above := filepath.Dir(folder); filepath.Base(filepath.Dir(above)) == "agents" {
		agent = filepath.Base(above)
	}
	for _, owner := range append([]string{agent}, f.cfg.AgentIDs()...) {
		for _, store := range SourceOf(f.cfg).stores {
			if strings.HasPrefix(name+".", filepath.Base(store.of(owner))+".") {
				return owner, true
			}
		}
	}
	return "", false
}

func (f *finder) readIndex(path, agent string) error {
	text, err := readDocument(path)
	if err != nil {
		return err
	}
	var kept [][]byte
	var listed, damaged bool
	for m := range members(text) {
		var s session
		_ = json.Unmarshal(m.value, &s.entry) // an entry that cannot be read names no file
		stream := event.SessionStream(string(routing.Qualify(f.cfg, agent, m.key)))
		goes := f.whole[stream]
		file, _ := ownerOf(s.SessionFile[strings.LastIndexAny(s.SessionFile, `/\`)+1:])
		f.chosen[file] = file != "" && (f.chosen[file] || goes || f.chosen[s.SessionID])
		for _, id := range append(s.earlierIDs(), s.SessionID) {
			f.chosen[id] = id != "" && (f.chosen[id] || goes)
		}
		if listed, damaged = listed || goes, damaged || m.value == nil; !goes {
			key, _ := json.Marshal(m.key) // a string always can be
			kept = append(kept, fmt.Appendf(nil, "\n  %s: %s", key, m.value))
		}
	}
	if damaged {
		f.Damaged = append(f.Damaged, path)
	} else if listed {
		f.rewritten[path] = fmt.Appendf(nil, "{%s\n}\n", bytes.Join(kept, []byte(",")))
	}
	return nil
}

// standsFor reports whether one of the sessions has the id under a stand-in.
func (f *finder) standsFor(id string) bool {
	return slices.ContainsFunc(f.renamed, func(e sessionfiles.Erasure) bool { return slices.Contains(e.IDs, standIn(e.Stream, id)) })
}

// ownerOf is the session id in the name of any file of a session's.
func ownerOf(name string) (id string, isTranscript bool) {
	stem, _, _ := strings.Cut(name, ".")
	id, _ = idOf(stem + ".jsonl")
	return id, strings.Contains(name, ".jsonl") && !strings.Contains(name, ".trajectory")
}

// Databases lists the SQLite files in which OpenClaw keeps conversations. An import leaves them as they are.
func (s Source) Databases() (paths []string) {
	for _, database := range s.databases().find(func(string) {}) {
		paths = append(paths, database.path)
	}
	return paths
}

// Originals is the folder under which each import keeps the files that it moved.
func Originals(stateDir string) string { return filepath.Join(stateDir, originalsFolder) }

// Waiting lists the files and folders that an import has yet to read, given the foreign session files and whether the log is new.
func (s Source) Waiting(foreign []string, first bool) []string {
	paths := map[string]bool{}
	for _, path := range foreign {
		unit, _ := s.unitOf(path, foreign)
		paths[unit] = true
	}
	if kept := Unfinished(s.dir); kept != "" {
		paths[kept] = true
	}
	if first || len(paths) > 0 {
		for _, p := range []pattern{s.databases(), s.profileFiles(), s.sharedDatabase()} {
			for _, file := range p.find(func(string) {}) {
				paths[file.path] = true
			}
		}
	}
	return sortedKeys(paths)
}
