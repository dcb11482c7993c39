// Package slack is the channel for a Slack app: events by Socket Mode or signed HTTP requests, and the Web API for the rest.
package slack

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/adapters/channel/recent"
	"github.com/openclaw-go/openclaw/adapters/channel/rest"
	"github.com/openclaw-go/openclaw/adapters/channel/webhook"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
)

// APIRoot is the platform's own, unless the account names another.
const APIRoot = "https://slack.com/api"

// app is one account. Only one Receive runs at a time; all else may be called at once.
type app struct {
	account  *config.Account
	client   *rest.Client
	root     string
	endpoint *webhook.Endpoint

	botToken, appToken, signingSecret credential

	people   recent.Cache[person]
	rooms    recent.Cache[room]
	directs  recent.Cache[string]     // the room of each person
	starters recent.Cache[chat.Quote] // the first message of each thread
	statuses statuses
}

var _ interface {
	channel.Finder
	channel.Editor
	channel.Reactor
	channel.Typist
	channel.Fetcher
} = (*app)(nil)

// credential is a secret, with what to tell someone whose secret does not work.
type credential struct{ value, name, advice string }

func credentialOf(account *config.Account, secret config.Secret, key, name, source string) credential {
	return credential{strings.TrimSpace(string(secret)), name, "copy " + source + " in the Slack app's settings to " + rest.LoginKey(account, key)}
}

func (c credential) check() error {
	if !rest.IsToken(c.value) {
		return fmt.Errorf("no usable %s: %s", c.name, c.advice)
	}
	return nil
}

// New makes the channel of an account. It does no I/O, and wants only what sending needs.
func New(account *config.Account) (channel.Channel, error) {
	a := &app{
		account:       account,
		botToken:      credentialOf(account, account.BotToken, "botToken", "bot token", "the xoxb- token from OAuth & Permissions"),
		appToken:      credentialOf(account, account.AppToken, "appToken", "app-level token", "an xapp- token with connections:write from Basic Information"),
		signingSecret: credentialOf(account, account.SigningSecret, "signingSecret", "signing secret", "it from Basic Information"),
	}
	err := a.botToken.check()
	if err == nil {
		a.client, a.root, err = rest.ForAccount(account, APIRoot, a.botToken.value, cmp.Or(a.appToken.value, a.botToken.value))
	}
	if err != nil {
		return nil, err
	}
	a.endpoint = webhook.New(account, usualWebhookPath, &hook{app: a})
	return a, nil
}

// Receive implements channel.Channel.
func (a *app) Receive(ctx context.Context, inbox channel.Inbox) error {
	switch a.account.Mode {
	case config.SlackSocket, "":
		return a.keepSocket(ctx, inbox)
	case config.SlackHTTP:
		if err := a.signingSecret.check(); err != nil {
			return err
		}
		return a.endpoint.Receive(ctx, inbox)
	}
	return fmt.Errorf("%s must be socket or http: this gateway cannot be a relay's client", a.account.Key("mode"))
}
