package line

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/markup"
	"github.com/openclaw-go/openclaw/tools/channeltest"
	"github.com/openclaw-go/openclaw/tools/fakehook"
	fake "github.com/openclaw-go/openclaw/tools/fakeline"
)

// world is the adapter and the fake, on a fake clock.
type world struct {
	channeltest.Rig
	*bot
	api   *fake.Server
	ended chan error
}

func account(token, secret config.Secret) *config.Account {
	return &config.Account{Channel: "line", ID: config.MainAccount, ChannelSettings: config.ChannelSettings{
		Login: config.Login{ChannelAccessToken: token, ChannelSecret: secret}, Link: config.Link{APIRoot: "http://line.test"},
	}}
}

func inWorld(t *testing.T, test func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{Rig: channeltest.Rig{T: t}, api: fake.New("http://gateway.test/line/webhook"), ended: make(chan error, 1)}
		w.api.Webhook.Handler = &w.Inbox
		w.restart()
		go func() { w.ended <- w.Receive(t.Context(), &w.Inbox) }()
		synctest.Wait()
		test(w)
	})
}

func (w *world) restart() {
	made, err := New(account(fake.Token, fake.Secret+"\r\n"))
	w.Must(err)
	w.bot = made.(*bot)
	channeltest.Plug(w.T, w.client.Transport, w.api)
}

func (w *world) hear(said fake.Said) chat.Message {
	w.Helper()
	_, err := w.api.Say(w.Context(), said)
	w.Must(err)
	return w.Messages[len(w.Messages)-1]
}

func (w *world) ask() { w.hear(fake.Said{Chat: fake.Ana, Text: "well?"}) }

func toAna(text string) channel.Outgoing {
	return channel.Outgoing{To: chat.Address{Chat: fake.Ana}, Key: "key of " + text, Text: markup.Literal(text)}
}

func (w *world) say(text string) error {
	_, err := w.Send(w.Context(), toAna(text))
	return err
}

func (w *world) shows(want ...string) {
	w.Helper()
	var got []string
	for _, m := range w.api.Shown(fake.Ana) {
		got = append(got, map[bool]string{true: "push ", false: "reply "}[m.Pushed]+m.Text)
	}
	w.Same(got, want)
}

func TestAReplyTokenIsUsedOnceAndInTime(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ask()
		w.Must(w.say("a"))
		w.Must(w.api.Webhook.Repeat(w.Context()))
		w.api.Sends.Next(fakehook.Cut) // were it a reply, its repeat would have no key
		w.Fails(w.say("b"), chat.Unknown, "")
		w.Same(w.KeyLife(toAna("b")), 24*time.Hour)
		w.ask()
		id, err := w.Send(w.Context(), toAna("b"))
		w.Must(err)
		w.Same(id, w.api.Shown(fake.Ana)[1].ID)

		<-time.After(time.Minute)
		w.Must(w.say("c"))
		w.ask()
		w.api.Sends.Next(fake.Refusal(http.StatusBadRequest, "Invalid reply token"))
		w.Must(w.say("d"))
		w.ask()
		w.api.Sends.Next(fake.Refusal(http.StatusTooManyRequests, "The API rate limit has been exceeded."))
		w.Fails(w.say("e"), chat.Later, "rate limit")
		w.Must(w.say("e"))
		w.shows("reply a", "push b", "push c", "push d", "reply e")
	})
}

func TestNoKeyIsPromisedAfterAReplyThatMayHaveArrived(t *testing.T) {
	for _, fault := range []fakehook.Answer{fakehook.Cut, fake.Refusal(http.StatusInternalServerError, "Internal server error")} {
		for _, restarts := range []bool{false, true} {
			inWorld(t, func(w *world) {
				w.ask()
				w.api.Sends.Next(fault, fakehook.Cut)
				w.Fails(w.say("a"), chat.Unknown, "")
				if restarts {
					w.restart()
				}
				w.Same(w.KeyLife(toAna("a")), time.Duration(0))
				w.Fails(w.say("a"), chat.Unknown, "")
				w.Same(w.KeyLife(toAna("a")), time.Duration(0))
			})
		}
	}
}

func TestAPushIsShownOnceAcrossARestart(t *testing.T) {
	inWorld(t, func(w *world) {
		w.api.Sends.Next(fakehook.Cut)
		w.Fails(w.say("a"), chat.Unknown, "")
		w.restart()
		w.keepReplyToken(fake.Ana, "fresh")
		w.Same(w.KeyLife(toAna("a")), time.Duration(0))
		w.Must(w.say("a"))
		w.shows("push a")
	})
}

func TestRefusals(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, c := range []struct {
			answer fakehook.Answer
			fault  chat.SendFault
			phrase string
		}{
			{fake.Refusal(http.StatusUnauthorized, "no"), chat.Later, "channels.line.channelAccessToken"},
			{fake.Refusal(http.StatusTooManyRequests, "You have reached your monthly limit."), chat.Rejected, "raise the plan"},
			{fake.Refusal(http.StatusBadRequest, "bad "+fake.Token), chat.Rejected, "bad ***"},
			{fake.Refusal(http.StatusInternalServerError, "oops"), chat.Later, "500"},
			{fakehook.Answer{Status: http.StatusConflict, Body: []byte("<html>")}, chat.Later, "409"},
		} {
			w.api.Sends.Next(c.answer)
			w.Fails(w.say("a"), c.fault, c.phrase)
		}
		file := toAna("a")
		file.File = &channel.File{Attachment: chat.Attachment{Kind: chat.Image, Name: "a.png"}}
		_, err := w.Send(w.Context(), file)
		w.Must(err)
		w.shows("push a [a file could not be sent, since LINE takes no uploads from a bot: image a.png]")
	})
}

func TestARefusedNameIsAskedForOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		var asked int
		channeltest.Plug(w.T, w.client.Transport, http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) {
			asked++
			fake.Refusal(http.StatusNotFound, "Not found").Write(rw)
		}))
		w.client.Transport.CloseIdleConnections()
		for range 2 {
			w.Same(w.hear(fake.Said{Chat: fake.Ana, Text: "hello"}).Sender, chat.Sender{ID: fake.Ana})
		}
		w.Same(asked, 1)
	})
}

func TestQuotesGoBothWays(t *testing.T) {
	inWorld(t, func(w *world) {
		asked := w.hear(fake.Said{Chat: fake.Group, Text: "/status", Mention: true})
		w.Same(asked, chat.Message{
			ID: "1001", Text: "/status", Mentioned: true, Self: fake.Bot, SentAt: time.Now().UnixMilli(), Sender: chat.Sender{ID: fake.Ana, Name: "Ana"},
			Place: chat.Place{Address: chat.Address{Channel: "line", Account: "default", Chat: fake.Group}, Peer: chat.Peer{Kind: chat.Group, ID: fake.Group}, Title: "Family"},
		})
		id, err := w.Send(w.Context(), channel.Outgoing{To: asked.Place.Address, Key: "k", Text: markup.Parse("[**see**](https://a.example)"), ReplyTo: asked.ID, Quiet: true})
		w.Must(err)
		w.Same(w.api.Shown(fake.Group), []fake.Message{{ID: id, Chat: fake.Group, Text: "see (https://a.example)", Quotes: asked.ID, Quiet: true}})

		<-time.After(24 * time.Hour)
		for quoted, want := range map[string]chat.Quote{
			id:       {ID: id, Sender: chat.Sender{ID: fake.Bot, Bot: true}, Text: "see (https://a.example)"},
			asked.ID: {ID: asked.ID, Sender: asked.Sender, Text: "/status"},
			"1":      {ID: "1"},
		} {
			w.Same(w.hear(fake.Said{Chat: fake.Group, Text: "why?", Quotes: quoted}).ReplyTo, &want)
		}
	})
}

func TestEveryKindOfEvent(t *testing.T) {
	message := func(content string) string {
		return fmt.Sprintf(`{"type":"message","source":{"roomId":"R1","userId":"U2"},"message":{"id":"1",%s}}`, content)
	}
	inWorld(t, func(w *world) {
		w.Must(w.api.Webhook.Send(w.Context(), fake.Signed(fake.Secret, "")))
		w.Must(w.api.Webhook.Send(w.Context(), fake.Signed(fake.Secret, strings.Join([]string{
			`{"type":"follow","webhookEventId":"E1","source":{"userId":"U2"}}`,
			`{"type":"message","mode":"standby","source":{"userId":"U2"},"message":{"id":"1","type":"text","text":"not ours"}}`,
			`{"type":"postback","webhookEventId":"E2","source":{"userId":"U2"},"postback":{"data":"menu=1"}}`,
			message(`"type":"future"`),
			message(`"type":"text","text":"@All hi","fileSize":"odd","mention":{"mentionees":[{"type":"all","length":4},{"index":5,"length":99,"isSelf":true}]}`),
			message(`"type":"sticker","keywords":["a","b","c","d"]`),
			message(`"type":"location","title":"Home","latitude":1.5,"longitude":-2`),
			message(`"type":"image","contentProvider":{"type":"external","originalContentUrl":"https://a.example/b"}`),
			message(`"type":"file","fileName":"a.pdf","fileSize":3`),
		}, ","))))
		var got []string
		for _, m := range w.Messages {
			got = append(got, fmt.Sprint(m.ID, " ", m.Place.Peer, " ", m.Mentioned, " ", m.Text))
		}
		w.Same(got, []string{
			"E2 {direct U2} true menu=1", "1 {group R1} false @All hi", "1 {group R1} false [sticker: a, b, c]",
			"1 {group R1} false [location: Home, 1.500000, -2.000000]", "1 {group R1} false [image: https://a.example/b]", "1 {group R1} false ",
		})
		w.Same(w.Messages[5].Attachments, []chat.Attachment{{Kind: chat.Document, Name: "a.pdf", Size: 3, Ref: "1"}})
	})
}

func TestAVideoIsFetchedOnceItIsConverted(t *testing.T) {
	inWorld(t, func(w *world) {
		file := w.hear(fake.Said{Chat: fake.Ana, Image: []byte("frames")}).Attachments[0]
		file.Kind, w.api.Conversions = chat.Video, 2
		body, err := w.Fetch(w.Context(), file)
		w.Must(err)
		defer body.Close()
		content, err := io.ReadAll(body)
		w.Must(err)
		w.Same(string(content), "frames")
	})
}

func TestOnlyADirectChatShowsLoading(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Must(w.Typing(w.Context(), chat.Address{Chat: fake.Ana}))
		w.Fails(w.Typing(w.Context(), chat.Address{Chat: fake.Group}), chat.Rejected, "group")
		w.Same(w.api.Loading(), 1)
	})
}

func TestHealthSaysWhatToDo(t *testing.T) {
	says := func(err error, phrase string) {
		if t.Helper(); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want %q", err, phrase)
		}
	}
	_, err := New(account("", "secret"))
	says(err, "channels.line.channelAccessToken")
	_, err = New(account("token", " "))
	says(err, "channels.line.channelSecret")
	inWorld(t, func(w *world) {
		event := `{"type":"message","source":{"userId":"U2"},"message":{"id":"1","type":"text","text":"hi"}}`
		altered := fake.Signed(fake.Secret, event)
		altered.Body = append(altered.Body, ' ')
		says(w.api.Webhook.Send(w.Context(), altered), "401")
		says(w.api.Webhook.Send(w.Context(), fake.Signed("another", event)), "401")
		says(<-w.ended, "channels.line.channelSecret")
		w.Same(len(w.Messages), 0)

		w.api.WebhookOff = true
		says(w.Check(w.Context()), `leads to /line/webhook, and turn on "Use webhook"`)
	})
}
