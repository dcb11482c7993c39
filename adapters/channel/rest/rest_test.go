package rest_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/openclaw-go/openclaw/adapters/channel/rest"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
)

// platform is a server on a real socket, which counts whole requests and drops those for /cut.
type platform struct {
	*httptest.Server
	client   *rest.Client
	received atomic.Int32
}

func start(t *testing.T) *platform {
	client, err := rest.New(&config.Account{}, "s3cr3t")
	if err != nil {
		t.Fatal(err)
	}
	p := &platform{client: client}
	p.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if _, err := io.ReadAll(r.Body); err == nil {
			p.received.Add(1)
		}
		if r.URL.Path == "/cut" {
			panic(http.ErrAbortHandler)
		}
	}))
	t.Cleanup(p.Close)
	return p
}

// post checks the fault of a request, and how many the server has had by then.
func (p *platform) post(ctx context.Context, t *testing.T, path string, want chat.SendFault, received int32) {
	t.Helper()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.URL+path+"?s3cr3t", strings.NewReader("hello"))
	if err != nil {
		t.Fatal(err)
	}
	var got chat.SendError
	response, err := p.client.Do(request)
	if failure, failed := errors.AsType[*chat.SendError](err); failed {
		got = *failure
	} else {
		response.Body.Close()
	}
	if got.Fault != want || p.received.Load() != received || strings.Contains(got.Detail, "s3cr3t") {
		t.Fatalf("got %+v after %d requests, want %q after %d", got, p.received.Load(), want, received)
	}
}

func TestCutRequestIsUnknownAndNotRepeated(t *testing.T) {
	p := start(t)
	p.post(t.Context(), t, "/", "", 1)
	p.post(t.Context(), t, "/cut", chat.Unknown, 2)
}

func TestRefusedConnectionIsLater(t *testing.T) {
	p := start(t)
	p.Close()
	p.post(t.Context(), t, "/", chat.Later, 0)
}

// The first try fills the buffer of a dead connection, and the transport's second cannot connect.
func TestDeadIdleConnectionIsLater(t *testing.T) {
	p := start(t)
	p.post(t.Context(), t, "/", "", 1)
	_ = p.Listener.Close()
	breakConn := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { _ = got.Conn.Close() }}
	p.post(httptrace.WithClientTrace(t.Context(), breakConn), t, "/", chat.Later, 1)
}
