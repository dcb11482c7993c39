package importer

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/openclaw-go/openclaw/adapters/configfile"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/gateway"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

func TestBothLayouts(t *testing.T) {
	for name, want := range map[string]Tally{
		"state":  {Sessions: 7, Archives: 1, Messages: 36, Senders: 1, Notes: 2},
		"2026.9": {Sessions: 7, Archives: 1, Messages: 37, Senders: 1, Keys: 2, Notes: 2},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.sample(name)
			before := w.files(w.path(""))

			dry := w.options()
			dry.DryRun = true
			counted, err := Run(t.Context(), SourceOf(w.theirs), dry)
			w.must(err)
			w.same([]int{len(w.events()), len(w.files(w.ours.Host.StateDir))}, []int{0, 0})
			counted.DryRun = false
			w.same(counted, want)
			w.same(w.run(), want)
			w.same(w.files(w.path("")), before)

			w.same(w.ids(mainKey), []string{"147f9c83-224d-4ce5-a85a-6c62874bfd5e", "1471e5fa-0f17-4db9-899c-7ba682a087cd"})
			shown := w.shown(mainKey)
			w.same(strings.HasPrefix(shown[0], summary+"## Decisions\nPlanned the week."), true)
			w.same(shown[1:], []string{
				"assistant: The file says: rice, eggs, coffee", "user: are you there", "assistant: Noted: are you there", "user: please read shopping.txt",
				`assistant: (read {"path":"shopping.txt"})`, "toolResult: rice, eggs, coffee\n", "assistant: The file says: rice, eggs, coffee",
			})
			main := w.session(mainKey)
			w.same(main.Settings, event.Settings{Reasoning: "on"})
			w.same(main.LastRoute, chat.Address{Channel: "telegram", Account: "default", Chat: "5001"})
			w.same([]int{main.Turns, main.ContextTokens, main.Compactions}, []int{3, 1400, 1})
			for _, topic := range []string{"1", "42"} {
				w.same(w.session("agent:support:telegram:group:-1001234567890:topic:"+topic).Origin, event.Origin{
					Address: chat.Address{Channel: "telegram", Account: "default", Chat: "-1001234567890", Thread: topic},
					Peer:    chat.Peer{Kind: chat.Group, ID: "-1001234567890:topic:" + topic}, Title: "Helpdesk",
				})
			}
			w.same(w.approved(), []event.SenderPaired{{Person: event.Person{Channel: "telegram", Account: "default", ID: "5001"}}})

			events := w.events()
			w.same(w.run(), Tally{Skipped: 7})
			w.same(w.events(), events)
		})
	}
}

func (w *world) approved() []event.SenderPaired {
	pairing, err := statestore.Get[state.Pairing](w.journal.Log, state.Key{Table: state.Pairings})
	w.must(err)
	return pairing.Approved
}

func TestSQLiteWithAnOpenLogAndArchives(t *testing.T) {
	w := newWorld(t)
	w.sample("2026.9")
	db, err := sql.Open("sqlite", w.path("agents/main/agent/openclaw-agent.sqlite"))
	w.must(err)
	defer db.Close()
	encoder, err := zstd.NewWriter(nil)
	w.must(err)
	const key = "agent:main:openai:80bbb99e-6f74-4a7b-8f97-54f3bba25a04"
	_, err = db.Exec(`INSERT INTO session_transcript_archives (session_id, generation, session_key, reason, encoding, archive_blob, archive_sha256, archive_name, created_at)
		VALUES ('earlier', 'g', ?, 'reset', 'zstd', ?, ?, 'name', 1)`, key, encoder.EncodeAll([]byte(chain(user("archived"))[0]), nil), strings.Repeat("0", 64))
	w.must(err)
	_, err = db.Exec(`INSERT INTO auth_profile_store VALUES ('primary', '{"profiles":{"p":{"type":"api_key","provider":"third","key":"k"}}}', 1)`)
	w.must(err)
	before := w.files(w.path(""))
	w.same(before["agents/main/agent/openclaw-agent.sqlite-wal"] != "", true)

	tally := w.run()
	w.same([]int{tally.Messages, tally.Keys}, []int{38, 3})
	w.same(w.files(w.path("")), before)
	w.same(w.ids(key), []string{"earlier", "905dca18-2ad3-4db5-a749-8eb933ea9364"})
	w.same(w.shown(key)[2], "user: "+strings.Repeat("A long line. ", 2000))
}

func longTranscript() []string {
	var lines []string
	for i := range 300 {
		lines = append(lines, user(fmt.Sprint("question ", i)), assistant("answer"))
	}
	return chain(append(lines, compaction("S", "101"), user("last"))...)
}

func TestCutShortAtEachCommit(t *testing.T) {
	whole := newWorld(t)
	prepare := func(w *world) {
		w.ours = whole.ours
		w.mainSession(longTranscript()...)
		w.write("credentials/telegram-allowFrom.json", `{"allowFrom":[5001]}`)
	}
	prepare(whole)
	whole.run()
	whole.same(whole.largestBatch, batchInputs)
	whole.same(whole.shown(mainKey)[:2], []string{summary + "S", "user: question 50"})
	for commits := range -1 - whole.commits {
		w := newWorld(t)
		prepare(w)
		w.commits = commits
		_, err := Run(t.Context(), SourceOf(w.theirs), w.options())
		w.same(errors.Is(err, errPowerCut), true)
		w.run()
		w.same(w.events(), whole.events())
	}
}

func TestSessionsShareACommitUnlessAMessageReachesOne(t *testing.T) {
	const others = 20
	for _, reached := range []bool{false, true} {
		w := newWorld(t)
		index := `{"main":{"sessionId":"s"}`
		for n := range others {
			index += fmt.Sprintf(`,"chat%d":{"sessionId":"s%d"}`, n, n)
		}
		w.write("agents/main/sessions/sessions.json", index+"}")
		options, commits := w.options(), 0
		options.Commit = func(inputs []event.Event) ([]event.Event, error) {
			if commits++; reached && slices.ContainsFunc(inputs, func(e event.Event) bool { return e.Stream == event.SessionStream(mainKey) }) {
				return nil, gateway.ErrOwnHistory
			}
			return w.commit(inputs)
		}
		tally, err := Run(t.Context(), SourceOf(w.theirs), options)
		w.must(err)
		if w.same(w.session("agent:main:chat7").ID, "s7"); reached {
			w.same(tally, Tally{Sessions: others, Skipped: 1, Notes: 1})
		} else {
			w.same([]int{tally.Sessions, commits}, []int{others + 1, 1})
		}
	}
}

func TestInPlaceCutShort(t *testing.T) {
	w := newWorld(t)
	w.ours = w.theirs
	w.mainSession(longTranscript()...)
	w.write("agents/main/sessions/s.trajectory.jsonl", "{}")
	originals := w.files(w.path(""))
	w.commits = 1
	_, err := TakeOver(t.Context(), []string{w.path("agents/main/sessions/sessions.json"), w.path("agents/main/sessions/s.jsonl")}, w.options())
	w.same(errors.Is(err, errPowerCut), true)
	kept := Unfinished(w.path(""))

	tally, err := TakeOver(t.Context(), nil, w.options())
	w.must(err)
	w.same(tally, Tally{Sessions: 1, Messages: 601, Originals: kept})
	w.same(w.files(kept), originals)
	w.same(Unfinished(w.path("")), "")
	w.same(w.files(w.path("agents")), map[string]string{})
}

func TestOwnStoreFolderKeepsOtherFiles(t *testing.T) {
	w := newWorld(t)
	w.ours.Session.Store = config.Path(w.path("chats/{agentId}.json"))
	w.write("chats/work.json", `{"main":{"sessionId":"s"}}`)
	w.write("chats/s.jsonl", chain(user("hi"))...)
	w.write("chats/notes.txt", "mine")
	_, err := TakeOver(t.Context(), []string{w.path("chats/work.json"), w.path("chats/s.jsonl")}, w.options())
	w.must(err)
	w.same(w.shown("agent:work:main"), []string{"user: hi"})
	w.same(w.files(w.path("chats")), map[string]string{"notes.txt": "mine"})
}

func TestLinksAreIgnored(t *testing.T) {
	w := newWorld(t)
	w.write("outside/sessions/sessions.json", `{"main":{"sessionId":"o"}}`)
	w.write("outside/secret.jsonl", chain(user("secret"))...)
	w.write("agents/main/sessions/sessions.json", `{"main":{"sessionId":"s","sessionFile":"../../../outside/secret.jsonl"}}`)
	w.write("agents/file/sessions/other", "")
	for link, target := range map[string]string{
		"agents/folder": "outside", "agents/file/sessions/sessions.json": "outside/sessions/sessions.json", "agents/main/sessions/s.jsonl": "outside/secret.jsonl",
	} {
		w.must(os.Symlink(w.path(target), w.path(link)))
	}
	w.same(w.run(), Tally{Sessions: 1, Notes: 3})
	w.same(w.shown(mainKey), []string(nil))
}

func TestDamagedIndex(t *testing.T) {
	w := newWorld(t)
	w.write("agents/main/sessions/lost.jsonl")
	w.write("agents/main/sessions/sessions.json", "\ufeff{\r",
		`  "a": {"sessionId": "shared", "thinkingLevel": "ultra", "modelOverride": "m", "providerOverride": "p"},`,
		`  "b": {"sessionId": "lost" "updatedAt": 1},`,
		`  "c": {"sessionId": "shared", "queueCap": "many"},`,
		`  "d": 7,`,
		`  "e": {"sessionId": "cut off`)
	w.same(w.run().Sessions, 2)
	const file = "agents/main/sessions/sessions.json"
	w.same(w.notes, []string{
		file + ":2: agent:main:a: thinkingLevel is none of off, minimal, low, medium, high, xhigh, adaptive, max, so the config decides",
		file + ":3: damaged JSON: the entry that begins here was left out",
		file + ":4: agent:main:c: queueCap has the wrong type, and was left out",
		file + ":5: agent:main:d was left out: its entry has no sessionId",
		file + ":6: damaged JSON: the entry that begins here was left out",
		"agents/main/sessions: transcripts that no session names were not imported: 1",
	})
	w.same(w.session("agent:main:a").Settings, event.Settings{Model: "p/m"})
	w.same(w.session("agent:main:a").ID, "shared")
	w.same(len(w.session("agent:main:c").ID), 32)
}

func TestSendersAndKeys(t *testing.T) {
	w := newWorld(t)
	w.write("credentials/telegram-work-2-allowFrom.json", `{"allowFrom":["tg:7", "*", 8]}`)
	w.write("agents/a/agent/auth-profiles.json", `{"profiles":{"x":{"type":"api_key","provider":"lab","key":"other agent's"}}}`)
	w.write("agents/main/agent/auth-profiles.json", `{"profiles":{"a":{"type":"token","provider":"lab","token":"token-secret"},
		"b":{"type":"api_key","provider":"Lab","key":"key-secret"},"c":{"type":"oauth","provider":"x","access":"oauth-secret"},
		"d":{"type":"api_key","provider":"anthropic","key":"anthropic-secret"},"e":{"type":"api_key","provider":"openai","key":"openai-secret"}}}`)
	w.same(w.run(), Tally{Senders: 2, Keys: 3, Notes: 6})
	w.same(strings.Contains(fmt.Sprint(w.notes), "secret"), false)

	seven, eight := event.Person{Channel: "telegram", Account: "work-2", ID: "7"}, event.Person{Channel: "telegram", Account: "work-2", ID: "8"}
	_, err := w.commit([]event.Event{{Stream: event.Stream{}, Body: &event.PairingRevoked{Person: seven}}})
	w.must(err)
	w.run()
	w.same(w.approved(), []event.SenderPaired{{Person: eight}})

	dir := w.ours.Host.StateDir
	info, err := os.Stat(filepath.Join(dir, "credentials", "model-keys.json"))
	w.must(err)
	w.same(info.Mode(), os.FileMode(0o600))
	paths := configfile.Paths{Home: dir, StateDir: dir, Config: filepath.Join(dir, "openclaw.json")}
	w.must(os.WriteFile(paths.Config, []byte(`{models: {providers: {lab: {baseUrl: "http://127.0.0.1:1"}}}}`), 0o600))
	loaded, err := configfile.Load(paths, []string{"OPENAI_API_KEY=from-the-environment"})
	w.must(err)
	for name, key := range map[string]string{"lab": "key-secret", "anthropic": "anthropic-secret", "openai": "from-the-environment"} {
		w.same(string(loaded.Config.Models.Providers[name].APIKey), key)
		w.same(strings.Contains(fmt.Sprint(loaded.Secrets), key), true)
	}
}
