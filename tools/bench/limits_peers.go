package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/openclaw-go/openclaw/tools/fakemcp"
)

const (
	hookToken   = "hook-" + token
	webhookPath = "/line"
)

// peers are the servers that send too much: a model, a web site and an MCP server.
type peers struct {
	url         string
	next        atomic.Pointer[http.HandlerFunc]
	lastRequest atomic.Pointer[string]
}

// answerOnce replaces the model's next answer.
func (p *peers) answerOnce(status int, body io.Reader) {
	p.next.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.Copy(w, body) // until the gateway hangs up
	})))
}

// servePeers starts them, and turns on each way in and each tool that a trial needs.
func (c *capped) servePeers() (stop func()) {
	mux := http.NewServeMux()
	mux.HandleFunc("/v1/", func(w http.ResponseWriter, r *http.Request) {
		c.peers.lastRequest.Store(new(peek(r)))
		if next := c.peers.next.Swap(nil); next != nil {
			next.ServeHTTP(w, r)
		} else {
			c.model.ServeHTTP(w, r)
		}
	})
	mux.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.Copy(w, endless("<html>", "<p>Some <b>more</b> words.</p>"))
	})
	tools := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return fakemcp.New() }, nil)
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(peek(r), "tools/call") {
			tools.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.Copy(w, endless(`{"result":"`, "x"))
	})
	server := httptest.NewServer(mux)
	c.peers = &peers{url: server.URL}

	c.config["models"].(object)["providers"].(object)["fake"].(object)["baseUrl"] = server.URL + "/v1"
	c.config["hooks"] = object{"enabled": true, "token": hookToken}
	c.config["mcp"] = object{"servers": object{"fake": object{"url": server.URL + "/mcp"}}}
	c.config["tools"] = object{
		"exec": object{"security": "full", "ask": "off"},
		"web":  object{"fetch": object{"ssrfPolicy": object{"allowedHostnames": []string{"127.0.0.1"}}}},
	}
	channels := c.config["channels"].(object)
	channels["telegram"].(object)["mediaMaxMb"] = 1 // the default is all that Telegram gives a bot
	channels["line"] = object{"channelAccessToken": "line-" + token, "channelSecret": "secret-" + token, "apiRoot": server.URL, "webhookPath": webhookPath}
	c.writeConfig()
	return server.Close
}

// peek reads a request's body, and leaves it to be read again.
func peek(r *http.Request) string {
	body, _ := io.ReadAll(r.Body) // a gateway that was stopped has gone
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	return string(body)
}

// endless is a head, and then a unit for ever.
func endless(head, unit string) io.Reader {
	return io.MultiReader(strings.NewReader(head), &repeating{text: strings.Repeat(unit, 1+(32<<10)/len(unit))})
}

type repeating struct {
	text string
	at   int
}

func (r *repeating) Read(into []byte) (int, error) {
	n := copy(into, r.text[r.at:])
	r.at = (r.at + n) % len(r.text)
	return n, nil
}
