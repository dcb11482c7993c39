package discord

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/adapters/channel/rest"
	"github.com/openclaw-go/openclaw/adapters/channel/socket"
	"github.com/openclaw-go/openclaw/domain/chat"
)

// receiver is a bot for the length of one Receive.
type receiver struct {
	*bot
	inbox channel.Inbox
	self  user
}

// Receive follows the gateway. Discord takes no acknowledgement, so the position is stored with each message, and resumed from.
func (b *bot) Receive(ctx context.Context, inbox channel.Inbox) error {
	r := &receiver{bot: b, inbox: inbox}
	if err := b.get(ctx, "/users/@me", &r.self); err != nil {
		return err
	}
	if b.position.Bot != r.self.ID {
		b.position = positionIn(inbox.Cursor(), r.self.ID)
	}
	return socket.Keep(ctx, b.client, func() error { return r.follow(ctx) })
}

func (r *receiver) follow(ctx context.Context) error {
	l, err := r.connect(ctx)
	if err != nil {
		return err
	}
	defer l.close()
	for dispatch := range l.dispatches {
		if err := r.handle(ctx, dispatch); err != nil {
			return err
		}
		r.position.Seq = max(r.position.Seq, dispatch.Seq)
		l.handled.Store(r.position.Seq)
	}
	if err = r.explain(context.Cause(l.ctx)); errors.Is(err, errSessionOver) {
		r.position.endSession()
	}
	return err
}

// handle stores nothing for a dispatch that holds no message: to be sent it again after a restart does no harm.
func (r *receiver) handle(ctx context.Context, dispatch frame) error {
	if dispatch.Type == "READY" {
		if err := r.begin(ctx, dispatch); err != nil {
			return err
		}
	}
	if r.position.Behind {
		if err := r.catchUp(ctx); err != nil {
			return err
		}
	}
	switch dispatch.Type {
	case "READY", "RESUMED":
		r.inbox.Connected()
	case "MESSAGE_CREATE":
		if m := new(message); r.decode(dispatch, m) && r.isNews(m) {
			return r.receiveMessage(ctx, dispatch.Seq, m)
		}
	case "INTERACTION_CREATE":
		if i := new(interaction); r.decode(dispatch, i) && i.Type == commandInteraction {
			return r.receiveCommand(ctx, dispatch.Seq, i)
		}
	case "CHANNEL_UPDATE", "THREAD_CREATE", "THREAD_UPDATE":
		if changed := new(room); r.decode(dispatch, changed) {
			r.rooms.Put(changed.ID, *changed)
		}
	}
	return nil
}

// decode passes over what it cannot read, which would otherwise come again at every resumption.
func (r *receiver) decode(dispatch frame, into any) bool {
	err := json.Unmarshal(dispatch.Data, into)
	if err != nil {
		r.warn("skipping a "+dispatch.Type+" that cannot be read", err)
	}
	return err == nil
}

func (r *receiver) warn(what string, err error) {
	slog.Warn(what, "channel", "discord", "account", r.account.ID, "error", err)
}

func (r *receiver) begin(ctx context.Context, dispatch frame) error {
	var ready struct {
		Session string `json:"session_id"`
		URL     string `json:"resume_gateway_url"`
	}
	if err := json.Unmarshal(dispatch.Data, &ready); err != nil {
		return err
	}
	next := r.position.inSession(ready.Session, ready.URL)
	next.Seq = dispatch.Seq
	return r.advance(ctx, next)
}

// advance moves the position, but only once it is on disk with the messages.
func (r *receiver) advance(ctx context.Context, next position, messages ...chat.Message) error {
	err := r.inbox.DeliverThrough(ctx, next.cursor(), messages...)
	if err == nil {
		r.position = next
	}
	return err
}

// isNews leaves out our own messages, and Discord's notices.
func (r *receiver) isNews(m *message) bool {
	return m.Author.ID != r.self.ID && (m.Type == plainMessage || m.Type == replyMessage)
}

func (r *receiver) receiveMessage(ctx context.Context, seq int64, m *message) error {
	in, err := r.roomOf(ctx, m)
	if rest.Lasting(err) { // it might have been a thread of any channel, so no rule can be applied
		r.warn("skipping a message in a channel that is deleted or hidden", err)
		return nil
	} else if err != nil {
		return err
	}
	return r.deliver(ctx, seq, m, in)
}

// roomOf learns whether a room is a thread, and of which channel: a message does not say.
func (r *receiver) roomOf(ctx context.Context, m *message) (room, error) {
	if m.Guild == "" {
		return room{ID: m.Room, Type: directRoom}, nil
	}
	return r.rooms.Get(m.Room, func() (found room, err error) {
		err = r.get(ctx, "/channels/"+m.Room, &found)
		return found, err
	})
}

func (r *receiver) deliver(ctx context.Context, seq int64, m *message, in room) error {
	translated, err := r.translate(ctx, m, in)
	if err != nil || translated.Text == "" && len(translated.Attachments) == 0 {
		return err
	}
	if in.Type == directRoom {
		r.directs.Put(m.Author.ID, in.ID)
	}
	next := r.position.past(m.ID, in)
	next.Seq = max(next.Seq, seq)
	return r.advance(ctx, next, translated)
}
