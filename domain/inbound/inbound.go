// Package inbound turns the messages of one turn into the text that the model reads.
package inbound

import (
	"cmp"
	"strings"
	"time"

	"github.com/openclaw-go/openclaw/domain/chat"
)

// Debounces reports whether a message may wait for more from its sender. Only plain text does.
func Debounces(m chat.Message, isCommand bool) bool {
	return !isCommand && len(m.Attachments) == 0 && strings.TrimSpace(m.Text) != ""
}

// SenderLabel is a sender's name, then the number or id in parentheses. The name is as the sender chose it.
func SenderLabel(s chat.Sender) string {
	name := cmp.Or(strings.TrimSpace(s.Name), strings.TrimSpace(s.Username), strings.TrimSpace(s.Tag))
	id := cmp.Or(strings.TrimSpace(s.Phone), strings.TrimSpace(s.ID))
	if name == "" || id == "" || name == id {
		return cmp.Or(name, id)
	}
	return name + " (" + id + ")"
}

// Context is a message under the names that OpenClaw gives to its texts.
type Context struct {
	BodyForAgent  string `json:"BodyForAgent"` // the sender's words, less directives
	Body          string `json:"Body"`         // those with their label, history and quote
	CommandBody   string `json:"CommandBody"`  // as typed
	RawBody       string `json:"RawBody"`      // the older name of CommandBody
	ReplyToID     string `json:"ReplyToId,omitzero"`
	ReplyToBody   string `json:"ReplyToBody,omitzero"`
	ReplyToSender string `json:"ReplyToSender,omitzero"`
}

// Bodies gives a message's texts, with the group messages that were pending when it came.
func Bodies(m Current, history []chat.Message, zone *time.Location) Context {
	c := Context{
		BodyForAgent: m.Body,
		Body:         Render(Turn{History: history, Messages: []Current{m}, Zone: zone}),
		CommandBody:  m.Text,
		RawBody:      m.Text,
	}
	if quote := m.ReplyTo; quote != nil {
		c.ReplyToID, c.ReplyToBody, c.ReplyToSender = quote.ID, quote.Text, SenderLabel(quote.Sender)
	}
	return c
}
