package slack

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/markup"
	fake "github.com/openclaw-go/openclaw/tools/fakeslack"
	"github.com/openclaw-go/openclaw/tools/mishap"
)

var general = chat.Address{Chat: "channel:" + fake.General}

func (w *world) send(out channel.Outgoing) error {
	_, err := w.Send(w.Context(), out)
	return err
}

func TestReplyStartsAThread(t *testing.T) {
	inWorld(t, func(w *world) {
		asked := w.say(fake.General, "", "question")
		later := w.say(fake.General, asked, "more")
		text := markup.Parse("**a** < [b](https://b.test)")
		w.Must(w.send(channel.Outgoing{To: general, Text: text, ReplyTo: asked}))
		w.Must(w.send(channel.Outgoing{To: chat.Address{Chat: general.Chat, Thread: asked}, Text: text, ReplyTo: later}))
		w.Must(w.send(channel.Outgoing{To: general, Text: text, ReplyTo: "13.738.8f3a"})) // a slash command
		w.Same(len(w.api.Sent(fake.General, asked)), 2)
		w.Same(w.api.Sent(fake.General, "")[0].Text, "*a* &lt; <https://b.test|b>")
	})
}

func TestFind(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, thread := range []string{"", w.say(fake.General, "", "question")} {
			out := channel.Outgoing{To: general, Key: "ours", Text: markup.Literal("same words"), ReplyTo: thread}
			find := func() []any {
				id, found, err := w.Find(w.Context(), out, time.Now())
				return []any{id, found, err}
			}
			chatter := func() {
				for i := range 20 {
					other := out
					other.Key = strconv.Itoa(i)
					w.Must(w.send(other))
				}
			}
			chatter()
			w.Same(find(), []any{"", false, nil})
			id, err := w.Send(w.Context(), out)
			w.Must(err)
			chatter()
			w.Same(find(), []any{id, true, nil})

			w.api.Say(fake.Message{Room: fake.General, Thread: thread, User: fake.BotID, Text: "its metadata was dropped"})
			out.Key = "unsure"
			w.Fails(find()[2].(error), chat.Rejected, "does not tell")
		}
	})
}

func TestUpload(t *testing.T) {
	inWorld(t, func(w *world) {
		thread := w.say(fake.Direct, "", "question")
		w.restart(func(*config.Account) {}) // so that the room has to be asked for
		out := channel.Outgoing{To: chat.Address{Chat: "user:" + fake.Ana, Thread: thread}, Text: markup.Parse("**look**")}
		attempt := func() error {
			out.File = &channel.File{Attachment: chat.Attachment{Name: "a.txt", Size: 5}, Content: strings.NewReader("bytes")}
			return w.send(out)
		}
		for _, step := range []string{"conversations.open", "files.getUploadURLExternal", "upload"} {
			w.api.Next(step, mishap.AcceptThenCut)
			w.Fails(attempt(), chat.Later, "no answer")
		}
		w.api.Next("files.completeUploadExternal", mishap.AcceptThenCut)
		w.Fails(attempt(), chat.Unknown, "no answer")
		sent := w.api.Sent(fake.Direct, thread)
		w.Same([]any{len(sent), sent[0].Text, sent[0].FileName, string(sent[0].File)}, []any{1, "*look*", "a.txt", "bytes"})
		_, _, err := w.Find(w.Context(), out, time.Now())
		w.Fails(err, chat.Rejected, "no metadata")
	})
}

func TestTokenGoesOnlyToSlack(t *testing.T) {
	a := &app{root: APIRoot}
	for address, want := range map[string]bool{
		"https://files.slack.com/f": true, "http://files.slack.com/f": false, "https://notslack.com/f": false,
		"https://files.slack.com.example/f": false, "https://files.slack.com@drive.example/f": false, "": false,
	} {
		if a.isSlacks(address) != want {
			t.Errorf("%q: want %v", address, want)
		}
	}
	inWorld(t, func(w *world) {
		w.api.Next("files.info", mishap.Answer(200, `{"ok":true,"file":{"url_private_download":"http://drive.example/f"}}`))
		_, err := w.Fetch(w.Context(), chat.Attachment{Ref: "F1"})
		w.Fails(err, chat.Rejected, "not stored at Slack")
	})
}

func TestEditReactDelete(t *testing.T) {
	inWorld(t, func(w *world) {
		ctx := w.Context()
		id, err := w.Send(ctx, channel.Outgoing{To: general, Text: markup.Literal("draft")})
		w.Must(err)
		w.Must(w.Edit(ctx, general, id, markup.Literal("final @here")))
		for _, emoji := range []string{"👀", "👀", "❤️", ":shipit:"} {
			w.Must(w.React(ctx, general, id, emoji, true))
		}
		w.Must(w.React(ctx, general, id, "eyes", false))
		w.Must(w.React(ctx, general, id, "eyes", false))
		got := w.api.Sent(fake.General, "")[0]
		w.Same([]any{got.Text, got.Pinged, got.Reactions}, []any{"final @here", false, []string{"heart", "shipit"}})
		w.Must(w.Delete(ctx, general, id))
		w.Fails(w.Delete(ctx, general, id), chat.Gone, "message_not_found")
	})
}

func TestTypingLapses(t *testing.T) {
	inWorld(t, func(w *world) {
		to := chat.Address{Chat: general.Chat, Thread: w.say(fake.General, "", "question")}
		for range 2 {
			w.Must(w.Typing(w.Context(), to))
			pass(5 * time.Second)
			w.Same(w.api.Status(to.Thread), "is typing…")
		}
		pass(statusLife)
		w.Same(w.api.Status(to.Thread), "")
	})
}

func TestFaults(t *testing.T) {
	inWorld(t, func(w *world) {
		out := channel.Outgoing{To: general, Text: markup.Literal("hi")}
		for _, c := range []struct {
			mishap mishap.Mishap
			fault  chat.SendFault
			says   string
			waitMs int64
		}{
			{fake.SlowDown(30), chat.Later, "429", 30_000},
			{mishap.Answer(503, ""), chat.Later, "503", 0},
			{mishap.Answer(500, ""), chat.Unknown, "500", 0},
			{mishap.Answer(504, ""), chat.Unknown, "504", 0},
			{fake.Refuse("token_revoked"), chat.Later, "channels.slack.botToken", 0},
			{fake.Refuse("fatal_error"), chat.Unknown, "fatal_error", 0},
			{mishap.Answer(200, "<html>"), chat.Unknown, "cannot read", 0},
			{mishap.Answer(200, `{"ok":false,"error":"missing_scope","needed":"chat:write"}`), chat.Rejected, "scope chat:write", 0},
			{fake.Refuse(fake.BotToken), chat.Rejected, "with ***", 0},
		} {
			w.api.Next("chat.postMessage", c.mishap)
			w.Same(w.Fails(w.send(out), c.fault, c.says), c.waitMs)
		}
		out.To.Chat = "channel:" + fake.Foreign
		w.Fails(w.send(out), chat.Rejected, "/invite")
	})
}
