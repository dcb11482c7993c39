package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/openclaw-go/openclaw/adapters/protocol"
	"github.com/openclaw-go/openclaw/tools/faketelegram"
)

var trials = []trial{
	{"A message from the terminal", "message is over the limit of 4 MB", func(c *capped) string {
		return c.printed(endless("", "word "), "agent", "--message-file", "-")
	}},
	{"A message over the WebSocket", "message is over the limit of 4 MB", func(c *capped) string {
		web := c.webChat()
		defer web.client.Close()
		_, err := protocol.ChatSend.Call(c.ctx, web.client, protocol.SendParams{Message: prose(20 << 20)})
		return fmt.Sprint(err)
	}},
	{"A message over HTTP", "message is over the limit of 4 MB", func(c *capped) string {
		body := value(json.Marshal(object{"model": "openclaw", "messages": []object{{"role": "user", "content": prose(16 << 20)}}}))
		return c.posted("/v1/chat/completions", token, strings.NewReader(string(body)))
	}},
	{"An attachment from a chat", "over the limit of 1 MB", func(c *capped) string {
		c.untilSeen(func(tag string) {
			c.bot.Say(faketelegram.Direct(2*firstChat), 2*firstChat, tag, c.bot.WithPhoto(make([]byte, 19<<20)))
		})
		return *c.peers.lastRequest.Load()
	}},
	{"A file to send", "to 50 MB", func(c *capped) string {
		return c.printed(nil, "message", "send", "--channel", "telegram", "--target", fmt.Sprint(firstChat), "--media", c.hugeFile("film.mp4"))
	}},
	{"A WebSocket frame", "frame is over the limit of 26214400 bytes", (*capped).endlessFrame},
	{"An HTTP body", "body is over the limit of 20971520 bytes", func(c *capped) string {
		return c.posted("/v1/chat/completions", token, endless("", " "))
	}},
	{"A hook's body", "body is over the limit of 262144 bytes", func(c *capped) string { return c.posted("/hooks/agent", hookToken, endless("", " ")) }},
	{"A webhook's body", "413", func(c *capped) string { return c.posted(webhookPath, "", endless("", " ")) }},

	{"A config's size", "larger than 8 MiB", func(c *capped) string {
		must(os.Rename(c.hugeFile("next"), c.path("openclaw.json")))
		return c.logged("larger than")
	}},
	{"A config's nesting", "nested more than 64 deep", func(c *capped) string { return c.reloaded(strings.Repeat("[", 8<<20), "nested") }},
	{"A config's values", "more than 500000 values", func(c *capped) string { return c.reloaded("["+strings.Repeat("0,", 4<<20-1), "values") }},
	{"Includes, in values", "more than 500000 values", func(c *capped) string {
		must(os.WriteFile(c.path("part"), []byte("["+strings.Repeat("{a:0,b:0,c:0},", 120_000)+"]"), 0o600))
		return c.reloaded("{$include: ["+strings.Repeat("'part',", 100)+"]}", "values")
	}},
	{"Includes, in depth", "nested more than 10 deep", func(c *capped) string { return c.reloaded(c.includes(100, 1), "nested") }},
	{"Includes, in number", "more than 1000 files", func(c *capped) string { return c.reloaded(c.includes(9, 10), "files") }},
	{"A `.env` file", "larger than 1 MiB", func(c *capped) string {
		must(os.Rename(c.hugeFile("next"), c.path(".env")))
		return c.logged("larger than")
	}},

	{"A workspace file", "cut to fit", func(c *capped) string {
		c.hugeFile("workspace/AGENTS.md")
		c.hello(2 * firstChat)
		return *c.peers.lastRequest.Load()
	}},
	{"A skill", "larger than 1 MB", func(c *capped) string {
		c.hugeFile("workspace/skills/huge/SKILL.md")
		c.printed(nil, "agent", "-m", "Hello")
		return c.logged("a skill is left out")
	}},
	{"A file to `read`", "Line 1 goes on", func(c *capped) string { return c.called("read", object{"path": c.hugeFile("workspace/huge")}) }},
	{"A file to `edit`", "larger than 16 MB", func(c *capped) string {
		return c.called("edit", object{"path": c.hugeFile("workspace/huge"), "oldText": "a", "newText": "b"})
	}},
	{"A command's output", "bytes left out", func(c *capped) string {
		return c.called("exec", object{"command": fmt.Sprint("yes | head -c ", gigabyte)})
	}},
	{"A web page", "The page goes on", func(c *capped) string { return c.called("web_fetch", object{"url": c.peers.url + "/page"}) }},
	{"An MCP result", "more than 16 MB", func(c *capped) string { return c.called("fake__echo", object{}) }},

	{"A model's text", "over the limit of 16 MB", streamed(http.StatusOK, "", piece(object{"content": prose(1000)}))},
	{"A model's tool call", "over the limit of 16 MB", streamed(http.StatusOK, "",
		piece(object{"tool_calls": []object{{"function": object{"name": "write", "arguments": prose(1000)}}}}))},
	{"One line from a model", "over 32 MB", streamed(http.StatusOK, "data: ", "x")},
	{"A model's empty pieces", "over 32 MB", streamed(http.StatusOK, "", piece(object{}))},
	{"A model's error", "No such thing", streamed(http.StatusBadRequest, "No such thing. ", "x")},
}

// printed is all that a command prints, whether or not it fails.
func (c *capped) printed(input io.Reader, args ...string) string {
	cmd := c.command(args...)
	cmd.Stdin = input
	output, err := cmd.CombinedOutput()
	return fmt.Sprint(string(output), err)
}

func (c *capped) posted(path, bearer string, body io.Reader) string {
	request := value(http.NewRequestWithContext(c.ctx, http.MethodPost, "http://"+c.address+path, body))
	request.Header.Set("Authorization", "Bearer "+bearer)
	response, err := http.DefaultClient.Do(request)
	must(err)
	defer response.Body.Close()
	return response.Status + ": " + string(value(io.ReadAll(response.Body)))
}

func (c *capped) endlessFrame() string {
	conn, _, err := websocket.Dial(c.ctx, "ws://"+c.address, nil) //nolint:bodyclose // the library closes it
	must(err)
	defer func() { _ = conn.CloseNow() }()
	must(wsjson.Write(c.ctx, conn, protocol.Frame{Type: protocol.RequestFrame, Method: string(protocol.Connect), Params: value(json.Marshal(
		protocol.ConnectParams{MinProtocol: protocol.Version, MaxProtocol: protocol.Version, Auth: protocol.Auth{Token: token}}))}))
	frame := value(conn.Writer(c.ctx, websocket.MessageText))
	go func() { _, _ = io.Copy(frame, endless("", " ")) }() // until the connection closes
	for {
		if _, _, err := conn.Read(c.ctx); err != nil {
			return err.Error()
		}
	}
}

// hugeFile makes a gigabyte of one line, which past its first words takes no disk.
func (c *capped) hugeFile(name string) (path string) {
	path = c.path(name)
	must(os.MkdirAll(filepath.Dir(path), 0o700))
	must(os.WriteFile(path, []byte(strings.Repeat("word ", 200)), 0o600))
	must(os.Truncate(path, gigabyte))
	return path
}

// logged waits until the gateway has printed a word.
func (c *capped) logged(word string) string {
	for !strings.Contains(c.output(), word) {
		c.pause(time.Millisecond)
	}
	return c.output()
}

func (c *capped) reloaded(config, word string) string {
	must(os.WriteFile(c.path("openclaw.json"), []byte(config), 0o600))
	return c.logged(word)
}

// includes is a config with so many levels of files below it, each of which includes the next so many times.
func (c *capped) includes(levels, times int) (config string) {
	config = "{}"
	for level := range levels {
		name := fmt.Sprint("level", level)
		must(os.WriteFile(c.path(name), []byte(config), 0o600))
		config = "{$include: [" + strings.Repeat("'"+name+"',", times) + "]}"
	}
	return config
}

// called has the model call a tool for the owner, and returns what it is told.
func (c *capped) called(name string, arguments object) string {
	call := object{"id": "call", "function": object{"name": name, "arguments": string(value(json.Marshal(arguments)))}}
	c.peers.answerOnce(http.StatusOK, strings.NewReader(piece(object{"tool_calls": []object{call}})+"data: [DONE]\n\n"))
	c.printed(nil, "agent", "-m", "Hello")
	_, result, _ := strings.Cut(*c.peers.lastRequest.Load(), `"role":"tool"`)
	return result
}

// streamed has the model answer without end.
func streamed(status int, head, unit string) func(*capped) string {
	return func(c *capped) string {
		c.peers.answerOnce(status, endless(head, unit))
		return c.printed(nil, "agent", "-m", "Hello")
	}
}

func piece(delta object) string {
	return fmt.Sprintf("data: %s\n\n", value(json.Marshal(object{"choices": []object{{"delta": delta}}})))
}
