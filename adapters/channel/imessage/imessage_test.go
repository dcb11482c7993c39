package imessage

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/markup"
	"github.com/openclaw-go/openclaw/tools/channeltest"
	fake "github.com/openclaw-go/openclaw/tools/fakeimessage"
)

func TestMain(m *testing.M) {
	fake.RunIfProgram()
	m.Run()
}

type world struct {
	*testing.T
	*mac
	messages *fake.Mac
	inbox    *channeltest.Live
}

func newWorld(t *testing.T) world {
	w := world{T: t, messages: fake.New(t), inbox: channeltest.NewLive(t)}
	account := &config.Account{Channel: "imessage", ID: "default"}
	account.CLIPath, account.DBPath = os.Args[0], w.messages.DBPath
	made, err := New(account)
	w.must(err)
	w.mac = made.(*mac)
	return w
}

func (w world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w world) same(got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.Error(diff)
	}
}

func (w world) say(texts ...string) (last fake.Row) {
	for _, text := range texts {
		last = w.messages.Add(fake.Row{Text: text})
	}
	return last
}

func (w world) hears(texts ...string) {
	w.Helper()
	for _, text := range texts {
		w.same(w.inbox.Next().Text, text)
	}
}

func history(age time.Duration) fake.Row {
	return fake.Row{Text: "history", CreatedAt: time.Now().Add(-age)}
}

func TestResumesWhereItStopped(t *testing.T) {
	for name, before := range map[string][]fake.Row{"an empty database": nil, "a used one": {history(time.Minute), history(time.Hour)}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.messages.Replace(before...)
			w.inbox.Receive(w.mac).Stop()
			w.say("one", "two")

			w.inbox.Commit = func() error { return errors.New("the disk is full") }
			w.same(w.inbox.Receive(w.mac).Failure().Error(), "the disk is full")
			w.inbox.Commit = nil
			run := w.inbox.Receive(w.mac)
			w.hears("one", "two")
			run.Stop()

			w.messages.Add(history(48 * time.Hour))
			w.say("three")
			w.inbox.Receive(w.mac)
			w.hears("three")
		})
	}
}

func TestAReplacedDatabase(t *testing.T) {
	old := history(time.Hour)
	for name, rows := range map[string]func(last fake.Row) []fake.Row{
		"shorter":     func(fake.Row) []fake.Row { return nil },
		"longer":      func(last fake.Row) []fake.Row { return []fake.Row{old, old, old, old, last} },
		"only older":  func(fake.Row) []fake.Row { return []fake.Row{old} },
		"a true copy": func(last fake.Row) []fake.Row { return []fake.Row{old, old, last} },
	} {
		for _, running := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				w := newWorld(t)
				w.quiet = 10 * time.Millisecond
				run := w.inbox.Receive(w.mac)
				last := w.say("one", "two", "three")
				w.hears("one", "two", "three")
				if !running {
					run.Stop()
				}
				w.messages.Replace(rows(last)...)
				w.say("four")
				if !running {
					w.inbox.Receive(w.mac)
				}
				w.hears("four")
			})
		}
	}
}

func TestOverflowLosesNothing(t *testing.T) {
	w := newWorld(t)
	w.inbox.Receive(w.mac)
	w.messages.OverflowAfter(2)
	w.say("one", "two", "three", "four")
	w.hears("one", "two", "three", "four")
}

func TestOurOwnEchoes(t *testing.T) {
	w := newWorld(t)
	w.inbox.Receive(w.mac)
	ours := w.messages.Add(fake.Row{Text: "ok", IsFromMe: true})
	for _, c := range []struct {
		row  fake.Row
		want string
	}{
		{fake.Row{Text: "ok"}, self},
		{fake.Row{Text: "a note", Sender: "me@example.org", OwnAddress: "Me@example.org"}, self},
		{fake.Row{Text: "ok", CreatedAt: ours.CreatedAt.Add(5 * time.Second)}, fake.Ana},
		{fake.Row{Text: "ok", ChatID: fake.GroupChat}, fake.Ana},
	} {
		row, got := w.messages.Add(c.row), w.inbox.Next()
		w.same([]string{got.ID, got.Sender.ID}, []string{row.GUID, c.want})
	}
	w.messages.Add(fake.Row{Text: "why?", ThreadGUID: ours.GUID})
	w.same(w.inbox.Next().ReplyTo, &chat.Quote{ID: ours.GUID, Sender: chat.Sender{ID: self}})
}

func TestTranslation(t *testing.T) {
	w := newWorld(t)
	w.inbox.Receive(w.mac)
	for want, row := range map[string]fake.Row{
		"ana@example.org": {Sender: "Ana@Example.org"},
		"sms:" + fake.Ana: {ChatGUID: "SMS;-;" + fake.Ana},
		"chat_id:9":       {Sender: "22000", ChatID: 9},
		"chat_id:2":       {ChatID: fake.GroupChat},
	} {
		row.Text = "\uFFFClook"
		row.Attachments = []fake.File{{Path: "/a/b.pluginPayloadAttachment"}, {Path: "/a/c.png", MIME: "image/png"}}
		w.messages.Add(row)
		got := w.inbox.Next()
		w.same([]string{got.Place.Address.Chat, got.Text}, []string{want, "look"})
		w.same(got.Attachments, []chat.Attachment{{Kind: chat.Image, MIME: "image/png", Ref: "/a/c.png", Missing: "channels.imessage.includeAttachments is off"}})
	}
}

func TestTargets(t *testing.T) {
	w := newWorld(t)
	w.account.Service = "imessage"
	for to, want := range map[string]fake.Sent{
		fake.Ana:                  {To: fake.Ana, Service: "imessage"},
		"sms:" + fake.Ana:         {To: fake.Ana, Service: "sms"},
		"chat_id:2":               {ChatID: 2},
		"chat_guid:iMessage;+;c1": {ChatGUID: "iMessage;+;c1"},
		"chat_identifier:c1":      {ChatIdentifier: "c1"},
	} {
		file := &channel.File{Attachment: chat.Attachment{Name: "../a.txt"}, Content: strings.NewReader("x")}
		_, err := w.Send(t.Context(), channel.Outgoing{To: chat.Address{Chat: to}, Text: markup.Parse("**hi**"), File: file})
		w.must(err)
		want.Text, want.File, want.Content = "hi", ".._a.txt", []byte("x")
		sent := w.messages.Sent()
		w.same(sent[len(sent)-1], want)
	}
}

func TestFaults(t *testing.T) {
	w := newWorld(t)
	send := func(to string) chat.SendFault {
		_, err := w.Send(t.Context(), channel.Outgoing{To: chat.Address{Chat: to}, Text: markup.Literal("hi")})
		return channeltest.Fault(err)
	}
	w.same([]chat.SendFault{send("chat_id:x"), send("chat_id:99")}, []chat.SendFault{chat.Rejected, chat.Rejected})
	w.messages.Next(fake.Outcome{Code: -32001, Data: map[string]bool{"retry_safe": false}})
	w.same(send(fake.Ana), chat.Unknown)
	w.messages.Next(fake.Outcome{Code: -32603, Data: map[string]bool{"retry_safe": true}})
	w.same(send(fake.Ana), chat.Later)

	w.messages.Deny()
	w.same(send(fake.Ana), chat.Later)
	if err := w.Receive(t.Context(), w.inbox); !strings.Contains(err.Error(), "Full Disk Access") {
		t.Error(err)
	}
	w.account.CLIPath = "false" // it starts, and ends without reading
	w.same(send(fake.Ana), chat.Later)
}

func TestSendsShareAnImsgWhileItWorks(t *testing.T) {
	w := newWorld(t)
	sends := func(fault chat.SendFault, started int) {
		t.Helper()
		before := w.messages.Started()
		_, err := w.Send(t.Context(), channel.Outgoing{To: chat.Address{Chat: fake.Ana}, Text: markup.Literal("hi")})
		w.same([]any{channeltest.Fault(err), w.messages.Started() - before}, []any{fault, started})
	}
	sent := channeltest.Fault(nil)
	run := w.inbox.Receive(w.mac)
	sends(sent, 1)
	sends(sent, 0)

	w.messages.CrashNewest()
	sends(sent, 1)
	w.messages.Next(fake.Outcome{Code: -32001})
	sends(chat.Unknown, 0)
	sends(sent, 1)

	run.Stop()
	sends(sent, 1)
	sends(sent, 1)
}

func TestFilesComeOnlyFromTheRoots(t *testing.T) {
	w, top := newWorld(t), t.TempDir()
	w.account.AttachmentRoots = []config.Path{config.Path(top + "/*/files/")}
	for _, name := range []string{"ana/files/a/in", "ana/files-old/out", "ana/out"} {
		w.must(os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o700))
		w.must(os.WriteFile(filepath.Join(top, name), []byte(name), 0o600))
	}
	w.must(os.Symlink(top+"/ana/out", top+"/ana/files/link"))
	w.must(os.Symlink("..", top+"/ana/files/up"))
	w.must(syscall.Mkfifo(top+"/ana/files/pipe", 0o600))

	inside, err := w.Fetch(t.Context(), chat.Attachment{Ref: top + "/ana/files/a/in"})
	w.must(err)
	defer inside.Close()
	content, err := io.ReadAll(inside)
	w.must(err)
	w.same(string(content), "ana/files/a/in")
	for _, name := range []string{"out", "files-old/out", "files/../out", "files/link", "files/up/out", "files/pipe", "files/a"} {
		if _, err := w.Fetch(t.Context(), chat.Attachment{Ref: top + "/ana/" + name}); err == nil {
			t.Errorf("%s was opened", name)
		}
	}
}
