package model

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"github.com/openclaw-go/openclaw/domain/llm"
)

// Draft is an answer being written. A Decoder fills it in.
type Draft struct {
	ID       string
	Thoughts []*DraftThought
	Calls    []*DraftCall
	Usage    llm.Usage
	// Stop is set once the provider has said why it stopped.
	Stop llm.Stop
	// Declined is set if it stopped for the sake of a content policy.
	Declined bool

	onDelta func(llm.Delta)
	text    strings.Builder
	size    int
}

// DraftThought is a block of reasoning being written.
type DraftThought struct {
	Signature string
	Redacted  string
	text      strings.Builder
	// signed is the rest of a signature that comes in pieces.
	signed strings.Builder
}

// DraftCall is a tool call being written.
type DraftCall struct {
	ID        string
	Name      string
	arguments strings.Builder
}

// Whole reports whether the arguments so far are a JSON value.
func (c *DraftCall) Whole() bool { return json.Valid([]byte(c.arguments.String())) }

// Say adds to the text.
func (d *Draft) Say(text string) { d.extend(&d.text, text, llm.Delta{Text: text}) }

// Think adds to a thought.
func (d *Draft) Think(t *DraftThought, text string) {
	d.extend(&t.text, text, llm.Delta{Reasoning: text})
}

// Sign adds to a thought's signature.
func (d *Draft) Sign(t *DraftThought, text string) { d.extend(&t.signed, text, llm.Delta{}) }

// Argue adds to a call's arguments.
func (d *Draft) Argue(c *DraftCall, text string) { d.extend(&c.arguments, text, llm.Delta{}) }

// NewThought starts a thought.
func (d *Draft) NewThought(signature, redacted string) *DraftThought {
	t := &DraftThought{Signature: signature, Redacted: redacted}
	d.Thoughts = append(d.Thoughts, t)
	d.Progress(len(signature) + len(redacted))
	return t
}

// NewCall starts a tool call.
func (d *Draft) NewCall(id, name string) *DraftCall {
	c := &DraftCall{ID: id, Name: name}
	d.Calls = append(d.Calls, c)
	d.Progress(len(id) + len(name))
	return c
}

// Progress shows that the model is working, and counts the bytes kept for it.
func (d *Draft) Progress(kept int) {
	d.size += kept
	d.onDelta(llm.Delta{})
}

func (d *Draft) extend(to *strings.Builder, piece string, delta llm.Delta) {
	if piece == "" {
		return
	}
	if d.size += len(piece); d.excess() == nil {
		to.WriteString(piece)
		d.onDelta(delta)
	}
}

func (d *Draft) excess() error {
	switch {
	case d.size > maxAnswerBytes:
		return tooLarge("it is over the limit of %d MB", maxAnswerBytes>>20)
	case len(d.Calls)+len(d.Thoughts) > maxAnswerBlocks:
		return tooLarge("it has over %d tool calls and blocks of reasoning", maxAnswerBlocks)
	}
	return nil
}

// answer closes a draft whose stream has come to its end.
func (d *Draft) answer() (llm.Answer, error) {
	a := llm.Answer{ID: d.ID, Text: d.text.String(), Stop: llm.Done, Usage: d.Usage}
	for _, t := range d.Thoughts {
		a.Thoughts = append(a.Thoughts, llm.Thought{Text: t.text.String(), Signature: t.Signature + t.signed.String(), Redacted: t.Redacted})
	}
	switch {
	case d.Declined && a.Text == "":
		return a, &llm.Failure{Fault: llm.Invalid, Detail: "the provider's content policy stopped the answer"}
	case d.Declined:
		return a, nil
	case d.Stop == llm.Length:
		a.Stop = llm.Length // the last call may be cut, and the others may count on it
		return a, nil
	}
	for _, c := range d.Calls {
		call := llm.ToolCall{ID: c.ID, Name: c.Name, Arguments: c.arguments.String()}
		if d.Stop == "" && !c.Whole() {
			return a, &llm.Failure{Fault: llm.Unavailable, Detail: "the stream ended inside a tool call"}
		}
		if call.ID == "" || slices.ContainsFunc(a.ToolCalls, func(other llm.ToolCall) bool { return other.ID == call.ID }) {
			call.ID = "call_" + rand.Text()
		}
		if strings.TrimSpace(call.Arguments) == "" {
			call.Arguments = "{}"
		}
		a.ToolCalls, a.Stop = append(a.ToolCalls, call), llm.ToolUse
	}
	return a, nil
}
