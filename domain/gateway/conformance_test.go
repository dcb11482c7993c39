package gateway_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/internal/vectors"
	"github.com/openclaw-go/openclaw/domain/state"
)

func eachCase[Input, Want any](t *testing.T, file []byte, op string, run func(*testing.T, Input, Want)) {
	vectors.Run(t, file, func(t *testing.T, v vectors.Case) {
		run(t, vectors.Decode[Input](t, v.Input), vectors.Decode[Want](t, v.Want))
	}, op)
}

func TestDuplicateVectors(t *testing.T) {
	type delivery struct{ Channel, AccountID, To, SessionKey, MessageID, ThreadID string }
	type input struct {
		First, Second delivery
		AfterMs       int64
	}
	eachCase(t, vectors.SessionKeys, "duplicate", func(t *testing.T, in input, want bool) {
		if time.Duration(in.AfterMs)*time.Millisecond >= 20*time.Minute {
			t.Skip("our dedupe outlasts 20 minutes")
		}
		w := newWorld(t)
		for _, d := range []delivery{in.First, in.Second} {
			at := chat.Address{Channel: d.Channel, Account: d.AccountID, Chat: d.To, Thread: d.ThreadID}
			m := chat.Message{ID: d.MessageID, Place: chat.Place{Address: at}, Text: "hello"}
			w.input(event.Stream{}, 0, &event.MessageReceived{Message: m, Local: &event.Local{Session: d.SessionKey}})
			w.advance(w.now + event.Time(in.AfterMs))
		}
		if got := slices.ContainsFunc(w.log, func(e event.Event) bool { return e.Body.Kind() == "message.duplicate" }); got != want {
			t.Errorf("duplicate = %t, want %t", got, want)
		}
		w.finish()
	})
}

// The wording of these vectors does not bind us. What is accepted does, and so do our own invariants:
// each accepted message is in one turn, for its own chat and in order, or the drop rule accounts for it.
func TestQueueDrainVectors(t *testing.T) {
	type input struct {
		Mode, Drop string
		Cap        int
		Messages   []struct{ Text, ID, SenderID, SenderName, To, ThreadID, Channel string }
	}
	eachCase(t, vectors.PromptContext, "queueDrain", func(t *testing.T, in input, want struct{ Accepted []bool }) {
		w := newWorld(t)
		w.do(fmt.Sprintf(`config messages.queue {"mode":%q,"cap":%d,"drop":%q}; session.dmScope main;
			channels.telegram.allowFrom ["*"]; channels.discord.allowFrom ["*"]`, in.Mode, in.Cap, in.Drop))
		w.do("local busy")
		var accepted []event.Seq
		for i, m := range in.Messages {
			at, seq := chat.Address{Channel: cmp.Or(m.Channel, "telegram"), Account: "default", Chat: cmp.Or(m.To, "100"), Thread: m.ThreadID}, event.Seq(len(w.log)+1)
			w.input(event.Stream{}, 0, &event.MessageReceived{Message: chat.Message{
				ID: m.ID, Text: m.Text, Sender: chat.Sender{ID: cmp.Or(m.SenderID, "1"), Name: m.SenderName},
				Place: chat.Place{Address: at, Peer: chat.Peer{Kind: chat.Direct, ID: at.Chat}},
			}})
			got := w.state.Session(event.SessionStream("agent:main:main")).Holds(seq)
			if got != want.Accepted[i] {
				t.Errorf("message %d: accepted = %t", i, got)
			}
			if got {
				accepted = append(accepted, seq)
			}
		}

		var answered []event.Seq
		summarised := 0
		w.do("answer done")
		for w.do("advance 1s"); len(owed[state.CallModel](w)) > 0; w.do("answer done") {
			call := owed[state.CallModel](w)[0]
			request, _ := w.request(call)
			summarised += call.Turn.DroppedCount
			if in.Mode == "followup" && len(call.Turn.Parts) > 1 || !slices.IsSorted(call.Turn.Messages()) {
				t.Errorf("a turn joins %v", call.Turn.Messages())
			}
			for _, seq := range call.Turn.Messages() {
				m := w.log[seq-1].Body.(*event.MessageReceived).Message
				if text := request.Messages[len(request.Messages)-1].Text; m.Place.Address != call.Turn.Terms.To || !strings.Contains(text, strings.TrimSpace(m.Text)) {
					t.Errorf("%q from %v is answered to %v as %q", m.Text, m.Place.Address, call.Turn.Terms.To, text)
				}
				answered = append(answered, seq)
			}
		}
		dropped := max(len(accepted)-in.Cap, 0)
		if slices.Sort(answered); !slices.Equal(answered, accepted[dropped:]) {
			t.Errorf("answered %v, want %v", answered, accepted[dropped:])
		}
		if in.Drop != "summarize" {
			dropped = 0
		}
		if summarised != dropped {
			t.Errorf("%d messages were summarised, want %d", summarised, dropped)
		}
		w.finish()
	})
}
