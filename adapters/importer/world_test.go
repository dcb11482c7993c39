package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/gateway"
	"github.com/openclaw-go/openclaw/domain/llm"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/conversation"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

const (
	now     event.Time = 1798900000000
	mainKey            = "agent:main:main"
)

var errPowerCut = errors.New("power cut")

// world is a log in memory with the real rules, and a folder of OpenClaw's beside it.
type world struct {
	*testing.T
	journal      journal.Journal
	ours, theirs *config.Config
	notes        []string
	// commits counts down to a failure, unless it is negative.
	commits, largestBatch int
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, ours: configIn(t.TempDir()), theirs: configIn(t.TempDir()), commits: -1}
	log, err := eventlog.Open("log", eventlog.Options{FS: vfs.NewMem()})
	w.must(err)
	t.Cleanup(func() { w.must(log.Close()) })
	w.journal = journal.Journal{Log: log}
	return w
}

func configIn(dir string) *config.Config {
	cfg := &config.Config{Host: config.Host{StateDir: dir, Zone: time.UTC, UserZone: time.UTC}}
	cfg.Prepare()
	return cfg
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) same(got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		w.Fatalf("(-want +got)\n%s\nnotes: %q", diff, w.notes)
	}
}

func (w *world) path(name string) string { return filepath.Join(w.theirs.Host.StateDir, name) }

func (w *world) write(name string, lines ...string) {
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	w.must(os.WriteFile(w.path(name), []byte(strings.Join(lines, "\n")), 0o600))
}

func (w *world) sample(name string) {
	w.must(os.CopyFS(w.path(""), os.DirFS(filepath.Join("testdata", name))))
}

// mainSession writes a store with the main session alone.
func (w *world) mainSession(lines ...string) {
	w.write("agents/main/sessions/sessions.json", `{"agent:main:main": {"sessionId": "s", "updatedAt": 1798880000000}}`)
	w.write("agents/main/sessions/s.jsonl", lines...)
}

func (w *world) commit(inputs []event.Event) (events []event.Event, err error) {
	if w.commits--; w.commits == -1 {
		return nil, errPowerCut
	}
	w.largestBatch = max(w.largestBatch, len(inputs))
	rules, current, tx := gateway.NewRules(w.ours, ""), state.Open(statestore.New(w.journal.Log)), w.journal.Log.Begin()
	defer tx.Abort()
	for _, input := range inputs {
		seq := event.Seq(tx.Next())
		decided, err := rules.Decide(current, event.Event{Seq: seq, ID: event.NewID(now, seq, 0), Stream: input.Stream, Body: input.Body})
		if err != nil {
			return nil, err
		}
		for _, e := range decided {
			w.must(journal.Append(tx, e))
		}
		events = append(events, decided...)
	}
	w.must(statestore.Write(tx, current.Flush()))
	return events, tx.Commit().Wait()
}

func (w *world) options() Options {
	w.notes = nil
	return Options{Journal: w.journal, Config: w.ours, Now: now, Commit: w.commit, Progress: func(int64, int64) {}, Note: func(n Note) {
		w.notes = append(w.notes, strings.TrimPrefix(n.String(), w.path("")+"/"))
	}}
}

func (w *world) run() Tally {
	w.Helper()
	tally, err := Run(w.Context(), SourceOf(w.theirs), w.options())
	w.must(err)
	return tally
}

func (w *world) session(key string) *state.Session {
	session, err := statestore.Session(w.journal.Log, event.SessionStream(key))
	w.must(err)
	return session
}

func (w *world) messages(key string) []llm.Message {
	session := w.session(key)
	request, _, err := new(conversation.Cache).Request(w.journal, conversation.Call{
		Stream: session.Stream, Seq: w.journal.Synced(), Request: event.ModelRequested{From: session.HistoryFrom, Model: llm.Model{Images: true}},
	})
	w.must(err)
	return request.Messages
}

// shown is what a model would be shown of a session.
func (w *world) shown(key string) (lines []string) {
	for _, m := range w.messages(key) {
		line := string(m.Role) + ": " + m.Text
		for _, call := range m.ToolCalls {
			line += "(" + call.Name + " " + call.Arguments + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

func (w *world) events() (events []event.Event) {
	for e, err := range w.journal.Events(journal.Span{}) {
		w.must(err)
		events = append(events, e)
	}
	return events
}

func (w *world) ids(key string) (ids []string) {
	for _, e := range w.events() {
		if started, is := e.Body.(*event.SessionStarted); is && e.Stream == event.SessionStream(key) {
			ids = append(ids, started.ID)
		}
	}
	return ids
}

// files maps the names under a folder to their contents.
func (w *world) files(dir string) map[string]string {
	files := map[string]string{}
	w.must(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(filepath.Join(dir, name))
			files[name] = string(content)
		}
		return err
	}))
	return files
}

// under is a line with a parent, or at the root if that is "".
func under(parent, id, rest string) string {
	return fmt.Sprintf(`{"id":%q,"parentId":%s,%s}`, id, strings.Replace(fmt.Sprintf("%q", parent), `""`, "null", 1), rest)
}

// chain puts each line under the one before it, with the ids 1, 2 and so on.
func chain(rests ...string) (lines []string) {
	parent := ""
	for i, rest := range rests {
		id := fmt.Sprint(i + 1)
		lines, parent = append(lines, under(parent, id, rest)), id
	}
	return lines
}

func from(role, fields string) string {
	return `"type":"message","message":{"role":"` + role + `",` + fields + `}`
}

func user(text string) string { return from("user", fmt.Sprintf(`"content":%q`, text)) }

func assistant(text string) string {
	return from("assistant", fmt.Sprintf(`"content":[{"type":"text","text":%q}]`, text))
}

func calls(id string) string {
	return from("assistant", `"content":[{"type":"toolCall","id":"`+id+`","name":"read","arguments":{}}]`)
}

func result(id string) string { return from("toolResult", `"toolCallId":"`+id+`","content":"result"`) }

func compaction(summary, kept string) string {
	return fmt.Sprintf(`"type":"compaction","summary":%q,"firstKeptEntryId":%q`, summary, kept)
}
