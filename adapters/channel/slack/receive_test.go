package slack

import (
	"errors"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/markup"
	"github.com/openclaw-go/openclaw/tools/channeltest"
	fake "github.com/openclaw-go/openclaw/tools/fakeslack"
	"github.com/openclaw-go/openclaw/tools/mishap"
)

const mention = "<@" + fake.BotID + ">"

func TestBothEventsOfAMentionAreTheSameMessage(t *testing.T) {
	inWorld(t, func(w *world) {
		first := w.say(fake.General, "", "the &lt;plan&gt;")
		ts := w.say(fake.General, first, mention+" well?")
		ana := chat.Sender{ID: fake.Ana, Name: "Ana", Username: "ana"}
		want := chat.Message{
			ID: ts, Sender: ana, Self: fake.BotID, SentAt: time.Now().UnixMilli(), Text: "@Claw well?", Mentioned: true,
			ReplyTo: &chat.Quote{ID: first, Sender: ana, Text: "the <plan>"},
			Place: chat.Place{
				Address: chat.Address{Channel: "slack", Account: "default", Chat: "channel:" + fake.General, Thread: first},
				Peer:    chat.Peer{Kind: chat.Channel, ID: fake.General}, KeyThread: first, Team: fake.Team, Title: "general",
			},
		}
		w.Same(w.Messages[1:], []chat.Message{want, want})
		w.Same([]int{w.api.Calls("users.info"), w.api.Calls("conversations.info"), w.api.Calls("conversations.replies")}, []int{2, 1, 1})
	})
}

func TestADirectMessageNamesTheRoomForItsReply(t *testing.T) {
	inWorld(t, func(w *world) {
		w.say(fake.Direct, "", "hello")
		w.api.Command("D0000BUD", "/openclaw", "/status")
		_, err := w.Send(w.Context(), channel.Outgoing{To: w.Last().Place.Address, Text: markup.Literal("hi")})
		w.Must(err)
		w.Same([]int{len(w.api.Sent(fake.Direct, "")), w.api.Calls("conversations.open")}, []int{1, 0})
	})
}

func TestGroupDirectMessageNeverPassesForAChannel(t *testing.T) {
	inWorld(t, func(w *world) {
		w.api.Next("conversations.info", fake.SlowDown(1), fake.SlowDown(1))
		w.say(fake.GroupDirect, "", mention)
		w.Same([]any{len(w.Messages), w.Last().Place.Peer.Kind, w.api.Unacknowledged()}, []any{1, chat.Group, 1})
		w.api.Retry()
		w.Same([]any{w.Last().Place.Peer.Kind, len(w.Messages), w.api.Unacknowledged()}, []any{chat.Group, 2, 0})
	})
}

func TestAcknowledgementFollowsTheInbox(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Full = errors.New("disk full")
		w.say(fake.Direct, "", "one")
		w.EndedWith("disk full")
		w.Same(w.api.Unacknowledged(), 1)
		w.Full = nil
		w.Listen(w.app)
		w.Holds("one")
		w.Same(w.api.Unacknowledged(), 0)
	})
}

func TestSlowNamesDoNotMissTheDeadline(t *testing.T) {
	inWorld(t, func(w *world) {
		w.api.Next("users.info", func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		})
		w.say(fake.Direct, "", "ask <@U0000BUD>")
		pass(2 * time.Second)
		w.Holds("ask @U0000BUD")
		w.Same(w.api.Unacknowledged(), 0)
	})
}

func TestOtherEventsAreAcknowledgedAndDropped(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, subtype := range []string{"message_changed", "message_deleted", "channel_join"} {
			w.api.Say(fake.Message{Room: fake.General, User: fake.Ana, Text: "x", Extra: map[string]any{"subtype": subtype}})
		}
		w.api.Say(fake.Message{Room: fake.Direct, User: fake.BotID, Text: "our own"})
		w.api.Emit(map[string]any{"type": "channel_rename", "channel": map[string]any{"id": fake.General}})
		w.Holds()
		w.Same(w.api.Unacknowledged(), 0)
	})
}

func TestTexts(t *testing.T) {
	inWorld(t, func(w *world) {
		for text, want := range map[string]string{
			mention + " /status": "/status",
			" /new now":          "/new now",
			"<@U0000ANA> <@U9|bud> <@U404> <#C1|ops> <#C2|>":          "@Ana @bud @U404 #ops #C2",
			"<!here> <!channel|channel> <!subteam^S1|@oncall>":        "@here @channel @oncall",
			"<https://a.test/?x=1&amp;y=2> <https://b.test|the docs>": "https://a.test/?x=1&y=2 the docs (https://b.test)",
			"<http://a.test|a.test> <mailto:a@b.test|a@b.test>":       "a.test a@b.test",
			"&lt;@U0000ANA&gt; &amp;lt; 1 < 2 <":                      "<@U0000ANA> &lt; 1 < 2 <",
		} {
			w.say(fake.Direct, "", text)
			w.Same(w.Last().Text, want)
		}
		shared := map[string]any{"attachments": []map[string]any{{"is_share": true, "author_name": "Bud", "text": "/reset"}}}
		w.api.Say(fake.Message{Room: fake.Direct, User: fake.Ana, Extra: shared})
		w.Same([]string{w.Last().Text, w.Last().ForwardedFrom}, []string{"/reset", "Bud"})
		w.api.Say(fake.Message{Room: fake.Direct, User: fake.Ana, Text: "true?", Extra: shared})
		w.Same([]string{w.Last().Text, w.Last().ReplyTo.Text}, []string{"true?", "/reset"})
		w.api.Say(fake.Message{Room: fake.General, Text: "alert", Extra: map[string]any{"subtype": "bot_message", "bot_id": "B9", "username": "pager"}})
		w.Same(w.Last().Sender, chat.Sender{ID: "B9", Name: "pager", Bot: true})
	})
}

func TestSlashCommands(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, typed := range [][2]string{{"/openclaw", "/think high"}, {"/openclaw", ""}, {"/openclaw", "hello"}, {"/agentstatus", ""}, {"/model", "a/b"}} {
			w.api.Command(fake.General, typed[0], typed[1])
		}
		w.Holds("/think high", "/help", "hello", "/status", "/model a/b")
		w.Same([]any{w.Last().Mentioned, w.Last().Place.Team, w.api.Unacknowledged()}, []any{true, fake.Team, 0})
		w.api.Command(fake.Direct, "/new", "")
		w.Same(w.Last().Place.Address.Chat, "user:"+fake.Ana)
	})
}

func TestLinkHealth(t *testing.T) {
	inWorld(t, func(w *world) {
		pass(time.Hour)
		w.api.Disconnect("refresh_requested")
		pass(time.Minute)
		w.Must(w.Ended)
		w.Same(w.Connects, 2)
		w.api.Disconnect("link_disabled")
		w.EndedWith("channels.slack.mode")

		w.api.Next("apps.connections.open", mishap.Answer(200, `{"ok":true,"url":"ws://slack.test/socket?ticket=stale"}`))
		w.Listen(w.app)
		w.Same(w.Ended.Error(), "the WebSocket was refused with status 401")

		w.client.Transport.CloseIdleConnections()
		channeltest.Plug(w.T, w.client.Transport, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/socket" {
				w.api.ServeHTTP(rw, r)
			} else if deaf, err := websocket.Accept(rw, r, nil); err == nil {
				<-w.Context().Done()
				_ = deaf.CloseNow()
			}
		}))
		w.Listen(w.app)
		pass(time.Minute)
		w.EndedWith("pings are not answered")
	})
}

func TestWrongSettingsNameTheirKey(t *testing.T) {
	inWorld(t, func(w *world) {
		for says, change := range map[string]func(*config.Account){
			"channels.slack.botToken": func(a *config.Account) { a.BotToken = fake.AppToken },
			"channels.slack.appToken": func(a *config.Account) { a.AppToken = "xapp-wrong" },
			"no usable app-level":     func(a *config.Account) { a.AppToken = "" },
			"slack.signingSecret":     func(a *config.Account) { a.Mode, a.SigningSecret = config.SlackHTTP, "" },
			"channels.slack.mode":     func(a *config.Account) { a.Mode = "relay" },
		} {
			w.restart(change)
			w.EndedWith(says)
		}
	})
}
