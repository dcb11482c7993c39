package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/openclaw-go/openclaw/adapters/control"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/tools/world"
)

func unreached(done control.Erased) string { return strings.Join(done.Unreached, "\n") }

func TestErasingAnImportedSessionTakesItsOriginals(t *testing.T) {
	w := world.New(t)
	copySample(w, "state", w.Path(""))
	w.Start()
	indexes, err := filepath.Glob(w.Path("imported/*/agents/main/sessions/sessions.json"))
	w.Must(err)
	entries := func() (byKey map[string]json.RawMessage) {
		text, err := os.ReadFile(indexes[0])
		w.Must(err)
		w.Must(json.Unmarshal(text, &byKey))
		return byKey
	}
	want, originals := entries(), filesIn(w, "imported")
	w.Lacks(w.CLI("erase", "--session", mainSession, "--dry-run"), "imported/")
	w.Same(filesIn(w, "imported"), originals)

	w.Lacks(unreached(erase(w, "--session", mainSession)), "import", "restore")
	gone(w, "good morning", "rice, eggs, coffee")
	delete(want, mainSession)
	w.Same(entries(), want)

	w.Lacks(unreached(erase(w, "--before", "2100-01-01")), "import", "restore")
	for name, content := range filesIn(w, "imported") {
		w.Lacks(name+content, ".jsonl", "trajectory", "sessionId")
	}
}

func TestAPartialErasureNamesTheOriginalsThatHoldTheWords(t *testing.T) {
	t.Parallel()
	for _, layout := range []string{"state", "2026.9"} {
		t.Run(layout, func(t *testing.T) {
			w := world.New(t)
			copySample(w, layout, w.Path(""))
			w.Start()
			own := w.Say(ana, "#own")
			delivered(w, 1)
			w.Lacks(unreached(erase(w, "--event", named(own))), w.Home)

			places, left := unreached(erase(w, "--event", importedLine(w, "good morning"))), holders(w, "good morning")
			w.Same(len(left) > 0, true)
			for _, name := range left {
				w.Has(places, w.Path(name))
			}
			w.Lacks(places, "support/sessions")
		})
	}
}

func importedLine(w *world.World, words string) (number string) {
	for _, e := range w.Events() {
		if line, is := e.Body.(*event.LineImported); is && line.Opens && strings.Contains(line.Text, words) {
			number = fmt.Sprint(e.Seq)
		}
	}
	return number
}

func TestAPartialErasureTakesTheOriginalsThatItWouldNameIfAsked(t *testing.T) {
	w := world.New(t)
	copySample(w, "state", w.Path(""))
	w.Start()
	said, want := importedLine(w, "good morning"), filesIn(w, "imported")
	named := unreached(erase(w, "--event", said, "--dry-run"))
	maps.DeleteFunc(want, func(name, _ string) bool { return strings.Contains(named, w.Path(name)) })

	w.Lacks(unreached(erase(w, "--event", said, "--originals")), "imported/")
	w.Same(holders(w, "good morning"), []string(nil))
	w.Same(filesIn(w, "imported"), want)
	w.Has(w.CLI("export", "--format", "md"), "rice, eggs, coffee")
}

func TestErasingReachesOrNamesWhatARestoreSetAside(t *testing.T) {
	w := started(t, withGuest)
	w.Ask(budi, phrase)
	hers := w.Say(ana, "#hers")
	delivered(w, 2)
	w.Stop()
	w.CLI("backup", "restore", "--force", backUp(w))
	for text, choice := range map[string][]string{phrase: {"--session", budisSession}, "#hers": {"--event", named(hers)}} {
		places := unreached(erase(w, choice...))
		w.Has(places, "the log that a restore replaced")
		for _, name := range holders(w, text) {
			if folder, _, inLog := strings.Cut(name, "/log/"); inLog {
				name = folder + "/log"
			} else if text == phrase {
				w.Errorf("%s still holds a whole session's words", name)
			}
			w.Has(places, w.Path(name))
		}
	}
}

func TestASenderIsWrittenAsInAllowFrom(t *testing.T) {
	w := started(t)
	w.Ask(ana, phrase)
	delivered(w, 1)
	for _, written := range []string{"telegram:5001", "tg:5001", "telegram:tg:5001", " Telegram: 5001 "} {
		w.Same(erase(w, "--sender", written, "--dry-run").Messages, 1)
	}
}

func TestABackupBeforeTheImportHoldsTheConversations(t *testing.T) {
	t.Parallel()
	for _, layout := range []string{"state", "2026.9"} {
		for _, hasLog := range []bool{false, true} {
			t.Run(fmt.Sprint(layout, " log ", hasLog), func(t *testing.T) {
				w := world.New(t)
				if hasLog {
					w.Start()
					w.Stop()
				}
				copySample(w, layout, w.Path(""))
				originals := filesIn(w, "agents")
				archive := backUp(w, "--verify")
				for name, content := range originals {
					w.Same(w.Read(name), content)
				}

				moveHome(w)
				w.CLI("backup", "restore", archive)
				if hasLog {
					w.CLI("import")
				}
				w.Start()
				w.Ask(ana, "#again")
				w.Has(w.Request(1).Text(), "Planned the week.", "rice, eggs, coffee")
				w.Has(w.CLI("log", "search", "good morning"), "Noted: good morning")
				w.Lacks(w.CLI("backup", "create", "--dry-run", "--output", w.TempDir()), "agents/")
			})
		}
	}
}
