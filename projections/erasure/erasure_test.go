package erasure

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"pgregory.net/rapid"

	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/gateway"
	"github.com/openclaw-go/openclaw/domain/llm"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/audit"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

func TestEveryKindIsClassified(t *testing.T) {
	for _, kind := range event.Kinds() {
		if classOf(kind.New()) == 0 {
			t.Errorf("classOf does not say whether %s holds words", kind)
		}
	}
}

const day = 24 * time.Hour

// rig has the real rules write a real log, with the test in the place of the engine.
type rig struct {
	t rapid.TB
	journal.Journal
	ctx      context.Context
	rules    *gateway.Rules
	now      event.Time
	messages []event.Seq
}

func newRig(ctx context.Context, t rapid.TB) *rig {
	r := &rig{t: t, ctx: ctx, now: 1_800_000_000_000}
	var err error
	r.Log, err = eventlog.Open("log", eventlog.Options{FS: vfs.NewMem()})
	r.must(err)
	cfg := &config.Config{}
	r.must(json.Unmarshal([]byte(`{
		"agents": {"defaults": {"maxConcurrent": 2}},
		"session": {"reset": {"mode": "none"}},
		"channels": {"telegram": {"allowFrom": [1, 2], "groups": {"*": {"requireMention": true}}}}
	}`), cfg))
	settings, err := json.Marshal(cfg.Prepare())
	r.must(err)
	hash, err := r.Put(settings)
	r.must(cmp.Or(err, statestore.Refresh(r.ctx, r.Log)))
	r.rules = gateway.NewRules(cfg, hash)
	r.decide(event.Stream{}, 0, &event.GatewayStarted{Config: hash})
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) state() *state.State { return state.Open(statestore.New(r.Log)) }

func (r *rig) decide(stream event.Stream, cause event.Seq, body event.Body) {
	current := r.state()
	r.now++
	r.must(write(r.Log, func(tx *eventlog.Tx) error {
		seq := event.Seq(tx.Next())
		events, err := r.rules.Decide(current, event.Event{Seq: seq, ID: event.NewID(r.now, seq, 1), Stream: stream, Cause: cause, Body: body})
		for _, e := range events {
			err = cmp.Or(err, journal.Append(tx, e))
		}
		return cmp.Or(err, statestore.Write(tx, current.Flush()))
	}))
}

func wordOf(message event.Seq) string { return fmt.Sprintf("word%dword", message) }

func (r *rig) say(from string, inGroup, mentioned bool) event.Seq {
	seq, peer := r.Synced()+1, chat.Peer{Kind: chat.Direct, ID: from}
	if inGroup {
		peer = chat.Peer{Kind: chat.Group, ID: "-1"}
	}
	r.decide(event.Stream{}, 0, &event.MessageReceived{Message: chat.Message{
		ID: fmt.Sprint(seq), Sender: chat.Sender{ID: from}, Text: wordOf(seq), Mentioned: mentioned,
		Place: chat.Place{Address: chat.Address{Channel: "telegram", Account: "default", Chat: peer.ID}, Peer: peer},
	}})
	if r.Synced() >= seq {
		r.messages = append(r.messages, seq)
	}
	return seq
}

func (r *rig) owed() (effects []state.Effect) {
	current := r.state()
	for _, session := range current.BusySessions() {
		effects = append(effects, session.Owed(r.now)...)
	}
	for _, outbox := range current.OpenOutboxes() {
		effects = append(effects, outbox.Owed(r.now)...)
	}
	return effects
}

// perform gives an effect its usual result, or with odd another. A model repeats the words of its turn.
func (r *rig) perform(effect state.Effect, odd bool) {
	switch f := effect.(type) {
	case state.Timer:
		r.now = f.At
		r.decide(f.Stream, f.Cause, &event.TimerFired{})
	case state.CallModel:
		text := "re"
		for _, message := range f.Turn.Messages() {
			text += " " + wordOf(message)
		}
		if odd {
			r.decide(f.Stream, f.Call, &event.ModelWrote{Piece: event.Draft, Text: text})
		} else {
			r.decide(f.Stream, f.Call, &event.ModelAnswered{Answer: llm.Answer{Text: text, Stop: llm.Done}})
		}
	case state.SendChunk:
		if id := fmt.Sprint("sent", f.Attempt); odd {
			r.decide(f.Stream, f.Attempt, &event.ChunkFailed{ChunkRef: f.Sending.ChunkRef, Error: chat.SendError{Fault: chat.Rejected}})
		} else {
			r.decide(f.Stream, f.Attempt, &event.ChunkSent{ChunkRef: f.Sending.ChunkRef, MessageID: id, Fingerprint: event.DigestOf(id)})
		}
	}
}

func (r *rig) drain() {
	for owed := r.owed(); len(owed) > 0; owed = r.owed() {
		r.perform(owed[0], false)
	}
}

func (r *rig) erase(search *Search) Tally {
	for {
		r.must(search.Prepare(r.ctx, nil))
		streams, err := search.InFlight()
		if r.must(err); len(streams) == 0 {
			break
		}
		r.decide(event.Stream{}, 0, &event.ErasureBegun{Streams: streams})
	}
	plan, err := search.Plan()
	r.must(err)
	r.must(plan.Begin(r.Log, r.now))
	again, err := Unfinished(r.Log)
	r.must(cmp.Or(err, plan.Apply(r.ctx, r.Journal)))
	r.checkRows()
	r.must(again.Apply(r.ctx, r.Journal)) // as after a crash
	return plan.Tally
}

// checkRows compares the stored rows with those of a rebuild.
func (r *rig) checkRows() {
	rows := func() map[string]string {
		all := map[string]string{}
		for row, err := range r.Log.Rows(nil) {
			r.must(err)
			all[string(row.Key)] = string(row.Value)
		}
		return all
	}
	stored := rows()
	r.must(statestore.Rebuild(r.ctx, r.Log, nil))
	if rebuilt := rows(); !maps.Equal(stored, rebuilt) {
		r.t.Fatalf("the rows are\n%q\nand a fresh fold gives\n%q", stored, rebuilt)
	}
}

func (r *rig) text() string {
	var text strings.Builder
	for e, err := range r.Events(journal.Span{}) {
		r.must(cmp.Or(err, json.NewEncoder(&text).Encode(e.Body)))
	}
	return text.String()
}

func TestErasingAmidTrafficTakesTheWordsAndLeavesTheRowsAFreshFold(t *testing.T) {
	if os.Getenv("RAPID_CHECKS") == "" { // each case opens a store or two
		if err := flag.Set("rapid.checks", "25"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		r := newRig(t.Context(), t)
		defer r.Log.Close()
		people, senderOf := rapid.SampledFrom([]string{"1", "2", "3"}), map[event.Seq]string{}
		overlapping := rapid.Bool().Draw(t, "overlapping")
		for range rapid.IntRange(1, 40).Draw(t, "steps") {
			if owed := r.owed(); len(owed) > 0 && (!overlapping || rapid.IntRange(0, 3).Draw(t, "work") > 0) {
				r.perform(owed[rapid.IntRange(0, len(owed)-1).Draw(t, "effect")], rapid.Bool().Draw(t, "odd"))
				continue
			}
			from := people.Draw(t, "from")
			senderOf[r.say(from, rapid.Bool().Draw(t, "in group"), rapid.Bool().Draw(t, "mentioned"))] = from
		}
		target := rapid.SampledFrom(r.messages).Draw(t, "target")
		said, err := r.Event(target)
		r.must(err)
		choice, chosen := Events(target), func(message event.Seq) bool { return message == target }
		switch rapid.SampledFrom([]string{"event", "sender", "before"}).Draw(t, "by") {
		case "sender":
			choice, chosen = Sender("telegram", senderOf[target]), func(message event.Seq) bool { return senderOf[message] == senderOf[target] }
		case "before":
			choice, chosen = Before(said.At()+1), func(message event.Seq) bool { return message <= target }
		}

		r.erase(NewSearch(r.Journal, choice))
		r.checkRows()
		r.drain()
		text := r.text()
		for _, message := range r.messages {
			if strings.Contains(text, wordOf(message)) == chosen(message) {
				t.Fatalf("message %d is chosen: %v, and the log is:\n%s", message, chosen(message), text)
			}
		}
		_, err = audit.Verify(r.ctx, r.Journal, audit.Redo{}, r.rules.Config.Host, func(d audit.Difference) error {
			text, _ := json.Marshal(d)
			return fmt.Errorf("a replay differs: %s", text)
		})
		r.must(err)
	})
}

func TestTrafficAfterThePreparationLeavesTheRowsAFreshFold(t *testing.T) {
	for name, c := range map[string]struct {
		sender   string
		sessions int
	}{"in another session": {"2", 1}, "in a session that was to go": {"1", 0}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t.Context(), t)
			defer r.Log.Close()
			r.say("1", false, false)
			r.drain()
			search := NewSearch(r.Journal, Before(r.now+1))
			r.must(search.Prepare(r.ctx, nil))
			r.say(c.sender, c.sender == "2", true)
			r.drain()
			if tally := r.erase(search); tally.Sessions != c.sessions {
				t.Errorf("it took %+v", tally)
			}
		})
	}
}

func TestRetentionGoesOnFromItsLastPass(t *testing.T) {
	r := newRig(t.Context(), t)
	defer r.Log.Close()
	var said []event.Seq
	for range 3 {
		said = append(said, r.say("1", false, false))
		r.drain()
		r.now = r.now.Add(day)
	}
	for pass, from := range []event.Seq{0, said[1] - 1, said[2] - 1} {
		search, err := Expired(r.Journal, 3*day-time.Hour, r.now)
		r.must(err)
		if search.through != from {
			t.Fatalf("pass %d starts after event %d, not %d", pass, search.through, from)
		}
		tally := r.erase(search)
		r.must(search.Retained())
		left := slices.DeleteFunc(slices.Clone(said), func(m event.Seq) bool { return !strings.Contains(r.text(), wordOf(m)) })
		if !slices.Equal(left, said[pass+1:]) || (tally.Sessions == 1) != (len(left) == 0) {
			t.Fatalf("pass %d took %+v and left %v", pass, tally, left)
		}
		if early, err := Expired(r.Journal, day, r.now.Add(time.Hour)); early != nil || err != nil {
			t.Fatalf("a pass is due within a day of the last (%v)", err)
		}
		r.now = r.now.Add(day)
	}
}

func TestImportedTurnsGoWholeAndByTheirOwnTime(t *testing.T) {
	const key = "agent:main:main"
	for _, c := range []struct {
		name   string
		choose func(lines []event.Seq) Choice
		left   []string
	}{
		{"event", func(lines []event.Seq) Choice { return Events(lines[2]) }, []string{"first", "reply", "third"}},
		{"before", func([]event.Seq) Choice { return Before(15) }, []string{"second", "third"}},
		{"session", func([]event.Seq) Choice { return Session(key) }, nil},
	} {
		r, stream := newRig(t.Context(), t), event.SessionStream(key)
		r.decide(stream, 0, &event.ImportBegun{Key: key, Agent: "main", ID: "one"})
		var lines []event.Seq
		for _, line := range []*event.LineImported{
			{At: 10, Opens: true, Role: llm.User, Text: "first"},
			{At: 20, Role: llm.Assistant, Answer: &llm.Answer{Text: "reply"}},
			{At: 30, Opens: true, Role: llm.User, Text: "second"},
			{At: 40, Opens: true, Role: llm.User, Text: "third"},
			{At: 50, Text: "gist", Summary: &event.SessionCompacted{}},
		} {
			lines = append(lines, r.Synced()+1)
			r.decide(stream, 0, line)
		}
		r.decide(stream, 0, &event.ImportEnded{Fields: `{"label":"extra"}`})

		r.erase(NewSearch(r.Journal, c.choose(lines)))
		r.checkRows()
		text := r.text()
		left := slices.DeleteFunc([]string{"first", "reply", "second", "third", "gist", "extra"}, func(word string) bool { return !strings.Contains(text, word) })
		if r.must(r.Log.Close()); !slices.Equal(left, c.left) {
			t.Errorf("%s left %q, not %q", c.name, left, c.left)
		}
	}
}

// BenchmarkErase times the search, and apart from it the part that messages wait for.
func BenchmarkErase(b *testing.B) {
	var search, apply time.Duration
	var events event.Seq
	for b.Loop() {
		r := newRig(b.Context(), b)
		for range 2000 {
			r.say("1", false, false)
			r.drain()
		}
		s, began := NewSearch(r.Journal, Before(r.now+1)), time.Now()
		r.must(s.Prepare(r.ctx, nil))
		search, began = search+time.Since(began), time.Now()
		plan, err := s.Plan()
		r.must(err)
		r.must(plan.Apply(r.ctx, r.Journal))
		apply, events = apply+time.Since(began), events+r.Synced()
		r.must(r.Log.Close())
	}
	b.ReportMetric(float64(events)/search.Seconds(), "searched/s")
	b.ReportMetric(float64(events)/apply.Seconds(), "erased/s")
}
