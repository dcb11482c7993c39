package inbound

import (
	"cmp"
	"strings"
	"testing"

	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/internal/vectors"
	"github.com/openclaw-go/openclaw/domain/state"
)

type senderVector struct{ Name, Username, Tag, E164, ID string }

func (s senderVector) sender() chat.Sender {
	return chat.Sender{ID: s.ID, Name: s.Name, Username: s.Username, Tag: s.Tag, Phone: s.E164}
}

type lineVector struct{ ID, Sender, Body string }

func linesIn(place chat.Place, lines []lineVector) (history []chat.Message) {
	for _, line := range lines {
		history = append(history, chat.Message{Place: place, Sender: chat.Sender{Name: line.Sender}, Text: line.Body})
	}
	return history
}

func (l *lineVector) quote() *chat.Quote {
	if l == nil || *l == (lineVector{}) {
		return nil
	}
	return &chat.Quote{ID: l.ID, Sender: chat.Sender{Name: l.Sender}, Text: l.Body}
}

func TestVectors(t *testing.T) { vectors.Run(t, vectors.PromptContext, checkVector) }

func checkVector(t *testing.T, v vectors.Case) {
	expect := func(got string) {
		if want := vectors.Decode[string](t, v.Want); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	switch v.Op {
	case "senderLabel":
		expect(SenderLabel(vectors.Decode[senderVector](t, v.Input).sender()))
	case "history":
		in := vectors.Decode[struct {
			Pending []string
			Limit   int
			Current string
		}](t, v.Input)
		expect(withHistory(overheard(in.Pending, in.Limit), in.Current))

	// The rest show OpenClaw's wording, so only their inputs are used.
	case "envelope":
		in := vectors.Decode[struct {
			From, Body string
			ChatType   chat.Kind
			Sender     senderVector
			Timestamp  int64
		}](t, v.Input)
		place := chat.Place{Peer: chat.Peer{Kind: in.ChatType}, Title: in.From}
		checkExample(t, nil, chat.Message{Place: place, Sender: in.Sender.sender(), Text: in.Body, SentAt: in.Timestamp})
	case "inboundBody":
		in := vectors.Decode[struct {
			Sender, Text string
			Group        *struct{ Name string }
			Timestamp    int64
			ReplyTo      *lineVector
			Pending      []lineVector
		}](t, v.Input)
		m := chat.Message{Place: dm, Sender: chat.Sender{ID: in.Sender}, Text: in.Text, SentAt: in.Timestamp, ReplyTo: in.ReplyTo.quote()}
		if in.Group != nil {
			m.Place = team
		}
		history := linesIn(m.Place, in.Pending)
		got, want := Bodies(Current{m, m.Text}, history, nil), vectors.Decode[Context](t, v.Want)
		want.Body, want.RawBody = checkExample(t, history, m), want.CommandBody
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	case "contextBlocks":
		in := vectors.Decode[struct {
			OriginatingChannel, MessageSid, SenderID, SenderName, GroupSubject string
			ReplyToID, ReplyToSender, ReplyToBody, ForwardedFrom               string
			ChatType                                                           chat.Kind
			InboundHistory                                                     []lineVector
		}](t, v.Input)
		place := chat.Place{Address: chat.Address{Channel: in.OriginatingChannel}, Peer: chat.Peer{Kind: in.ChatType}, Title: in.GroupSubject}
		checkExample(t, linesIn(place, in.InboundHistory), chat.Message{
			ID: in.MessageSid, Place: place, Sender: chat.Sender{ID: in.SenderID, Name: in.SenderName}, Text: "what now?",
			ReplyTo: (&lineVector{in.ReplyToID, in.ReplyToSender, in.ReplyToBody}).quote(), ForwardedFrom: in.ForwardedFrom,
		})
	case "queueDrain":
		t.Skip("draining a queue is the gateway's")
	default:
		t.Fatal("unknown op")
	}
}

// checkExample requires the structure to be sound, and every word to be there.
func checkExample(t *testing.T, history []chat.Message, m chat.Message) string {
	turn := Turn{History: history, Messages: []Current{{m, m.Text}}}
	checkStructure(t, turn)
	got := Render(turn)
	said := []string{m.Text, m.ForwardedFrom, cmp.Or(m.ReplyTo, &chat.Quote{}).Text}
	for _, earlier := range history {
		said = append(said, earlier.Text)
	}
	for word := range strings.FieldsSeq(strings.Join(said, " ")) {
		if !strings.Contains(got, word) {
			t.Errorf("%q is not in\n%s", word, got)
		}
	}
	return got
}

// noRows is the store of a state that has never been written.
type noRows struct{}

func (noRows) Load(state.Key, any) bool { return false }

func (noRows) IDs(state.Table) []event.Digest { return nil }

// overheard gives the lines that a session keeps of a group's, under a limit.
func overheard(lines []string, limit int) (kept []string) {
	s, stream := state.Open(noRows{}), event.SessionStream("agent:main:group")
	for i := range lines {
		s.Apply(event.Event{Stream: stream, Body: &event.MessageKept{Message: event.Seq(i), Limit: limit}})
	}
	for _, i := range s.Session(stream).OverheardIn(event.Digest{}) {
		kept = append(kept, lines[i])
	}
	return kept
}
