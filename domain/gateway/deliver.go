package gateway

import (
	"strings"

	"github.com/openclaw-go/openclaw/domain/access"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/chunk"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/markup"
	"github.com/openclaw-go/openclaw/domain/platform"
	"github.com/openclaw-go/openclaw/domain/reply"
	"github.com/openclaw-go/openclaw/domain/routing"
	"github.com/openclaw-go/openclaw/domain/state"
)

// message is something to say, before it is cut to fit.
type message struct {
	purpose event.Purpose
	text    string // Markdown
	files   []chat.Attachment
	// replyTo and replyToCurrent come from the model's reply tag.
	replyTo        string
	replyToCurrent bool
	pauseMs        int64
}

// voice speaks for a session to where a turn came from. Nothing in a message can send it elsewhere.
type voice struct {
	*decision
	session *state.Session
	turn    event.Turn
}

func (d *decision) voice(session *state.Session, turn event.Turn) voice {
	return voice{d, session, turn}
}

func (r running) voice() voice { return r.decision.voice(r.session, r.Turn) }

func (v voice) account() *config.Account {
	return v.Config.Account(v.turn.Terms.To.Channel, v.turn.Terms.To.Account)
}

// denied names the send policy that blocks the turn's chat, or gives "".
func (v voice) denied() string {
	if v.turn.Terms.To.Channel == chat.Local {
		return ""
	}
	return access.SendDenied(v.Config.Session.SendPolicy, routing.Key(v.session.Key), v.turn.Terms)
}

// post gives a message to a waiting client, and reports whether it goes to a chat as well.
func (v voice) post(cause event.Seq, m message) (toChat bool) {
	if strings.TrimSpace(m.text) == "" && len(m.files) == 0 {
		return false
	}
	if v.turn.Terms.Local {
		v.emit(v.session.Stream, cause, &event.ReplyPosted{Purpose: m.purpose, Text: m.text, Files: m.files})
	}
	if key := v.denied(); key != "" {
		v.emit(v.session.Stream, cause, &event.ReplyWithheld{Rule: event.Rule{Name: event.SendDenied, Key: key}})
		return false
	}
	return v.turn.Terms.To.Channel != chat.Local
}

// say sends the gateway's own words.
func (v voice) say(cause event.Seq, text string) {
	if m := (message{purpose: event.ForNotice, text: text}); v.post(cause, m) {
		for i, chunk := range v.chunks(v.turn.Terms.To, m.purpose, markup.Parse(text), nil) {
			chunk.ReplyTo = v.quoted(m, i == 0)
			v.queueChunk(v.session.Stream, cause, chunk)
		}
	}
}

func (v voice) react(cause event.Seq, op event.Op, part event.Part) {
	if part.Ack != "" {
		v.queueChunk(v.session.Stream, cause, &event.ChunkQueued{
			To: v.turn.Terms.To, Op: op, Purpose: event.ForAck, Text: markup.Literal(part.Ack), ReplyTo: part.ID,
		})
	}
}

// quoted is the message that a chunk replies to: the one that a tag names, else the turn's newest if replyToMode says so.
func (v voice) quoted(m message, first bool) string {
	parts := v.turn.Parts
	if len(parts) == 0 || v.turn.Terms.Local {
		return ""
	}
	newest := parts[len(parts)-1].ID
	mode := platform.Of(v.turn.Terms.To.Channel).ReplyMode(v.account(), v.turn.Terms.Kind)
	switch {
	case m.purpose == event.ForReasoning || m.purpose == event.ForTool:
	case !first && mode != config.ReplyToAll:
	case m.replyTo != "":
		return m.replyTo
	case m.replyToCurrent, mode == config.ReplyToAll, mode == config.ReplyToFirst, mode == config.ReplyToBatched && len(parts) > 1:
		return newest
	}
	return ""
}

// deliver sends a message of the run. Its first chunk takes the place of the preview, so the chat keeps its order.
func (r running) deliver(cause event.Seq, m message) {
	v, opening := r.voice(), r.Said == 0
	if !v.post(cause, m) {
		return
	}
	for i, chunk := range r.chunks(r.Turn.Terms.To, m.purpose, r.format(m, opening), m.files) {
		chunk.ReplyTo = v.quoted(m, i == 0 && (opening || m.replyTo != "" || m.replyToCurrent))
		if i == 0 {
			chunk.PauseMs = m.pauseMs
		}
		if preview := r.Preview; preview.Chunk != 0 && chunk.File == nil && chunk.ReplyTo == preview.ReplyTo {
			chunk.Op, chunk.Bubble = event.Edit, preview.Chunk
		} else {
			r.removeDraft(cause, preview, event.ForAnswer)
		}
		r.queueChunk(r.session.Stream, cause, chunk)
	}
}

func (r running) format(m message, opening bool) markup.Text {
	text := markup.Parse(m.text)
	switch {
	case strings.TrimSpace(text.Plain) == "":
	case m.purpose == event.ForReasoning:
		return markup.Literal(text.Plain).Styled(markup.Quote)
	case m.purpose == event.ForAnswer && opening:
		prefix := reply.Prefix(r.Config, r.session.Agent, r.voice().account(), r.Request.Model, r.Request.Thinking)
		return reply.Prefixed(prefix, text)
	}
	return text
}

// draft shows or updates a bubble. It is passed over while the chat has something waiting, so it goes at the platform's pace.
func (r running) draft(cause event.Seq, m message) {
	v, to := r.voice(), r.Turn.Terms.To
	outbox, bubble := r.state.Outbox(event.ChatStream(to)), r.Preview
	if m.purpose == event.ForReasoning {
		bubble = r.ReasoningDraft
	}
	text := chunk.First(r.format(m, r.Said == 0), r.limits(to))
	if len(outbox.Chunks) > 0 || strings.TrimSpace(text.Plain) == "" {
		return
	}
	queued := &event.ChunkQueued{To: to, Op: event.Send, Purpose: m.purpose, Text: text, Draft: true, ReplyTo: v.quoted(m, r.Said == 0)}
	if outbox.DraftID(bubble.Chunk) != "" {
		queued.Op, queued.Bubble = event.Edit, bubble.Chunk
	}
	r.queueChunk(r.session.Stream, cause, queued)
}

func (r running) removeDrafts(cause event.Seq) {
	r.removeDraft(cause, r.Preview, event.ForAnswer)
	r.removeDraft(cause, r.ReasoningDraft, event.ForReasoning)
}

func (r running) removeDraft(cause event.Seq, bubble state.Bubble, purpose event.Purpose) {
	if bubble.Chunk != 0 {
		r.queueChunk(r.session.Stream, cause, &event.ChunkQueued{To: r.Turn.Terms.To, Op: event.Delete, Purpose: purpose, Bubble: bubble.Chunk})
	}
}

// notify sends the gateway's own words to a chat that has no session.
func (d *decision) notify(to chat.Address, cause event.Seq, text string) {
	for _, chunk := range d.chunks(to, event.ForNotice, markup.Parse(text), nil) {
		d.queueChunk(event.ChatStream(to), cause, chunk)
	}
}

func (r *Rules) limits(to chat.Address) chunk.Limits {
	return platform.Of(to.Channel).Limits(r.Config.Account(to.Channel, to.Account))
}

// chunks cuts a text to the chat's limits, and puts the files after it.
func (r *Rules) chunks(to chat.Address, purpose event.Purpose, text markup.Text, files []chat.Attachment) (chunks []*event.ChunkQueued) {
	for _, piece := range chunk.Split(text, r.limits(to)) {
		chunks = append(chunks, &event.ChunkQueued{To: to, Op: event.Send, Purpose: purpose, Text: piece})
	}
	for _, file := range files {
		chunks = append(chunks, &event.ChunkQueued{To: to, Op: event.Send, Purpose: purpose, File: &file})
	}
	return chunks
}
