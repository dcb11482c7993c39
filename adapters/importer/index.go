package importer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/openclaw-go/openclaw/projections/sessionfiles"
)

func (r *run) readIndex(ctx context.Context, index found, open func(string) (*folder, error)) error {
	text, err := readDocument(index.path)
	if err != nil {
		return err
	}
	beside, err := open(filepath.Dir(index.path))
	if err != nil {
		return err
	}
	for m := range members(text) {
		if r.Progress(int64(m.offset), int64(len(text))); m.value == nil {
			r.note(index.path, m.line, "damaged JSON: the entry that begins here was left out")
			continue
		}
		s, ok := r.readEntry(index.path, m.line, index.agent, m.key, m.value)
		if !ok {
			continue
		}
		for _, id := range s.earlierIDs() {
			s.transcripts = append(s.transcripts, beside.claim(id)...)
		}
		s.transcripts = append(s.transcripts, beside.claimCurrent(s.SessionID, s.SessionFile)...)
		if err := r.take(ctx, s); err != nil {
			return err
		}
	}
	r.Progress(1, 1)
	return nil
}

// member is a key of an index, with its value or, if that is damaged, with nil.
type member struct {
	line, offset int
	key          string
	value        json.RawMessage
}

// entryStart is how a key of the outer object begins, in OpenClaw's indexes and in ours.
const entryStart = "\n  \""

// members reads a JSON object. After damage it goes on at the next line that begins an entry.
func members(text []byte) iter.Seq[member] {
	return func(yield func(member) bool) {
		at, line := 0, 1
		advance := func(to int) { at, line = to, line+bytes.Count(text[at:to], []byte("\n")) }
		skip := func(marks string) { advance(len(text) - len(bytes.TrimLeft(text[at:], " \t\r\n"+marks))) }
		decode := func(into any) bool {
			decoder := json.NewDecoder(bytes.NewReader(text[at:]))
			if decoder.Decode(into) != nil {
				return false
			}
			advance(at + int(decoder.InputOffset()))
			return true
		}
		for skip("{"); at < len(text); skip(",") {
			if text[at] == '}' && len(bytes.TrimSpace(text[at+1:])) == 0 {
				return
			}
			m := member{line: line, offset: at}
			if decode(&m.key) {
				skip(":")
				decode(&m.value)
			}
			if !yield(m) {
				return
			}
			if m.value == nil {
				next := bytes.Index(text[m.offset:], []byte(entryStart))
				if next < 0 {
					return
				}
				at, line = m.offset, m.line
				advance(m.offset + next + 1)
			}
		}
	}
}

// folder is the transcripts beside an index. Only regular files count.
type folder struct {
	path string
	// names has the files of each session id, the live one first, and claimed the ids that a session has named.
	names   map[string][]string
	claimed map[string]bool
}

func readFolder(path string) (*folder, error) {
	f := &folder{path, map[string][]string{}, map[string]bool{}}
	if info, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return f, nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if id, ok := idOf(entry.Name()); ok && entry.Type().IsRegular() {
			f.names[id] = append(f.names[id], entry.Name())
		}
	}
	return f, err
}

// stampedLike is what comes before the id in the name of a transcript that a compaction or a fork began.
const stampedLike = "2026-01-01T00-00-00-000Z_"

func (f *folder) unclaimed() (count int) {
	for id := range f.names {
		if !f.claimed[id] {
			count++
		}
	}
	return count
}

func (f *folder) transcript(id, name string) []transcript {
	path := filepath.Join(f.path, name)
	return []transcript{{id, path, streamed(func() (io.ReadCloser, error) { return os.Open(path) }, strings.HasSuffix(name, ".zst"))}}
}

// claim gives the transcript of a session id, if there is one: the live file, else the last archive.
func (f *folder) claim(id string) []transcript {
	names := f.names[id]
	if names == nil {
		return nil
	}
	f.claimed[id] = true
	if live := slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(name, ".jsonl") }); live >= 0 {
		return f.transcript(id, names[live])
	}
	return f.transcript(id, names[len(names)-1])
}

// claimCurrent goes by the last part of sessionFile, whose folder may be on another machine. It takes no archive.
func (f *folder) claimCurrent(id, sessionFile string) []transcript {
	name := sessionFile[strings.LastIndexAny(sessionFile, `/\`)+1:]
	if named, _ := idOf(name); slices.Contains(f.names[named], name) {
		f.claimed[named], f.claimed[id] = true, true
		return f.transcript(id, name)
	}
	return slices.DeleteFunc(f.claim(id), func(t transcript) bool { return !strings.HasSuffix(t.name, ".jsonl") })
}

func idOf(name string) (id string, ok bool) {
	if n := len(stampedLike); len(name) > n && name[n-2:n] == stampedLike[n-2:] {
		name = name[n:]
	}
	return sessionfiles.SessionIDOf(name)
}
