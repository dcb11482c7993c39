package sessionfiles

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/google/go-cmp/cmp"

	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/gateway"
	"github.com/openclaw-go/openclaw/domain/llm"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

const mainKey = "agent:main:main"

// failer is a test, a benchmark or one case of a property.
type failer interface {
	Helper()
	Fatalf(string, ...any)
}

// world is a log that the real rules fill, and the files beside it.
type world struct {
	t     failer
	disk  *vfs.MemFS // nil is the real one
	cfg   *config.Config
	rules *gateway.Rules
	state *state.State
	j     journal.Journal
	p     *Projector
	now   event.Time
	tx    *eventlog.Tx // set while a batch is open
}

func newWorld(t *testing.T) *world {
	w := start(t, t.TempDir(), vfs.NewCrashableMem())
	t.Cleanup(w.close)
	return w
}

func configIn(dir, store string) *config.Config {
	cfg := &config.Config{Host: config.Host{StateDir: dir}, Session: config.Session{Store: config.Path(store)}}
	cfg.Agents.Defaults.Model.Primary, cfg.Agents.Defaults.Workspace = "echo/echo", "/workspace"
	return cfg.Prepare()
}

func start(t failer, dir string, disk *vfs.MemFS) *world {
	w := &world{t: t, disk: disk, cfg: configIn(dir, ""), now: 1798879298000}
	w.rules = gateway.NewRules(w.cfg, "")
	w.openLog()
	w.open()
	w.input(event.Stream{}, 0, &event.GatewayStarted{})
	return w
}

func (w *world) must(err error) {
	if w.t.Helper(); err != nil {
		w.t.Fatalf("%v", err)
	}
}

func (w *world) same(what string, want, got any) {
	if w.t.Helper(); !cmp.Equal(want, got) {
		w.t.Fatalf("%s (-want +got):\n%s", what, cmp.Diff(want, got))
	}
}

func (w *world) openLog() {
	dir, options := "log", eventlog.Options{FS: w.disk}
	if w.disk == nil {
		dir, options = filepath.Join(w.cfg.Host.StateDir, "log"), eventlog.Options{}
	}
	log, err := eventlog.Open(dir, options)
	w.must(err)
	w.j, w.state = journal.Journal{Log: log}, state.Open(statestore.New(log))
}

func (w *world) open() {
	w.t.Helper()
	var err error
	w.p, err = Open(w.j, w.cfg)
	w.must(err)
}

func (w *world) close() { w.must(w.j.Log.Close()) }

// crash loses the checkpoints that were not synced, and keeps the files.
func (w *world) crash() {
	w.t.Helper()
	w.disk = w.disk.CrashClone(vfs.CrashCloneCfg{})
	w.close()
	w.openLog()
	w.open()
}

func (w *world) flush() {
	w.t.Helper()
	setAside, err := w.p.FlushBy(context.Background(), time.Time{})
	w.must(err)
	w.same("files set aside", 0, len(setAside))
}

func (w *world) batch(inputs func()) {
	if w.tx != nil {
		inputs()
		return
	}
	w.tx = w.j.Log.Begin()
	defer w.tx.Abort()
	inputs()
	w.must(statestore.Write(w.tx, w.state.Flush()))
	w.must(w.tx.Commit().Wait())
	w.tx = nil
}

func (w *world) input(stream event.Stream, cause event.Seq, body event.Body) {
	w.batch(func() {
		w.now++
		seq := event.Seq(w.tx.Next())
		events, err := w.rules.Decide(w.state, event.Event{Seq: seq, ID: event.NewID(w.now, seq, 7), Stream: stream, Cause: cause, Body: body})
		w.must(err)
		for _, e := range events {
			w.must(journal.Append(w.tx, e))
		}
	})
}

func (w *world) session(key string) *state.Session { return w.state.Session(event.SessionStream(key)) }

func (w *world) say(key, text string) {
	place := chat.Place{Address: chat.Address{Channel: chat.Local}, Peer: chat.Peer{Kind: chat.Direct, ID: "cli"}}
	w.input(event.Stream{}, 0, &event.MessageReceived{Message: chat.Message{Place: place, Text: text}, Local: &event.Local{Session: key}})
}

func (w *world) result(key string, body event.Body) {
	session := w.session(key)
	w.input(session.Stream, max(session.Run.Call, session.Run.Tool), body)
}

func (w *world) turn(key, text string) {
	w.say(key, text)
	w.result(key, &event.ModelAnswered{Model: "echo/echo", API: llm.Echo, Answer: llm.Answer{Text: "Noted: " + text, Stop: llm.Done}})
}

func (w *world) store() string { return w.cfg.SessionStore("main") }

func (w *world) transcriptOf(key string) string {
	session := w.session(key)
	return EntryOf(session, w.cfg.SessionStore(session.Agent)).SessionFile
}

func (w *world) read(path string) string {
	w.t.Helper()
	data, err := os.ReadFile(path)
	w.must(err)
	return string(data)
}

func (w *world) write(path, content string) {
	w.must(os.MkdirAll(filepath.Dir(path), folderMode))
	w.must(os.WriteFile(path, []byte(content), fileMode))
	w.touch(filepath.Dir(path))
}

// touch stands for the time that passes before a person changes a folder; a test is faster than the file system's clock.
func (w *world) touch(folder string) {
	w.now++
	w.must(os.Chtimes(folder, time.Time{}, w.now.In(time.UTC).AddDate(-1, 0, 0)))
}

func (w *world) entries(path string) (entries map[string]Entry) {
	w.t.Helper()
	w.must(json.Unmarshal([]byte(w.read(path)), &entries))
	return entries
}

// files reads every file in the state folder.
func (w *world) files() map[string]string {
	files := map[string]string{}
	w.must(filepath.WalkDir(w.cfg.Host.StateDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = w.read(path)
		}
		return err
	}))
	return files
}

// lines reads a transcript, header and all.
func (w *world) lines(path string) (lines []map[string]any) {
	for text := range strings.Lines(w.read(path)) {
		var line map[string]any
		w.must(json.Unmarshal([]byte(text), &line))
		lines = append(lines, line)
	}
	return lines
}

func (w *world) walk(each func(event.Event)) error {
	for e, err := range w.j.Ahead(journal.Span{}, nil) {
		if err != nil {
			return err
		}
		each(e)
	}
	return nil
}

// expectRebuildsTheSame compares the files with those made from nothing.
func (w *world) expectRebuildsTheSame() {
	w.t.Helper()
	before := w.files()
	w.must(os.RemoveAll(filepath.Join(w.cfg.Host.StateDir, "agents")))
	_, err := w.p.Rebuild(context.Background(), w.walk)
	w.must(err)
	w.same("the files after a rebuild", before, w.files())
}
