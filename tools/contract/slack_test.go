package contract_test

import (
	"net/http/httptest"
	"testing"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/adapters/channel/slack"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/tools/contract"
	"github.com/openclaw-go/openclaw/tools/fakeslack"
	"github.com/openclaw-go/openclaw/tools/mishap"
)

func TestSlackSocket(t *testing.T) {
	t.Parallel()
	contract.Run(t, contract.Subject{
		Channel: "slack", MaxText: 4000, ShowsMarkup: true,
		Open: func(t *testing.T, _ string) contract.Platform { return openSlack(t, config.SlackSocket, "") },
	})
}

func TestSlackHTTP(t *testing.T) {
	t.Parallel()
	contract.Run(t, contract.Subject{
		Channel: "slack", MaxText: 4000, ShowsMarkup: true,
		Open: func(t *testing.T, gatewayURL string) contract.Platform {
			return openSlack(t, config.SlackHTTP, gatewayURL+"/slack/events")
		},
		Lacks: map[contract.Trait]string{contract.Link: "each event is a request of Slack's"},
	})
}

const slackWrongToken = "xoxb-wr0ng-t0ken"

type slackPlatform struct {
	api    *fakeslack.Server
	url    string
	mode   config.SlackMode
	thread string
	last   fakeslack.Message
}

func openSlack(t *testing.T, mode config.SlackMode, requestURL string) contract.Platform {
	api := fakeslack.New()
	api.PostEventsTo(requestURL)
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	return &slackPlatform{api: api, url: server.URL, mode: mode}
}

func (*slackPlatform) Channel(account *config.Account) (channel.Channel, error) {
	return slack.New(account)
}

func (p *slackPlatform) Account() contract.Settings {
	return contract.Settings{
		"apiRoot": p.url, "mode": p.mode, "botToken": fakeslack.BotToken, "appToken": fakeslack.AppToken, "signingSecret": fakeslack.SigningSecret,
	}
}

func (p *slackPlatform) BadAccount() contract.Settings {
	settings := p.Account()
	settings["botToken"], settings["webhookPath"] = slackWrongToken, "/slack/other"
	return settings
}

func (*slackPlatform) Secrets() []string {
	return []string{fakeslack.BotToken, fakeslack.AppToken, fakeslack.SigningSecret, fakeslack.Ticket, slackWrongToken}
}

func (*slackPlatform) Person() string { return fakeslack.Ana }

func (p *slackPlatform) place(where contract.Where) (room, thread string) {
	if where == contract.Direct {
		return fakeslack.Direct, ""
	}
	if where == contract.Group {
		return fakeslack.General, ""
	}
	if p.thread == "" {
		p.thread = p.api.Say(fakeslack.Message{Room: fakeslack.General, User: fakeslack.Ana, Text: "plans"})
	}
	return fakeslack.General, p.thread
}

func (p *slackPlatform) Say(said contract.Said) error {
	m := fakeslack.Message{User: fakeslack.Ana, Text: fakeslack.Escape(said.Text), FileName: "image.png", File: said.Image}
	if m.Room, m.Thread = p.place(said.Where); said.Mention {
		m.Text = "<@" + fakeslack.BotID + "> " + m.Text
	}
	m.TS = p.api.Say(m)
	p.last = m
	return nil
}

func (p *slackPlatform) Shown(where contract.Where) (shown []contract.Shown) {
	for _, m := range p.api.Sent(p.place(where)) {
		shown = append(shown, contract.Shown{Text: m.Text, File: m.File, Pinged: m.Pinged})
	}
	return shown
}

func (p *slackPlatform) Inject(fault contract.Fault) {
	switch fault {
	case contract.Redeliver:
		p.api.Repeat(p.last.Room, p.last.TS)
	case contract.RetryUnacked:
		p.api.Retry()
	case contract.RateLimit:
		p.api.Next("chat.postMessage", fakeslack.SlowDown(1))
	case contract.CutSend:
		p.api.Next("chat.postMessage", mishap.AcceptThenCut)
	case contract.DropLink:
		p.api.Disconnect("")
	}
}
