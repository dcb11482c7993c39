package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/go-telegram/bot/models"

	"github.com/openclaw-go/openclaw/adapters/control"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/gateway"
	"github.com/openclaw-go/openclaw/domain/llm"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/erasure"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/statestore"
	"github.com/openclaw-go/openclaw/tools/fakemodel"
	"github.com/openclaw-go/openclaw/tools/faketelegram"
	"github.com/openclaw-go/openclaw/tools/world"
)

const (
	phrase       = "#quetzalcoatl"
	budisSession = "agent:main:telegram:direct:5002"
)

// holders lists the files under the state folder that hold a text, with the log's tables unpacked.
func holders(w *world.World, text string) (names []string) {
	w.Helper()
	for name, content := range filesIn(w, ".") {
		if strings.HasSuffix(name, ".sst") {
			content += unpacked(w, w.Path(name))
		}
		if strings.Contains(content, text) && name != "openclaw.json" {
			names = append(names, name)
		}
	}
	return names
}

// unpacked is every value in a table, the overwritten ones included.
func unpacked(w *world.World, path string) string {
	file, err := vfs.Default.Open(path)
	w.Must(err)
	readable, err := sstable.NewSimpleReadable(file)
	w.Must(err)
	table, err := sstable.NewReader(w.Context(), readable, sstable.ReaderOptions{})
	w.Must(err)
	defer table.Close()
	rows, err := table.NewIter(sstable.NoTransforms, nil, nil, sstable.AssertNoBlobHandles)
	w.Must(err)
	defer rows.Close()
	var values strings.Builder
	for row := rows.First(); row != nil; row = rows.Next() {
		value, _, err := row.Value(nil)
		w.Must(err)
		values.Write(value)
	}
	w.Must(rows.Error())
	return values.String()
}

func erase(w *world.World, choice ...string) control.Erased {
	w.Helper()
	return world.JSON[control.Erased](w, append([]string{"erase", "--yes"}, choice...)...)
}

func sound(w *world.World) {
	w.Helper()
	for _, check := range [][]string{{"log", "verify"}, {"replay", "--verify"}} {
		if result := w.Run(check...); result.Code != 0 {
			w.Fatalf("%q: %s%s", check, result.Stdout, result.Stderr)
		}
	}
}

func gone(w *world.World, texts ...string) {
	w.Helper()
	for _, text := range texts {
		w.Same(holders(w, text), []string{})
	}
	sound(w)
}

// delivered waits for the receipts of n chunks, so that nothing is in flight.
func delivered(w *world.World, n int) { world.Await[*event.ChunkSent](w, n) }

func named(m models.Message) string { return fmt.Sprintf("telegram:%d:%d", m.Chat.ID, m.ID) }

func TestAnErasedSessionIsNowhere(t *testing.T) {
	runningAndStopped(t, func(w *world.World, settle func()) {
		w.Ask(budi, phrase, w.Bot.WithPhoto([]byte(png+phrase)))
		w.Ask(budi, "/new")
		w.Ask(budi, "again "+phrase)
		w.Ask(ana, "#kept")
		delivered(w, 4)
		w.Stop()
		w.Start() // The words are now in a compressed table.
		settle()
		transcripts := slices.DeleteFunc(holders(w, phrase), func(name string) bool { return !strings.HasPrefix(name, "agents/") })
		w.Has(strings.Join(holders(w, phrase), " "), ".sst", ".reset.", "blobs")
		w.Write(transcripts[0]+".foreign.2026-01-01T00-00-00.000Z", phrase)
		w.Write("agents/main/sessions/sessions.json.foreign.2026-01-01T00-00-00.000Z", w.Read("agents/main/sessions/sessions.json"))

		w.Has(w.Refused("erase", "--session", budisSession), "--yes")
		would := erase(w, "--session", budisSession, "--dry-run")
		w.Has(w.CLI("log", "search", phrase), phrase)
		done := erase(w, "--session", budisSession)
		w.Same(done.Tally, would.Tally)
		w.Same([]int{done.Messages, done.Sessions}, []int{3, 1})
		gone(w, phrase, budisSession, "direct:5002")
		w.Same(world.Only[*event.LogErased](w.Events()), []*event.LogErased{{By: "session", Events: done.Events, Sessions: 1}})
		w.Lacks(w.CLI("export"), phrase)
		w.Has(w.CLI("export"), "#kept")

		w.Kill()
		w.Start()
		w.Same(w.Ask(budi, "#afresh"), "re #afresh")
		requests := w.Model.Requests()
		w.Lacks(requests[len(requests)-1].Text(), phrase)

		archive := backUp(w)
		w.Stop()
		w.Must(os.RemoveAll(w.Path("")))
		w.CLI("backup", "restore", archive)
		gone(w, phrase)
	}, withGuest)
}

func TestErasingTheOnlySessionEmptiesTheIndex(t *testing.T) {
	w := started(t)
	w.Ask(ana, phrase)
	delivered(w, 1)
	w.Stop()
	erase(w, "--session", "main")
	gone(w, phrase, mainSession)
	w.Start()
	w.Same(w.Ask(ana, "#next"), "re #next")
}

func TestErasingAMessageTakesAllThatCouldRepeatIt(t *testing.T) {
	w := started(t, previews)
	w.Ask(ana, "#before")
	w.Model.Next(fakemodel.Calls("read", `{"path":"`+phrase+`"}`), fakemodel.Says("about "+phrase))
	said := w.Say(ana, phrase, w.Bot.WithPhoto([]byte(png+phrase)))
	w.Expect(ana, "re #before", "about "+phrase)
	w.Bot.Repeat(said)
	w.Ask(ana, "/why")
	w.Ask(ana, "#quoting", faketelegram.ReplyingTo(said))
	w.Settle(ana)
	w.Eventually("the outbox to empty", func() bool { return len(outbox(w)) == 0 })

	done := erase(w, "--event", named(said))
	w.Same([]int{done.Messages, done.Sessions, done.LaterTurns}, []int{3, 0, 1})
	gone(w, phrase, "#quoting")
	w.Settle(ana)
	prompt := w.Request(len(w.Model.Requests())).Text()
	w.Lacks(prompt, phrase)
	w.Has(prompt, "re #before", "re #probe1")
	w.Stop()
	files := filesIn(w, "agents")
	w.Has(fmt.Sprint(files), "re #before")
	w.CLI("rebuild")
	w.Same(filesIn(w, "agents"), files)
}

func TestErasingAMessageTakesTheLaterSummaries(t *testing.T) {
	w := started(t)
	said := w.Say(ana, phrase)
	w.Messages(ana, 1)
	for range 2 {
		w.Model.Next(fakemodel.Says("noted"))
		w.Ask(ana, "more")
		w.Model.Next(fakemodel.Says("They spoke of " + phrase))
		w.Ask(ana, "/compact")
	}
	w.Same(len(world.Only[*event.SessionCompacted](w.Events())), 2)
	delivered(w, 5)
	erase(w, "--event", named(said))
	gone(w, phrase)
	w.Settle(ana)
	w.Lacks(w.Request(len(w.Model.Requests())).Text(), phrase)
}

func TestErasingASenderReachesGroupsAndPairing(t *testing.T) {
	const stranger = 5003
	w := started(t, withGuest, world.Settings{"channels.telegram.groups.*.requireMention": true})
	w.Ask(budi, phrase)
	w.Bot.Say(faketelegram.Group(group), budi, "overheard "+phrase)
	w.Same(w.Ask(group, "@"+world.BotName+" #asked"), "re "+phrase+" #asked")
	w.Ask(stranger, "#knock")
	w.Ask(ana, "#kept")
	delivered(w, 4)

	w.Same(erase(w, "--sender", "telegram:5002").Sessions, 1)
	gone(w, phrase, budisSession)
	w.Has(w.CLI("export"), "#asked", "#kept")

	w.Has(w.CLI("pairing", "list", "telegram"), "5003")
	erase(w, "--sender", "telegram:5003")
	w.Lacks(w.CLI("pairing", "list", "telegram"), "5003")
	gone(w, "#knock", "id is 5003")
}

func TestErasingABroadcastReachesEveryAgent(t *testing.T) {
	w := started(t, world.Settings{
		"agents.list": []world.Settings{{"id": "main"}, {"id": "second"}}, "broadcast.-1001": []string{"main", "second"},
	})
	w.Say(group, phrase)
	delivered(w, 2)
	erase(w, "--session", "agent:second:telegram:group:-1001")
	gone(w, phrase)
}

func TestErasingStopsOnlyTheWorkThatHoldsTheWords(t *testing.T) {
	w := started(t, withGuest)
	old := w.Say(ana, "#old")
	delivered(w, 1)
	release := w.HoldModel(world.Parrot)
	w.Say(ana, "#live")
	w.Request(2)
	w.HoldModel(world.Parrot)
	w.Say(budi, phrase)
	w.Request(3)

	erase(w, "--event", named(old))
	erase(w, "--sender", "telegram:5002")
	release()
	w.Expect(ana, "re #old", "re #live")
	delivered(w, 1)
	gone(w, phrase, "#old")
	w.Same(len(w.Bot.Messages(budi)), 0)
}

func TestErasingEmptiesTheOutboxOfTheWords(t *testing.T) {
	runningAndStopped(t, func(w *world.World, settle func()) {
		w.Bot.Next("sendMessage", faketelegram.Refuse(403, "Forbidden"), faketelegram.Refuse(403, "Forbidden"), faketelegram.SlowDown(anHour))
		w.Say(ana, "#kept")
		world.Await[*event.ChunkAbandoned](w, 1)
		givenUp := w.Say(ana, phrase)
		world.Await[*event.ChunkAbandoned](w, 2)
		waiting := w.Say(ana, "#waiting")
		world.Await[*event.ChunkDeferred](w, 1)
		settle()

		erase(w, "--event", named(givenUp))
		w.Same(len(outbox(w)), 2)
		erase(w, "--event", named(waiting))
		gone(w, phrase, "#waiting")
		w.Same(len(w.Bot.Calls("sendMessage")), 3)
	})
}

func TestAnErasureThatACrashCutShortIsFinishedAtTheNextStart(t *testing.T) {
	t.Parallel()
	for _, applied := range []bool{false, true} {
		t.Run(fmt.Sprint("applied=", applied), func(t *testing.T) {
			w := started(t, withGuest)
			w.Ask(budi, phrase)
			w.Ask(ana, "#kept")
			delivered(w, 2)
			w.Stop()

			log, err := eventlog.Open(w.Path("log"), eventlog.Options{})
			w.Must(err)
			j := journal.Journal{Log: log}
			search := erasure.NewSearch(j, erasure.Session(budisSession))
			w.Must(search.CatchUp(w.Context(), nil))
			plan, err := search.Plan()
			w.Must(err)
			w.Must(plan.Begin(log, event.Time(time.Now().UnixMilli())))
			if applied {
				w.Must(plan.Apply(t.Context(), j))
			}
			w.Must(log.Close())

			w.Start()
			w.Same(w.Ask(ana, "#next"), "re #next")
			backUp(w) // waits for the scrub
			delivered(w, 2)
			gone(w, phrase, budisSession)
			w.Has(w.CLI("export"), "#kept")
		})
	}
}

// past is a turn that was taken some days ago.
type past struct {
	days          int
	session, text string
}

// writePast has the real rules decide the turns at their times. One whose text ends in "?" is left unanswered.
func writePast(w *world.World, turns ...past) {
	log, err := eventlog.Open(w.Path("log"), eventlog.Options{})
	w.Must(err)
	defer func() { w.Must(log.Close()) }()
	w.Must(statestore.Refresh(w.Context(), log))
	cfg := (&config.Config{Session: config.Session{Reset: &config.Reset{Mode: config.ResetNone}}, Host: config.Host{StateDir: w.Path("")}}).Prepare()
	settings, err := json.Marshal(cfg)
	w.Must(err)
	hash, err := journal.Journal{Log: log}.Put(settings)
	w.Must(err)
	rules, current, tx := gateway.NewRules(cfg, hash), state.Open(statestore.New(log)), log.Begin()
	defer tx.Abort()
	decide := func(days int, cause event.Event, body event.Body) event.Event {
		seq, at := event.Seq(tx.Next()), event.Time(time.Now().AddDate(0, 0, -days).UnixMilli())
		events, err := rules.Decide(current, event.Event{Seq: seq, ID: event.NewID(at, seq, 1), Stream: cause.Stream, Cause: cause.Seq, Body: body})
		w.Must(err)
		for _, e := range events {
			w.Must(journal.Append(tx, e))
		}
		return events[len(events)-1]
	}
	decide(turns[0].days, event.Event{}, &event.GatewayStarted{Config: hash})
	for _, turn := range turns {
		message := chat.Message{Place: chat.Place{Address: chat.Address{Channel: chat.Local}}, Text: turn.text}
		asked := decide(turn.days, event.Event{}, &event.MessageReceived{Message: message, Local: &event.Local{Session: turn.session}})
		if !strings.HasSuffix(turn.text, "?") {
			decide(turn.days, asked, &event.ModelAnswered{Answer: llm.Answer{Text: "re " + turn.text, Stop: llm.Done}})
		}
	}
	decide(0, event.Event{}, &event.GatewayStopped{})
	w.Must(statestore.Write(tx, current.Flush()))
	w.Must(tx.Commit().Wait())
}

var history = []past{{40, "agent:main:bygone", phrase}, {35, mainSession, "#stale"}, {5, mainSession, "#recent"}}

func TestErasingByDate(t *testing.T) {
	w := world.New(t)
	writePast(w, history...)
	done := erase(w, "--before", time.Now().AddDate(0, 0, -30).Format(time.DateOnly))
	w.Same([]int{done.Messages, done.Sessions}, []int{2, 1})
	gone(w, phrase, "#stale", "bygone")
	w.Has(fmt.Sprint(slices.Collect(maps.Values(filesIn(w, "agents")))), "re #recent")
	w.Same(erase(w, "--before", "30d").Events, 0)
}

func TestRetentionErasesWhatIsOld(t *testing.T) {
	w := world.New(t, world.Settings{"log.retention.days": 30})
	writePast(w, history...)
	w.Start()
	w.AwaitStderr("log.retention erased", nil)
	gone(w, phrase, "#stale", "bygone")
	w.Has(w.CLI("export"), "re #recent")
}

func TestRetentionAbortsNoRun(t *testing.T) {
	w := world.New(t, world.Settings{"log.retention.days": 30})
	writePast(w, past{40, mainSession, "#unanswered?"})
	release := w.HoldModel(world.Parrot)
	w.Start()
	w.AwaitStderr("log.retention waits", nil)
	release()
	w.Same(endings(w, 1), []event.RuleName{event.ModelFinished})
}

func TestEraseRefusesWhatItCannotUnderstand(t *testing.T) {
	w := started(t)
	for complaint, args := range map[string][]string{
		"at least one": nil,
		"none of the":  {"--event", "1", "--before", "7d"},
		"no session":   {"--session", "nobody"},
		"CHANNEL:ID":   {"--sender", "5001"},
		"no channel":   {"--sender", "telegran:5001"},
		"one sender":   {"--sender", "telegram:*"},
		"no message":   {"--event", "1"},
		"no event":     {"--event", "999"},
		"takes a date": {"--before", "2026"},
		"exactly one":  {"--session", ""},
	} {
		w.Has(w.Refused(append([]string{"erase", "--yes"}, args...)...), complaint)
	}
}
