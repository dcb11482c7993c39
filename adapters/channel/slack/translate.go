package slack

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/adapters/channel/rest"
	"github.com/openclaw-go/openclaw/domain/chat"
)

const (
	// namesLookedUp bounds the calls that one message can cause.
	namesLookedUp = 20
	// starterBytes bounds the quote that goes with each message of a thread.
	starterBytes = 2000
)

var entities = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")

func (e *event) author() string { return cmp.Or(e.User, e.Bot) }

func (r *receiver) translate(ctx context.Context, e *event, place chat.Place) chat.Message {
	tag := "<@" + r.self.User
	out := chat.Message{
		ID: e.TS, Place: place, Sender: r.sender(ctx, e), Self: r.self.User,
		Mentioned: e.Type == "app_mention" || strings.Contains(e.Text, tag+">") || strings.Contains(e.Text, tag+"|"),
	}
	out.SentAt, _ = unixMilli(e.TS)
	if place.Address.Thread != "" {
		out.ReplyTo = r.starter(ctx, e)
	}
	out.Text = r.readable(ctx, channel.BareCommand(e.Text, tag+">"))
	for _, card := range e.Cards {
		switch text := cmp.Or(card.Text, card.Fallback); {
		case card.Shared && e.Text == "":
			out.Text, out.ForwardedFrom = r.readable(ctx, text), cmp.Or(card.Author, "unknown")
		case card.Shared:
			out.ReplyTo = &chat.Quote{Sender: chat.Sender{Name: card.Author}, Text: r.readable(ctx, text)}
		case e.Text == "": // beside a text, a card is only the preview of a link
			out.Text = strings.TrimSpace(out.Text + "\n" + r.readable(ctx, text))
		}
	}
	for _, f := range e.Files {
		attachment := chat.Attachment{Name: f.Name, MIME: f.MIME, Size: f.Size, Ref: f.ID}
		if f.Subtype == "slack_audio" { // any other kind follows from the bytes
			attachment.Kind = chat.Voice
		}
		out.Attachments = append(out.Attachments, attachment)
	}
	return out
}

func (r *receiver) sender(ctx context.Context, e *event) chat.Sender {
	if e.User == "" {
		return chat.Sender{ID: e.Bot, Name: e.BotName, Bot: true}
	}
	who := r.person(ctx, e.User)
	return chat.Sender{ID: e.User, Name: who.name(), Username: who.Username, Bot: who.Bot || e.Bot != ""}
}

// person is empty if Slack does not say in time. A refusal is kept like a name, so as not to ask at every message.
func (a *app) person(ctx context.Context, id string) person {
	who, _ := a.people.Get(id, func() (person, error) {
		var found struct{ User person }
		err := a.ask(ctx, "users.info", url.Values{"user": {id}}, &found)
		if rest.Lasting(err) {
			err = nil
		}
		return found.User, err
	})
	return who
}

func (a *app) room(ctx context.Context, id string) (room, error) {
	return a.rooms.Get(id, func() (room, error) {
		var found struct{ Channel room }
		err := a.ask(ctx, "conversations.info", url.Values{"channel": {id}}, &found)
		return found.Channel, err
	})
}

// starter is the message that a thread replies to, which its session has not seen.
func (r *receiver) starter(ctx context.Context, e *event) *chat.Quote {
	quote, err := r.starters.Get(e.Room+"/"+e.Thread, func() (chat.Quote, error) {
		var found struct{ Messages [1]event }
		if err := r.ask(ctx, "conversations.replies", url.Values{"channel": {e.Room}, "ts": {e.Thread}, "limit": {"1"}}, &found); err != nil {
			return chat.Quote{}, err
		}
		first := &found.Messages[0]
		text := r.readable(ctx, first.Text)
		if len(text) > starterBytes {
			text = strings.ToValidUTF8(text[:starterBytes], "") + "…"
		}
		return chat.Quote{ID: e.Thread, Sender: r.sender(ctx, first), Text: text}, nil
	})
	if err != nil {
		return &chat.Quote{ID: e.Thread, Sender: chat.Sender{ID: e.Starter}}
	}
	return &quote
}

// readable writes out what Slack puts in angle brackets, and undoes its three entities.
func (a *app) readable(ctx context.Context, text string) string {
	var out strings.Builder
	for tags := 0; ; tags++ {
		before, opened, _ := strings.Cut(text, "<")
		tag, after, closed := strings.Cut(opened, ">")
		if !closed {
			return out.String() + entities.Replace(text)
		}
		target, label, _ := strings.Cut(entities.Replace(tag), "|")
		// A room's name is not looked up: the app may be in a private one that the sender is not.
		if id, isPerson := strings.CutPrefix(target, "@"); isPerson && label == "" && tags < namesLookedUp {
			label = a.person(ctx, id).name()
		}
		out.WriteString(entities.Replace(before) + spell(target, label))
		text = after
	}
}

func spell(target, label string) string {
	switch {
	case strings.HasPrefix(target, "@"), strings.HasPrefix(target, "#"):
		return target[:1] + cmp.Or(label, target[1:])
	case strings.HasPrefix(target, "!") && strings.Contains(target, "^") && label != "": // a user group or a date
		return label
	case strings.HasPrefix(target, "!"):
		return "@" + target[1:]
	case label == "":
		return target
	}
	// Slack makes a link of what was typed as "example.com" or "ana@example.com".
	if _, address, _ := strings.Cut(target, ":"); label == target || label == strings.TrimPrefix(address, "//") {
		return label
	}
	return label + " (" + target + ")"
}
