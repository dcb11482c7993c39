// Package rest is the HTTP client of the channels. It tells a request that never left from one
// that left and got no answer, and keeps credentials out of its errors.
package rest

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
)

const (
	connectTimeout = 10 * time.Second
	// idleTimeout is below the minute after which servers commonly hang up: a request that
	// crosses such a hang-up on the wire has an unknown outcome.
	idleTimeout = 45 * time.Second
	idleConns   = 128
	detailRunes = 500
)

// Client makes requests to one platform.
type Client struct {
	Transport *http.Transport
	secrets   []string
}

// New makes an account's client, whose errors hide the secrets. Without a proxy, it uses the environment's.
func New(account *config.Account, secrets ...string) (*Client, error) {
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		IdleConnTimeout:     idleTimeout,
		MaxIdleConnsPerHost: idleConns,
		DisableCompression:  true,
		Protocols:           new(http.Protocols),
	}
	// HTTP/2 repeats some requests that did leave, and goes on using a connection that has gone silent.
	transport.Protocols.SetHTTP1(true)
	if account.Proxy != "" {
		address, ok := ParseURL(account.Proxy, "http", "https", "socks5", "socks5h")
		if !ok {
			return nil, errors.New(account.Key("proxy") + " must be a URL such as http://host:3128 or socks5://user:password@host:1080")
		}
		transport.Proxy = http.ProxyURL(address)
		if password, _ := address.User.Password(); password != "" {
			secrets = append(slices.Clip(secrets), password)
		}
	}
	return &Client{Transport: transport, secrets: secrets}, nil
}

// ParseURL reads a URL with a host and one of the schemes. It gives no error, which would quote a password.
func ParseURL(endpoint config.Endpoint, schemes ...string) (*url.URL, bool) {
	address, err := url.Parse(strings.TrimSpace(string(endpoint)))
	return address, err == nil && address.Hostname() != "" && slices.Contains(schemes, address.Scheme)
}

// Do makes one attempt, and follows no redirect. Its error is a *chat.SendError: Later if the
// platform cannot have received the whole request, else Unknown.
func (c *Client) Do(request *http.Request) (*http.Response, error) {
	var left atomic.Bool
	trace := &httptrace.ClientTrace{
		// The transport tries a POST on another connection only if it wrote nothing to the last.
		GetConn:      func(string) { left.Store(false) },
		WroteRequest: func(wrote httptrace.WroteRequestInfo) { left.Store(wrote.Err == nil) },
	}
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	response, err := c.Transport.RoundTrip(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	if err == nil {
		return response, nil
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("timed out")
	}
	// net/http does not export this error. It closed the connection before the request was flushed.
	if !left.Load() || err.Error() == "http: server closed idle connection" {
		return nil, c.Fail(chat.Later, "cannot reach "+request.URL.Host+": "+err.Error())
	}
	return nil, c.Fail(chat.Unknown, "no answer from "+request.URL.Host+": "+err.Error())
}

// Fail makes an error that is safe to record, whatever a server or a proxy put in the detail.
func (c *Client) Fail(fault chat.SendFault, detail string) *chat.SendError {
	for _, secret := range c.secrets {
		detail = strings.ReplaceAll(detail, secret, "***")
	}
	runes := []rune(detail)
	return &chat.SendError{Fault: fault, Detail: string(runes[:min(len(runes), detailRunes)])}
}
