package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/openclaw-go/openclaw/tools/fakediscord"
	"github.com/openclaw-go/openclaw/tools/fakegooglechat"
	"github.com/openclaw-go/openclaw/tools/fakeimessage"
	"github.com/openclaw-go/openclaw/tools/fakeline"
	"github.com/openclaw-go/openclaw/tools/fakesignal"
	"github.com/openclaw-go/openclaw/tools/fakeslack"
	"github.com/openclaw-go/openclaw/tools/faketelegram"
	"github.com/openclaw-go/openclaw/tools/ngircd"
)

// Each function here connects a site to a platform, and returns the way in which a person writes there.

// This program is also the fake imsg.
func init() { fakeimessage.RunIfProgram() }

// serve gives a fake's URL, and looks for tags in what the fake is sent as JSON or as a form.
func (s *site) serve(fake http.Handler) string {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // the fake refuses one that is cut short
		s.seen(strings.ReplaceAll(string(body), url.QueryEscape(tagMark), tagMark))
		r.Body = io.NopCloser(bytes.NewReader(body))
		fake.ServeHTTP(w, r)
	})).URL
}

func onTelegram(s *site) func(string) {
	return func(text string) { s.bot.Say(faketelegram.Direct(firstChat), firstChat, text) }
}

func onDiscord(s *site) func(string) {
	api := fakediscord.New()
	s.use("discord", object{"apiRoot": s.serve(api), "token": fakediscord.Token})
	return func(text string) {
		api.Say(fakediscord.Message{Room: api.DirectRoom(fakediscord.Ana), Author: fakediscord.Ana, Content: text})
	}
}

func onSlack(s *site) func(string) {
	api := fakeslack.New()
	s.use("slack", object{"apiRoot": s.serve(api), "botToken": fakeslack.BotToken, "appToken": fakeslack.AppToken})
	return func(text string) { api.Say(fakeslack.Message{Room: fakeslack.Direct, User: fakeslack.Ana, Text: text}) }
}

func onSignal(s *site) func(string) {
	daemon := fakesignal.New()
	s.use("signal", object{"httpUrl": s.serve(daemon), "account": fakesignal.Number})
	return func(text string) { daemon.Say(fakesignal.Object{"message": text}) }
}

func onIMessage(s *site) func(string) {
	mac := fakeimessage.Serve(value(net.Listen("tcp", "127.0.0.1:0")), func(sent fakeimessage.Sent) { s.seen(sent.Text) })
	s.use("imessage", object{"cliPath": value(os.Executable()), "dbPath": mac.DBPath})
	return func(text string) { mac.Add(fakeimessage.Row{Text: text}) }
}

func onLINE(s *site) func(string) {
	api := fakeline.New("http://" + s.address + "/line/webhook")
	s.use("line", object{"apiRoot": s.serve(api), "channelAccessToken": fakeline.Token, "channelSecret": fakeline.Secret})
	return func(text string) { value(api.Say(s.ctx, fakeline.Said{Chat: fakeline.Ana, Text: text})) }
}

func onGoogleChat(s *site) func(string) {
	api := fakegooglechat.New(fakegooglechat.ByProjectNumber, "http://"+s.address+"/googlechat")
	s.use("googlechat", object{
		"apiRoot": s.serve(api), "serviceAccount": fakegooglechat.ServiceKey.File(), "audienceType": "project-number", "audience": fakegooglechat.ProjectNumber,
	})
	return func(text string) { must(api.Say(s.ctx, fakegooglechat.Said{Space: fakegooglechat.Direct, Text: text})) }
}

// ircLineTime is the pace that the gateway keeps, so as not to be taken for a flood.
const ircLineTime = time.Second

func onIRC(server *ngircd.Server) func(*site) func(string) {
	return func(s *site) func(string) {
		s.use("irc", object{"host": "127.0.0.1", "port": server.Port, "tls": false, "nick": "claw"})
		ana := value(net.Dial("tcp", server.String()))
		value(fmt.Fprint(ana, "NICK ana\r\nUSER ana 0 * :Ana\r\n"))
		go func() {
			defer ana.Close()
			for lines := bufio.NewScanner(ana); lines.Scan(); {
				s.seen(lines.Text())
			}
		}()
		return func(text string) { value(fmt.Fprintf(ana, "PRIVMSG claw :%s\r\n", text)) }
	}
}
