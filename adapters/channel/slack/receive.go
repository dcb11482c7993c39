package slack

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/adapters/channel/webhook"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/directive"
)

// lookupTime is the share of Slack's three seconds for an acknowledgement that names may take.
const lookupTime = 1500 * time.Millisecond

// errUnplaced is an event that cannot be recorded yet, because a group direct message might pass for a channel.
var errUnplaced = errors.New("the kind of room is not known")

// receiver is an app that knows who it is, and where to deliver.
type receiver struct {
	*app
	inbox channel.Inbox
	self  identity
}

func (r *receiver) warn(what string, err error) {
	slog.Warn(what, "channel", "slack", "account", r.account.ID, "error", err)
}

// isNews leaves out our own messages, edits, deletions and notices.
func (r *receiver) isNews(e *event) bool {
	return (e.Type == "message" || e.Type == "app_mention") && e.TS != "" && e.Room != "" && e.User != r.self.User &&
		slices.Contains([]string{"", "file_share", "thread_broadcast", "me_message", "bot_message"}, e.Subtype)
}

// receiveEvent gives a mention's two events the same id and place, so the core sees the second as a duplicate.
func (r *receiver) receiveEvent(ctx context.Context, payload []byte) error {
	c := webhook.Decode[callback](payload) // other events have objects under the names of a message's strings
	if !r.isNews(&c.Event) {
		return nil
	}
	return r.deliver(ctx, c.Team, &c.Event, false)
}

// receiveCommand records a slash command as the message that Slack's client would not let one type.
func (r *receiver) receiveCommand(ctx context.Context, c slashCommand) error {
	if c.Command == "" {
		return nil
	}
	return r.deliver(ctx, c.Team, &event{TS: c.Trigger, Room: c.Room, User: c.User, Text: c.typed()}, true)
}

// typed keeps a command that has the name of one of ours. Any other, such as /openclaw, only carries its text.
func (c slashCommand) typed() string {
	name := c.Command
	if name == "/agentstatus" { // Slack has /status for itself
		name = "/status"
	}
	if _, ours := directive.ParseCommand(name, nil); ours {
		return name + " " + c.Text
	}
	return cmp.Or(strings.TrimSpace(c.Text), "/help")
}

func (r *receiver) deliver(ctx context.Context, team string, e *event, addressed bool) error {
	lookups, cancel := context.WithTimeout(ctx, lookupTime)
	defer cancel()
	place, err := r.place(lookups, e)
	if err != nil {
		r.warn("cannot tell what kind of room "+e.Room+" is", err)
		return errUnplaced
	}
	place.Team = cmp.Or(team, r.self.Team)
	m := r.translate(lookups, e, place)
	if m.Text == "" && len(m.Attachments) == 0 {
		return nil
	}
	m.Mentioned = m.Mentioned || addressed
	return r.inbox.Deliver(ctx, m)
}

func (r *receiver) place(ctx context.Context, e *event) (chat.Place, error) {
	place := chat.Place{Address: chat.Address{Channel: r.account.Channel, Account: r.account.ID}}
	if e.Thread != e.TS { // a thread's first message is in the room
		place.Address.Thread, place.KeyThread = e.Thread, e.Thread
	}
	if e.RoomType == "im" { // a slash command's room can be one that two people share
		r.directs.Put(e.author(), e.Room)
	}
	if e.RoomType == "im" || strings.HasPrefix(e.Room, "D") {
		place.Address.Chat, place.Peer = "user:"+e.author(), chat.Peer{Kind: chat.Direct, ID: e.author()}
		return place, nil
	}
	in, err := r.room(ctx, e.Room)
	if err != nil && e.RoomType == "" {
		return place, err
	}
	place.Address.Chat, place.Peer, place.Title = "channel:"+e.Room, chat.Peer{Kind: chat.Channel, ID: e.Room}, in.Name
	if in.GroupDirect || e.RoomType == "mpim" {
		place.Peer.Kind = chat.Group
	}
	return place, nil
}
