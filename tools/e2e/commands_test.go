package e2e

import (
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/openclaw-go/openclaw/adapters/control"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/tools/fakemodel"
	"github.com/openclaw-go/openclaw/tools/faketelegram"
	"github.com/openclaw-go/openclaw/tools/world"
)

func TestAnEmptyHomeAnswersWithTheStandIn(t *testing.T) {
	w := world.Empty(t)
	w.Has(w.CLI("sessions"), "No sessions")
	if _, err := os.Stat(w.Path("")); err == nil {
		t.Error("looking made a state folder")
	}
	alone := w.Run("agent", "-m", "hello there")
	w.Same([]any{alone.Code, alone.Stdout}, []any{0, "hello there\n"})
	w.Has(alone.Stderr, "stand-in", "ANTHROPIC_API_KEY")

	w.Start()
	w.Has(w.Stderr(), "stand-in")
	w.Same(w.CLI("agent", "-m", "hello again"), "hello again\n")
	w.Has(w.CLI("replay", "--session", mainSession), "hello there", "hello again")
	status, _ := w.Get("/readyz")
	w.Same(status, http.StatusOK)
}

func TestAgentJoinsTheOwnersSession(t *testing.T) {
	runningAndStopped(t, func(w *world.World, settle func()) {
		w.Ask(ana, "#chat")
		settle()
		result := world.JSON[control.AgentResult](w, "agent", "-m", "#terminal")
		w.Same([]string{result.Status, result.Result.Payloads[0].Text, result.Result.Meta.AgentMeta.SessionKey}, []string{"ok", "re #terminal", mainSession})
		w.Has(w.Request(2).Text(), "#chat")

		w.Same(w.CLI("agent", "-m", "#both", "--deliver"), "re #both\n")
		w.Same(world.Texts(w.Bot.Messages(ana)), []string{"re #chat", "re #both"})

		w.Model.Next(fakemodel.Fails(http.StatusBadRequest, "no such model"))
		failed := w.Run("agent", "-m", "#fails")
		w.Same(failed.Code, 1)
		w.Has(failed.Stderr, "no such model")
		w.Has(w.Refused("agent", "--agent", "nobody", "-m", "hello"), `no agent "nobody"`)
	})
}

func TestSessionsListsTheNewestFirst(t *testing.T) {
	runningAndStopped(t, func(w *world.World, settle func()) {
		w.Ask(ana, "one")
		w.Ask(group, "two")
		settle()
		var rows []string
		for _, s := range world.JSON[control.SessionList](w, "sessions").Sessions {
			rows = append(rows, fmt.Sprintln(s.Key, s.Kind, s.Model, s.OutputTokens))
		}
		w.Same(rows, []string{"agent:main:telegram:group:-1001 group one 10\n", "agent:main:main direct one 10\n"})
		w.Has(w.CLI("sessions", "--limit", "1"), "group:-1001", "1 of 2")
	})
}

func TestRouteForetellsWhereAMessageGoes(t *testing.T) {
	w := world.New(t, withGuest, world.Settings{
		"agents.list": []world.Settings{{"id": "main"}, {"id": "support"}},
		"bindings": []world.Settings{{"agentId": "support", "match": world.Settings{
			"channel": "telegram", "peer": world.Settings{"kind": "group", "id": "-1001"},
		}}},
	})
	type route struct{ AgentID, SessionKey, MatchedBy string }
	var foretold, taken []route
	for _, peer := range []string{"direct:5001", "direct:5002", "group:-1001:topic:42"} {
		foretold = append(foretold, world.JSON[route](w, "route", "--channel", "telegram", "--peer", peer))
	}
	w.Same(foretold, []route{
		{"main", mainSession, "default"},
		{"main", "agent:main:telegram:direct:5002", "default"},
		{"support", "agent:support:telegram:group:-1001:topic:42", "binding.peer.parent"},
	})

	w.Start()
	w.Say(ana, "one")
	w.Say(budi, "two")
	w.Bot.Say(faketelegram.Forum(group), ana, "three", faketelegram.InTopic(42))
	for _, routed := range world.Await[*event.MessageRouted](w, 3) {
		taken = append(taken, route{routed.Agent, routed.Session, routed.Tier})
	}
	w.Same(taken, foretold)
	w.Has(w.CLI("route", "--channel", "telegram", "--peer", "group:-1001"), "support", "bindings[0]")
}

func TestRebuildMakesTheSameFilesAndDoesNothingElse(t *testing.T) {
	runningAndStopped(t, func(w *world.World, settle func()) {
		w.Model.Next(fakemodel.Calls("write", `{"path":"note.txt","content":"once"}`))
		w.Ask(ana, "#one")
		w.Ask(group, "#two")
		w.Stop()
		before := filesIn(w, "agents")
		w.Same(len(before), 3)
		w.Write("workspace/note.txt", "changed since")
		w.Start()
		settle()

		w.Must(os.Rename(w.Path("agents"), w.Path("away"))) // at one stroke, since a running gateway writes back what it misses
		w.Has(w.CLI("rebuild"), "Rebuilt 2 sessions")
		w.Same(filesIn(w, "agents"), before)
		w.Same([]any{w.Read("workspace/note.txt"), len(w.Model.Requests()), len(w.Bot.Calls("sendMessage"))}, []any{"changed since", 3, 2})
		w.Same(w.CLI("agent", "-m", "#three"), "re #three\n")
		w.Has(w.Request(4).Text(), "#one")
	})
}

func TestMissingSessionFilesComeBackAtStart(t *testing.T) {
	w := started(t)
	w.Ask(ana, "#one")
	w.Stop()
	before := filesIn(w, "agents")
	w.Same(len(before), 2)
	w.Must(os.RemoveAll(w.Path("agents")))
	w.Start()
	w.Stop()
	w.Same(filesIn(w, "agents"), before)
}
