package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"pgregory.net/rapid"

	"github.com/openclaw-go/openclaw/adapters/tool"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/tools/fakemcp"
)

func TestMain(m *testing.M) {
	fakemcp.ServeIfAsked()
	m.Run()
}

func fake(more ...config.Unrecorded) config.MCPServer {
	return config.MCPServer{Command: os.Args[0], Args: append([]config.Unrecorded{fakemcp.Argument}, more...)}
}

type bench struct {
	*testing.T
	*Servers
}

// with configures one server, named "s".
func with(t *testing.T, server config.MCPServer) bench {
	t.Parallel()
	b := bench{t, &Servers{Environ: []string{"PATH=" + os.Getenv("PATH"), "OPENAI_API_KEY=ours"}, Logger: slog.New(slog.DiscardHandler)}}
	b.Configure(config.MCP{Servers: map[string]config.MCPServer{"s": server}}, nil)
	t.Cleanup(b.Close)
	return b
}

func (b bench) names() string {
	var names []string
	for _, t := range b.Tools(b.Context()) {
		names = append(names, t.Spec().Name)
	}
	return strings.Join(names, " ")
}

// run gives an error as the model would see it.
func (b bench) run(name, arguments string) tool.Result {
	b.Helper()
	tools := b.Tools(b.Context())
	i := slices.IndexFunc(tools, func(t tool.Tool) bool { return t.Spec().Name == name })
	if i < 0 {
		b.Fatalf("no tool %s in %q: %v", name, b.names(), b.Health(b.Context(), false))
	}
	result, err := tools[i].Run(b.Context(), tool.Call{Arguments: arguments})
	if err != nil {
		result.Content = "error: " + err.Error()
	}
	return result
}

func (b bench) has(got string, want ...string) {
	b.Helper()
	for _, part := range want {
		if !strings.Contains(got, part) {
			b.Errorf("%q is not in %.700q", part, got)
		}
	}
}

func (b bench) same(got, want any) {
	b.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		b.Errorf("got %v, want %v", got, want)
	}
}

func (b bench) until(ready func(state) bool) {
	b.Helper()
	if !ready(b.list(true)[0].await(b.Context(), time.Now().Add(time.Minute), ready)) {
		b.Fatal(b.Health(b.Context(), false))
	}
}

func TestCallsAndTheirResults(t *testing.T) {
	server := fake()
	server.Env = map[string]config.Unrecorded{"OWN": "1"}
	server.ToolFilter = config.ToolFilter{Include: []string{"e*", "p*", "fail", "grow", "new"}, Exclude: []string{"*.exit", "*.spawn"}}
	b := with(t, server)
	b.same(b.names(), "s__echo s__fail s__grow s__picture s__process-env s__process-id")
	b.same(b.run("s__echo", `{"text":"hi"}`).Content, "hi")
	b.same(b.run("s__echo", `[]`).Content, "error: the arguments must be a JSON object")
	b.same(b.run("s__echo", `{"text":"é","times":90000}`).Content, strings.Repeat("é", resultChars)+"\n[Cut at 50000 characters.]")
	b.same(b.run("s__fail", "").Content, "error: no tide today")
	b.same(b.run("s__process-env", "null").Content, "PATH="+os.Getenv("PATH")+" OWN=1")

	picture, files := b.run("s__picture", "{}"), []tool.File{{Name: "image.png", MIME: "image/png", Data: []byte(fakemcp.Picture)}}
	b.same(picture, tool.Result{
		Content: "[image.png, which is also sent to the chat.]", Images: files, Send: files, Details: []byte(`{"port":"marzipan bay"}`),
	})

	b.run("s__grow", `{"text":"new"}`)
	b.until(func(now state) bool { return len(now.tools) == 7 })
	b.same(b.Health(t.Context(), false), []Health{{Name: "s", Connected: true, Tools: 7}})
}

func TestAServerThatDiesIsRestarted(t *testing.T) {
	b := with(t, fake())
	names, first := b.names(), b.run("s__process-id", "").Content
	b.has(b.run("s__process-exit", "").Content, "error: the MCP server s failed")
	b.until(func(now state) bool { return now.failures == 1 })
	b.same(b.names(), names)
	if second := b.run("s__process-id", "").Content; second == first || strings.HasPrefix(second, "error") {
		t.Errorf("%s, then %s", first, second)
	}
}

func TestACallHasALimitedTime(t *testing.T) {
	server := fake()
	server.RequestTimeoutMs = 200
	b := with(t, server)
	b.has(b.run("s__hang", "").Content, "no answer within 200ms")
}

func TestHealthSaysWhyAServerIsDown(t *testing.T) {
	mute := fake("mute")
	mute.ConnectionTimeoutMs = 50
	for want, server := range map[string]config.MCPServer{
		"executable file not found":  {Command: "no-such-mcp-server"},
		"did not answer within 50ms": mute,
		"needs a command":            {},
		"exit status 4: bad key " + config.Redacted: {
			Command: "sh", Args: []config.Unrecorded{"-c", "echo bad key $PAT >&2; exit 4"}, Env: map[string]config.Unrecorded{"PAT": "hush-hush"},
		},
	} {
		t.Run(want, func(t *testing.T) {
			b := with(t, server)
			b.same(b.names(), "")
			b.has(b.Health(t.Context(), true)[0].Error, want)
		})
	}
}

func TestNothingWaitsForAMuteServerButATurn(t *testing.T) {
	b := with(t, fake("mute"))
	b.same(b.Health(t.Context(), false), []Health{{Name: "s"}})
	b.same(b.list(false)[0].ended == nil, true)
	b.Start()
	b.same(b.Health(t.Context(), false), []Health{{Name: "s"}})
	stopped, stop := context.WithCancel(t.Context())
	stop()
	b.same(len(b.Tools(stopped)), 0)
}

func TestAReloadRestartsOnlyWhatChangedAndEndsItsChildren(t *testing.T) {
	b := with(t, fake())
	fifo := filepath.Join(t.TempDir(), "held")
	b.same(syscall.Mkfifo(fifo, 0o600), nil)
	first := b.run("s__process-id", "").Content
	b.run("s__process-spawn", `{"text":"`+fifo+`"}`)
	held, err := os.Open(fifo)
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()

	b.Configure(config.MCP{Servers: map[string]config.MCPServer{"s": fake(), "t": fake(), "off": {Enabled: new(false)}}}, nil)
	b.same(b.run("s__process-id", "").Content, first)
	b.same(b.run("t__echo", `{"text":"hi"}`).Content, "hi")
	b.Configure(config.MCP{Servers: map[string]config.MCPServer{"s": fake("changed")}}, nil)
	b.same(b.run("s__process-id", "").Content == first, false)
	b.same(len(b.Health(t.Context(), false)), 1)

	_ = held.SetReadDeadline(time.Now().Add(30 * time.Second)) // not every system has deadlines on a FIFO
	_, err = io.ReadAll(held)
	b.same(err, nil)
}

func TestOverHTTP(t *testing.T) {
	one := func(*http.Request) *sdk.Server { return fakemcp.New() }
	for _, c := range []struct {
		handler    http.Handler
		transport  config.MCPTransport
		key, fault string
	}{
		{sdk.NewStreamableHTTPHandler(one, nil), config.OverHTTP, "right-key", ""},
		{sdk.NewStreamableHTTPHandler(one, &sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true}), "", "right-key", ""},
		{sdk.NewSSEHandler(one, nil), config.OverSSE, "right-key", ""},
		{sdk.NewSSEHandler(one, nil), "", "right-key", ""},
		{nil, "", "wrong-key", "Unauthorized"},
		{http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), "", "right-key", "EOF"},
	} {
		t.Run(fmt.Sprintf("%T %s", c.handler, c.transport), func(t *testing.T) {
			web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("Authorization") != "Bearer right-key" {
					w.WriteHeader(http.StatusUnauthorized)
					return
				}
				c.handler.ServeHTTP(w, r)
			}))
			t.Cleanup(web.Close)
			b := with(t, config.MCPServer{
				URL: config.Endpoint(web.URL + "/s/hush-hush/mcp"), Transport: c.transport,
				Headers: map[string]config.Secret{"Authorization": config.Secret("Bearer " + c.key)},
			})
			if c.fault == "" {
				b.same(b.run("s__echo", `{"text":"hi"}`).Content, "hi")
				return
			}
			problem := b.Health(t.Context(), true)[0].Error
			b.has(problem, c.fault)
			b.same(strings.Contains(problem, "hush"), false)
		})
	}
}

func TestAMessageThatIsTooLarge(t *testing.T) {
	web := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return fakemcp.New() }, &sdk.StreamableHTTPOptions{JSONResponse: true}))
	t.Cleanup(web.Close)
	for name, server := range map[string]config.MCPServer{"program": fake(), "web": {URL: config.Endpoint(web.URL)}} {
		t.Run(name, func(t *testing.T) {
			b := with(t, server)
			b.has(b.run("s__echo", fmt.Sprintf(`{"text":"x","times":%d}`, 16<<20)).Content, "more than 16 MB")
		})
	}
}

func TestNamesAreDistinctAndAcceptable(t *testing.T) {
	acceptable := regexp.MustCompile(`^[A-Za-z][\w-]{3,63}$`)
	word := rapid.OneOf(rapid.StringMatching(`[aA_.1é]{0,4}`), rapid.StringMatching(`a{28}[_b]{0,40}`))
	rapid.Check(t, func(t *rapid.T) {
		prefixes, seen := names{}, map[string]bool{}
		for _, name := range rapid.SliceOfN(word, 1, 5).Draw(t, "servers") {
			var listed []*sdk.Tool
			for _, own := range rapid.SliceOfN(word, 1, 5).Draw(t, "tools") {
				listed = append(listed, &sdk.Tool{Name: own})
			}
			for _, offered := range (&server{prefix: prefixes.server(name)}).offer(listed) {
				name := strings.ToLower(offered.Spec().Name)
				if seen[name] || !acceptable.MatchString(name) {
					t.Fatal(name)
				}
				seen[name] = true
			}
		}
	})
}

func TestASchemasTopIsAPlainObject(t *testing.T) {
	for given, want := range map[string]string{
		`null`: `{"properties":{},"type":"object"}`,
		`{"$schema":"x","type":"object","required":null,"additionalProperties":false}`:   `{"additionalProperties":false,"properties":{},"type":"object"}`,
		`{"anyOf":[{"properties":{"b":{}},"required":["b"]},{"properties":{"a":{}}},1]}`: `{"properties":{"a":{},"b":{}},"type":"object"}`,
	} {
		var schema any
		_ = json.Unmarshal([]byte(given), &schema)
		if got, err := objectSchema(schema); got != want || err != nil {
			t.Errorf("%s gave %s, %v", given, got, err)
		}
	}
}

func TestFilesForTheModelAloneAreNotSent(t *testing.T) {
	image := &sdk.ImageContent{Data: []byte(fakemcp.Picture), Annotations: &sdk.Annotations{Audience: []sdk.Role{"assistant"}}}
	result, err := resultOf(&sdk.CallToolResult{Content: slices.Repeat([]sdk.Content{image}, 20)})
	if len(result.Images) != mostFiles || len(result.Send) != 0 || err != nil {
		t.Errorf("%d shown, %d sent, %v", len(result.Images), len(result.Send), err)
	}
}
