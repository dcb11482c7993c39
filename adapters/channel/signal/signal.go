// Package signal is the channel for Signal, through the JSON-RPC and the event stream of a signal-cli daemon.
package signal

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/adapters/channel/lease"
	"github.com/openclaw-go/openclaw/adapters/channel/rest"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/platform"
)

const (
	defaultHost = "127.0.0.1"
	usualPort   = 8080
)

// line is one Signal number.
type line struct {
	account      *config.Account
	number, uuid string // as sender ids; uuid may be empty
	client       *rest.Client
	// daemon gives the root of its URLs.
	daemon *lease.Link[string]
}

var _ interface {
	channel.Editor
	channel.Reactor
	channel.Typist
	channel.Fetcher
} = (*line)(nil)

// New makes the channel of an account. It does no I/O.
func New(account *config.Account) (channel.Channel, error) {
	l := &line{account: account, number: senderID(account.Number), uuid: senderID(account.AccountUUID)}
	if !strings.HasPrefix(l.number, "+") {
		return nil, fmt.Errorf("set %s to the number that signal-cli is registered with, such as +15551234567", account.Key("account"))
	}
	if account.AccountUUID != "" && !strings.HasPrefix(l.uuid, "uuid:") {
		return nil, fmt.Errorf("%s is not a UUID", account.Key("accountUuid"))
	}
	if account.HTTPPort < 0 || account.HTTPPort > 65535 {
		return nil, fmt.Errorf("%s is not a port", account.Key("httpPort"))
	}
	root, ok := rest.ParseURL(cmp.Or(account.HTTPURL, config.Endpoint("http://"+l.address(usualPort))), "http", "https")
	if !ok || root.RawQuery != "" || root.Fragment != "" {
		return nil, fmt.Errorf("%s must be a URL such as http://127.0.0.1:8080, and %s a host", account.Key("httpUrl"), account.Key("httpHost"))
	}
	var secrets []string
	if password, _ := root.User.Password(); password != "" {
		secrets = append(secrets, password)
	}
	var err error
	if l.client, err = rest.New(account, secrets...); err != nil {
		return nil, err
	}
	if account.Proxy == "" {
		l.client.Transport.Proxy = nil // the environment's is for the internet, and this traffic is plain text
	}

	base := strings.TrimRight(root.String(), "/")
	l.daemon = lease.New(func(ctx context.Context) (string, func(), error) {
		if *cmp.Or(account.AutoStart, new(account.HTTPURL == "")) {
			return l.startDaemon(ctx, base)
		}
		return base, func() {}, nil
	})
	return l, nil
}

// address is where the daemon listens.
func (l *line) address(defaultPort int) string {
	return net.JoinHostPort(cmp.Or(l.account.HTTPHost, defaultHost), strconv.Itoa(cmp.Or(l.account.HTTPPort, defaultPort)))
}

func (l *line) includesAttachments() bool { return *cmp.Or(l.account.IncludeAttachments, new(true)) }

// senderID is a number or a UUID as the core names it, or "".
func senderID(written string) string {
	id, _ := platform.Of("signal").SenderID(written)
	return id
}

// recipient is a sender id as signal-cli names it.
func recipient(id string) string { return strings.TrimPrefix(id, "uuid:") }
