package importer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/llm"
)

const lostResult = "The tool was cut off, and OpenClaw recorded no result."

// history turns a session's transcripts into inputs, such that every provider takes the conversation:
// each tool call has one result, straight after it.
type history struct {
	*run
	session *session
	out     *batch

	histories, messages int
	// last is the time of the last line, and latest that of the newest.
	last, latest event.Time
	standing     event.SessionImported
	// turns has the current history's, less those that a summary replaced.
	turns []turn
	// unanswered has the tool calls that still need a result.
	unanswered []event.ToolUse
}

// turn is where a turn begins: in its transcript, and among the session's inputs.
type turn struct{ line, input int }

// at makes a time fit for the rules: known, and not in the future.
func (h *history) at(known ...event.Time) event.Time {
	known = slices.DeleteFunc(known, func(t event.Time) bool { return t <= 0 })
	h.last = min(cmp.Or(cmp.Or(known...), h.last, max(h.session.UpdatedAt, 0), h.Now), h.Now)
	h.latest = max(h.latest, h.last)
	return h.last
}

func (h *history) begin(id string, began event.Time) error {
	if err := h.closeCalls(); err != nil {
		return err
	}
	h.histories++
	h.turns, h.standing = nil, event.SessionImported{StartedAt: h.at(began)}
	key := h.session.key
	return h.out.add(&event.ImportBegun{Key: string(key), Agent: key.Agent(), ID: h.claimID(id, h.out), Began: h.standing.StartedAt})
}

func (h *history) read(ctx context.Context, t transcript) error {
	o, err := h.outline(ctx, t)
	if err != nil {
		return err
	}
	// 2026.9 keeps the id over a reset. Here the last part has it, and those before it are numbered.
	parts, part := 1, 0
	cuts := map[int]bool{}
	for _, n := range o.branch {
		if cuts[n.keeps] = true; n.closes {
			parts++
		}
	}
	beginPart := func(began event.Time) error {
		if part++; part < parts {
			return h.begin(fmt.Sprintf("%s-%d", t.id, part), began)
		}
		return h.begin(t.id, began)
	}
	if err := beginPart(o.began); err != nil {
		return err
	}

	number, cut := 0, false
	return t.read(func(text []byte, _ error) error {
		if number++; len(o.branch) == 0 || o.branch[0].line != number {
			return ctx.Err()
		}
		n := o.branch[0]
		o.branch, cut = o.branch[1:], cut || cuts[number]
		var l line
		if json.Unmarshal(text, &l) != nil && (l.Type == "message" || l.Type == "compaction" || l.Type == "custom_message") {
			h.note(t.name, number, "a field has the wrong type, so the line may be incomplete")
		}
		at := cmp.Or(event.Time(l.Timestamp), event.Time(l.Message.Timestamp))
		m, unknown := l.said()
		switch {
		case n.closes:
			return beginPart(at)
		case l.Type == "compaction" || l.Type == "reset":
			return h.compact(l, n.keeps, at)
		case unknown != nil:
			h.note(t.name, number, "the line was left out: %v", unknown)
		case m.Role != "":
			opened, err := h.add(m, number, at, cut)
			cut = cut && !opened
			return err
		}
		return nil
	})
}

// add adds a message. With cut, a compaction keeps the history from here, so a turn opens at the first chance.
func (h *history) add(m message, number int, at event.Time, cut bool) (opened bool, err error) {
	l := &event.LineImported{Role: m.Role}
	if m.Role == llm.ToolResult {
		i := slices.IndexFunc(h.unanswered, func(use event.ToolUse) bool { return use.ID == m.ToolCallID })
		if i < 0 {
			return false, nil
		}
		l.Use, l.IsError = h.unanswered[i], m.IsError
		h.unanswered = slices.Delete(h.unanswered, i, i+1)
	}
	if m.Role == llm.Assistant {
		l.Model, l.API, l.Answer = m.Provider+"/"+m.Model, m.API, m.answer()
	} else if l.Images, err = h.images(m.Content); err != nil {
		return false, err
	} else {
		l.Text = m.Content.text()
	}

	if m.Role != llm.ToolResult {
		if l.Answer == nil && l.Text == "" && l.Images == nil {
			return false, nil
		}
		if err := h.closeCalls(); err != nil {
			return false, err
		}
		if l.Opens = m.Role == llm.User || cut || len(h.turns) == 0; l.Opens {
			h.turns = append(h.turns, turn{number, h.out.count})
		}
	}
	if l.Answer != nil {
		h.standing.ContextTokens = cmp.Or(max(l.Answer.Usage.Total(), 0), h.standing.ContextTokens)
		for i, call := range l.Answer.ToolCalls {
			h.unanswered = append(h.unanswered, event.ToolUse{Index: i, ID: call.ID, Name: call.Name})
		}
	}
	l.At = h.at(at)
	h.messages++
	return l.Opens, h.out.add(l)
}

func (h *history) closeCalls() error {
	for _, use := range h.unanswered {
		if err := h.out.add(&event.LineImported{At: h.last, Role: llm.ToolResult, Use: use, Text: lostResult, IsError: true}); err != nil {
			return err
		}
	}
	h.unanswered = nil
	return nil
}

func (h *history) compact(l line, keeps int, at event.Time) (err error) {
	if err := h.closeCalls(); err != nil {
		return err
	}
	h.turns = slices.DeleteFunc(h.turns, func(t turn) bool { return keeps == 0 || t.line < keeps })
	summary := &event.SessionCompacted{KeptTurns: len(h.turns), TokensBefore: int(min(max(l.TokensBefore, 0), 1<<30))}
	if len(h.turns) > 0 {
		if summary.KeptFrom, err = h.out.seqOf(h.turns[0].input); err != nil {
			return err
		}
	}
	h.standing.ContextTokens = 0
	h.standing.Compactions++
	return h.out.add(&event.LineImported{At: h.at(at), Text: l.Summary, Summary: summary})
}

// end takes the clocks as OpenClaw would: a missing start is the transcript's, and a missing interaction is the start.
func (h *history) end() error {
	if err := h.closeCalls(); err != nil {
		return err
	}
	s, standing := h.session, h.standing
	standing.StartedAt = h.at(s.SessionStartedAt, standing.StartedAt)
	standing.LastInteractionAt = h.at(s.LastInteractionAt, standing.StartedAt)
	standing.UpdatedAt = max(h.at(s.UpdatedAt), h.latest)
	standing.Turns, standing.Compactions = len(h.turns), max(standing.Compactions, s.CompactionCount)
	if s.TotalTokensFresh && s.TotalTokens > 0 {
		standing.ContextTokens = s.TotalTokens
	}
	ended := h.ending(s)
	ended.Standing = standing
	return h.out.add(ended)
}
