package server_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/openclaw-go/openclaw/adapters/configfile"
	"github.com/openclaw-go/openclaw/adapters/host"
	"github.com/openclaw-go/openclaw/adapters/metrics"
	"github.com/openclaw-go/openclaw/adapters/protocol"
	"github.com/openclaw-go/openclaw/adapters/server"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/tools/fakemodel"
	"github.com/openclaw-go/openclaw/tools/faketelegram"
	"github.com/openclaw-go/openclaw/tools/world"
)

const (
	token     = "generated-0123456789abcdefghij"
	hookToken = "hook-token-0123456789abcdefghij"
	mainKey   = "agent:main:main"
	patience  = time.Minute
	allOn     = `gateway: {http: {endpoints: {chatCompletions: {enabled: true}}}}, hooks: {enabled: true, token: "` + hookToken + `"},`
)

// gateway is the real engine and server in this process, between a fake Telegram and a fake model.
type gateway struct {
	testing.TB
	*server.Server
	ctx     context.Context
	address string
	base    string
	model   *fakemodel.Server
	bot     *faketelegram.Bot
}

func start(t *testing.T, settings string) *gateway {
	t.Parallel()
	return launch(t, settings)
}

func launch(t testing.TB, settings string) *gateway {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	telegram := faketelegram.New()
	g := &gateway{TB: t, ctx: ctx, model: &fakemodel.Server{}, bot: telegram.AddBot(100, "test_bot")}
	g.model.Always(world.Parrot)
	model, platform := httptest.NewServer(g.model), httptest.NewServer(telegram)
	t.Cleanup(model.Close)
	t.Cleanup(platform.Close)
	g.base = fmt.Sprintf(`agents: {defaults: {model: "fake/one"}, list: [{id: "main"}, {id: "work"}]},
		models: {providers: {fake: {baseUrl: "%s/v1", models: [{id: "one", input: ["text", "image"], cost: {output: 1000}}, {id: "two", name: "The second"}]}}},
		channels: {telegram: {name: "Front desk", apiRoot: %q, botToken: %q, allowFrom: [%d], streaming: {mode: "off"}}},
		messages: {queue: {debounceMs: 0}}, session: {reset: {mode: "none"}},`, model.URL, platform.URL, g.bot.Token(), world.Ana)

	home := t.TempDir()
	paths := configfile.Paths{Home: home, StateDir: home, Config: filepath.Join(home, "openclaw.json")}
	h, err := host.Open(ctx, host.Environment{Paths: paths, Version: "test", Logger: slog.New(slog.DiscardHandler)}, true)
	g.must(err)
	t.Cleanup(func() { g.must(h.Close()) })
	counts := metrics.New(h.Journal)
	running, err := h.Serve(g.load(paths, settings), counts.Observe)
	g.must(err)
	g.Server = server.New(server.Options{
		Host: h, Engine: running, Token: token, Metrics: counts.Handler(running, func() time.Duration { return 0 }),
		Settings: func() config.Gateway { return running.Rules().Config.Gateway },
		Pages:    http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "the page") }),
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.must(err)
	g.address = listener.Addr().String()
	served := make(chan error)
	go func() { served <- g.Serve(t.Context(), listener) }()
	t.Cleanup(func() { g.must(<-served) })
	return g
}

func (g *gateway) load(paths configfile.Paths, settings string) *configfile.Loaded {
	g.must(os.WriteFile(paths.Config, []byte("{"+g.base+settings+"}"), 0o600))
	loaded, err := configfile.Load(paths, nil)
	g.must(err)
	return loaded
}

func (g *gateway) must(err error) {
	if g.Helper(); err != nil {
		g.Fatal(err)
	}
}

func (g *gateway) same(got, want any) {
	g.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		g.Fatalf("-want +got:\n%s", diff)
	}
}

func (g *gateway) has(got any, parts ...string) {
	g.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			g.Fatalf("%q is not in %v", part, got)
		}
	}
}

func (g *gateway) telegram(from int64, text string, options ...faketelegram.Option) {
	g.bot.Say(faketelegram.Direct(from), from, text, options...)
}

// halves has the model write some pieces, and the rest once release is called.
func (g *gateway) halves(rest string, first ...string) (release func()) {
	released := make(chan struct{})
	g.model.Next(func(_ *fakemodel.Request, reply *fakemodel.Reply) {
		if reply.Say(first...); reply.Hold(released) {
			reply.Say(rest)
		}
	})
	return func() { close(released) }
}

// request takes headers as names and values in turn.
func (g *gateway) request(ctx context.Context, method, path, body string, headers ...string) *http.Response {
	g.Helper()
	r, err := http.NewRequestWithContext(ctx, method, "http://"+g.address+path, strings.NewReader(body))
	g.must(err)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	response, err := http.DefaultClient.Do(r)
	g.must(err)
	return response
}

// http gives the status and the body, with a space between.
func (g *gateway) http(method, path, body string, headers ...string) string {
	g.Helper()
	response := g.request(g.ctx, method, path, body, headers...)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	g.must(err)
	return fmt.Sprint(response.StatusCode, " ", string(content))
}

type client struct {
	*gateway
	conn   *protocol.Client
	events chan protocol.Frame
}

func (g *gateway) dial(auth protocol.Auth) (*client, error) {
	c := &client{gateway: g, events: make(chan protocol.Frame, 10_000)}
	var err error
	c.conn, err = protocol.Dial(g.ctx, protocol.Options{URL: "ws://" + g.address, Auth: auth, Caps: []string{protocol.ToolEvents}, OnEvent: func(f protocol.Frame) { c.events <- f }})
	if err == nil {
		g.Cleanup(c.conn.Close)
	}
	return c, err
}

func (g *gateway) connect() *client {
	g.Helper()
	c, err := g.dial(protocol.Auth{Token: token})
	g.must(err)
	return c
}

func call[Params, Result any](c *client, method protocol.Method[Params, Result], params Params) Result {
	c.Helper()
	result, err := method.Call(c.ctx, c.conn, params)
	c.must(err)
	return result
}

func refusal[Params, Result any](c *client, method protocol.Method[Params, Result], params Params) error {
	_, err := method.Call(c.ctx, c.conn, params)
	return err
}

// await passes over the events before the first that satisfies a condition.
func await[Payload any](c *client, name protocol.Event[Payload], holds func(Payload) bool) Payload {
	c.Helper()
	for {
		select {
		case f := <-c.events:
			if payload, is := name.From(f); is && holds(payload) {
				return payload
			}
		case <-c.ctx.Done():
			c.Fatalf("the %s event did not come", name)
		}
	}
}

func (c *client) send(id, text string) protocol.Sent {
	c.Helper()
	return call(c, protocol.ChatSend, protocol.SendParams{SessionKey: "main", Message: text, IdempotencyKey: id})
}

func (c *client) ended(id string) protocol.Chat {
	c.Helper()
	return await(c, protocol.ChatEvent, func(e protocol.Chat) bool { return e.RunID == id && e.State != protocol.Delta })
}

func (c *client) turn(text string) protocol.Chat {
	c.Helper()
	return c.ended(c.send("", text).RunID)
}

func (c *client) drafted(text string) protocol.Chat {
	c.Helper()
	return await(c, protocol.ChatEvent, func(e protocol.Chat) bool { return e.State == protocol.Delta && e.Message.Text() == text })
}

func (c *client) transcript(key string) []protocol.Message {
	c.Helper()
	return call(c, protocol.TranscriptPage, protocol.PageParams{SessionKey: key, Limit: 1000}).Messages
}

func lines(messages []protocol.Message) (lines []string) {
	for _, m := range messages {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s: %s", m.Role, m.Text())))
	}
	return lines
}
