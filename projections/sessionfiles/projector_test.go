package sessionfiles

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"pgregory.net/rapid"

	"github.com/openclaw-go/openclaw/domain/event"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line overrides these
	_ = flag.Set("rapid.checks", "40")
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

func TestTheFilesDependOnTheLogAlone(t *testing.T) {
	keys := []string{mainKey, "agent:main:b", `agent:main:"quoted\,`, "agent:main:x:topic:7", "agent:main:x:topic:../up", "agent:other:main"}
	rapid.Check(t, func(r *rapid.T) {
		w := start(r, t.TempDir(), vfs.NewCrashableMem())
		defer w.close()
		for range rapid.IntRange(1, 16).Draw(r, "steps") {
			key := rapid.SampledFrom(keys).Draw(r, "key")
			switch rapid.SampledFrom([]string{"turn", "turn", "new", "flush", "step", "crash", "cut", "delete"}).Draw(r, "step") {
			case "turn":
				w.turn(key, "a <b> \u2028 \"c\"\n")
			case "new":
				w.say(key, "/new")
			case "flush":
				w.flush()
			case "step":
				w.must(w.p.step(context.Background(), false))
			case "crash":
				w.crash()
			case "cut":
				if files := slices.Sorted(maps.Keys(w.files())); files != nil {
					if path := rapid.SampledFrom(files).Draw(r, "file"); filepath.Base(path) != "sessions.json" {
						content := w.read(path)
						w.write(path, content[:rapid.IntRange(0, len(content)).Draw(r, "size")])
					}
				}
			case "delete":
				if files := slices.Sorted(maps.Keys(w.files())); files != nil {
					path := rapid.SampledFrom(files).Draw(r, "file")
					w.must(os.Remove(path))
					w.touch(filepath.Dir(path))
				}
			}
		}
		w.flush()
		for _, key := range keys {
			if s := w.session(key); s.ID != "" {
				w.same("the id of "+key, s.ID, w.entries(w.cfg.SessionStore(s.Agent))[key].SessionID)
			}
		}
		_, err := w.p.Check(context.Background(), w.walk)
		w.must(err)
		w.expectRebuildsTheSame()
	})
}

func TestOpenRefusesForeignFiles(t *testing.T) {
	for _, name := range []string{"main/sessions/sessions.json", "unlisted/sessions/sessions.json", "main/sessions/a.jsonl", "main/sessions/a.jsonl.reset.2027"} {
		for _, used := range []bool{false, true} {
			w := newWorld(t)
			if used {
				w.turn(mainKey, "hello")
			}
			w.input(event.Stream{}, 0, &event.GatewayStopped{})
			w.flush()
			path := filepath.Join(w.cfg.Host.StateDir, "agents", name)
			w.write(path, "{}")
			w.write(filepath.Join(filepath.Dir(path), "a.trajectory.jsonl"), "no transcript")
			before := w.files()

			_, err := Open(w.j, w.cfg)
			w.same("the error", error(&ForeignError{[]string{path}}), err)
			w.same("the files", before, w.files())
		}
	}
}

func TestACopyOfTheStateFolderIsOurs(t *testing.T) {
	w := newWorld(t)
	w.turn(mainKey, "one")
	w.say(mainKey, "/new")
	w.input(event.Stream{}, 0, &event.GatewayStopped{})
	w.flush()
	copied := t.TempDir()
	w.must(os.CopyFS(copied, os.DirFS(w.cfg.Host.StateDir)))
	w.must(os.Chtimes(strings.Replace(w.transcriptOf(mainKey), w.cfg.Host.StateDir, copied, 1), time.Time{}, w.now.Add(time.Hour).In(time.UTC)))

	w.cfg = configIn(copied, "")
	w.open()
	w.flush()
	w.same("the path", w.transcriptOf(mainKey), w.entries(w.store())[mainKey].SessionFile)
	w.expectNotNewerThanItsEntry(mainKey)
	w.expectRebuildsTheSame()
}

func TestACrashBeforeTheIndexIsReplaced(t *testing.T) {
	w := newWorld(t)
	w.turn(mainKey, "one")
	w.flush()
	old := w.read(w.store())
	w.turn("agent:main:b", "two")
	w.flush()
	w.must(os.Rename(w.store(), filepath.Join(filepath.Dir(w.store()), ".sessions.json.tmp")))
	w.write(w.store(), old)

	w.crash()
	w.flush()
	w.same("the entries", 2, len(w.entries(w.store())))
	w.expectRebuildsTheSame()
}

func TestACrashBeforeTheFirstIndex(t *testing.T) {
	w := newWorld(t)
	w.turn(mainKey, "one")
	w.must(w.p.extend(t.Context(), event.SessionStream(mainKey)))
	w.crash()
	w.flush()
	w.expectRebuildsTheSame()
}

func TestWhatOthersWroteIsSetAside(t *testing.T) {
	long := strings.Repeat("x", 2*bufferSize)
	for name, c := range map[string]struct {
		index bool
		edit  func(string) string
	}{
		"the index":      {true, func(string) string { return "{}" }},
		"an added line":  {false, func(s string) string { return s + "{}\n" }},
		"a longer line":  {false, func(s string) string { return s + long }},
		"a changed line": {false, func(s string) string { return strings.Replace(s, "Noted", "No", 1) }},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.turn(mainKey, long)
			w.flush()
			path := w.transcriptOf(mainKey)
			if c.index {
				path = w.store()
			}
			theirs := c.edit(w.read(path))
			w.write(path, theirs)
			w.turn(mainKey, "two")

			reported, err := w.p.FlushBy(t.Context(), time.Time{})
			w.must(err)
			w.same("files reported", 1, len(reported))
			aside := reported[0]
			w.same("what was kept", theirs, w.read(aside.KeptAs))
			w.input(event.Stream{}, 0, &event.GatewayStopped{})
			w.touch(filepath.Dir(path))
			w.open()
			w.must(os.Remove(aside.KeptAs))
			w.expectRebuildsTheSame()
		})
	}
}

func TestRebuildFindsAChangeOfTheSameSize(t *testing.T) {
	w := newWorld(t)
	w.turn(mainKey, "one")
	w.flush()
	path := w.transcriptOf(mainKey)
	ours := w.read(path)
	w.write(path, strings.Replace(ours, "one", "two", 1))
	stats, err := w.p.Rebuild(t.Context(), w.walk)
	w.must(err)
	w.same("sessions and files set aside", []int{1, 1}, []int{stats.Sessions, len(stats.SetAside)})
	w.same("the transcript", ours, w.read(path))
}

func TestTheStoreMoves(t *testing.T) {
	w := newWorld(t)
	usual, dir := w.cfg, w.cfg.Host.StateDir
	w.turn(mainKey, "one")
	w.turn("agent:other:main", "two")
	w.flush()

	taken := filepath.Join(t.TempDir(), "sessions.json")
	w.write(taken, "{}")
	w.same("the error", error(&ForeignError{[]string{taken}}), w.p.Reconfigure(configIn(dir, taken)))

	w.cfg = configIn(dir, filepath.Join(t.TempDir(), "all.json"))
	w.must(w.p.Reconfigure(w.cfg))
	w.say(mainKey, "/new")
	w.flush()
	w.same("agents that share a store", 2, len(w.entries(w.store())))
	w.same("lines of the idle session", 3, len(w.lines(w.entries(w.store())["agent:other:main"].SessionFile)))

	w.cfg = usual
	w.crash()
	w.flush()
	w.expectRebuildsTheSame()
}

func TestRun(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		w := start(t, dir, vfs.NewCrashableMem())
		defer w.close()
		w.now = event.Time(time.Now().UnixMilli())
		pass := func(d time.Duration) {
			<-time.After(d) // on the bubble's clock
			synctest.Wait()
		}
		reports := make(chan error, 10)
		go w.p.Run(t.Context(), func(err error) { reports <- err })
		synctest.Wait()

		w.turn(mainKey, "one")
		pass(time.Second)
		w.same("lines after a second", 3, len(w.lines(w.entries(w.store())[mainKey].SessionFile)))
		w.same("the lag", time.Duration(0), w.p.Lag())

		obstacle := filepath.Join(dir, "agents", "other")
		w.write(obstacle, "a file in place of the folder")
		w.turn("agent:other:main", "two")
		pass(3 * retryDelay)
		w.turn(mainKey, "three")
		pass(time.Second)
		w.same("lines beside a failing store", 5, len(w.lines(w.transcriptOf(mainKey))))
		w.same("reports", 1, len(reports))
		w.same("lagging", true, w.p.Lag() > retryDelay)

		w.must(os.Remove(obstacle))
		pass(retryDelay + time.Second)
		w.same("entries after the retry", 1, len(w.entries(w.cfg.SessionStore("other"))))
		w.same("the lag", time.Duration(0), w.p.Lag())
	})
}

func TestAnUntouchedStoreIsNotSwept(t *testing.T) {
	w := newWorld(t)
	w.turn(mainKey, "one")
	w.input(event.Stream{}, 0, &event.GatewayStopped{})
	w.flush()
	w.open()
	w.p.noticeChanges()
	_, pending := w.p.pause()
	w.same("work pending at a start", false, pending)
}

func TestAPowerCutTakesLinesThatACheckpointCounts(t *testing.T) {
	w := newWorld(t)
	w.turn(mainKey, "one")
	w.flush()
	path := w.transcriptOf(mainKey)
	whole := w.read(path)
	w.must(os.Truncate(path, 0))
	w.crash()
	w.flush()
	w.same("the transcript", whole, w.read(path))
}

func TestForeignErrorIsShort(t *testing.T) {
	var e ForeignError
	for i := range 100 {
		e.Files = append(e.Files, fmt.Sprint(i, ".jsonl"))
	}
	if text := e.Error(); !strings.Contains(text, `"4.jsonl"`) || !strings.Contains(text, "and 95 more") {
		t.Fatal(text)
	}
}

func TestADeadlineLeavesTheSweepToTheNextStart(t *testing.T) {
	w := newWorld(t)
	w.turn(mainKey, "hello")
	w.flush()
	path := w.transcriptOf(mainKey)
	whole := w.read(path)
	w.must(os.Remove(path))
	w.touch(filepath.Dir(path))
	_, err := w.p.FlushBy(t.Context(), time.Unix(1, 0))
	w.must(err)
	_, err = os.Stat(path)
	w.same("still missing", true, os.IsNotExist(err))

	w.open()
	w.flush()
	w.same("the transcript", whole, w.read(path))
}
