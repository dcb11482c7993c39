package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/openclaw-go/openclaw/adapters/protocol"
	"github.com/openclaw-go/openclaw/tools/loggen"
)

// unsaid makes a search read all that it may.
const unsaid = "words that nobody said"

// request asks the gateway's port, and requires success.
func (s *site) request(method, path string, body []byte) string {
	ctx, cancel := context.WithTimeout(s.ctx, patience)
	defer cancel()
	request := value(http.NewRequestWithContext(ctx, method, "http://"+s.address+path, bytes.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	must(err)
	defer response.Body.Close()
	text := string(value(io.ReadAll(response.Body)))
	if response.StatusCode != http.StatusOK {
		must(fmt.Errorf("%s: %s: %.200s", path, response.Status, text))
	}
	return text
}

func (s *site) complete(user int) time.Duration {
	tag := newTag()
	body := value(json.Marshal(object{"model": "openclaw", "user": strconv.Itoa(user), "messages": []object{{"role": "user", "content": tag}}}))
	return timed(func() {
		if answer := s.request(http.MethodPost, "/v1/chat/completions", body); !strings.Contains(answer, tag) {
			must(fmt.Errorf("a completion lacks the model's answer: %.200s", answer))
		}
	})
}

// webChat is a browser's connection.
type webChat struct {
	*site
	client *protocol.Client
}

func (s *site) webChat() webChat {
	return webChat{s, value(protocol.Dial(s.ctx, protocol.Options{
		URL: "ws://" + s.address, Auth: protocol.Auth{Token: token}, Name: "bench", Version: "1",
		OnEvent: func(f protocol.Frame) {
			if f.Event == "chat" {
				s.seen(string(f.Payload))
			}
		},
	}))}
}

// firstToken is the time to the first event that has the model's words, which come in one piece.
func (w webChat) firstToken(session int) time.Duration {
	return w.untilSeen(func(tag string) {
		value(protocol.ChatSend.Call(w.ctx, w.client, protocol.SendParams{SessionKey: fmt.Sprint("web", session), Message: tag}))
	})
}

func (b *bench) interfaces() (columns []column) {
	for _, size := range append([]size{fewSessions}, b.largeSizes()...) {
		s := b.grownTo(size)
		s.start()
		s.settle()
		each := func(name string, turn func(n int) time.Duration) figure {
			return ms(name, percentile(s.oneByOne(20, func(n int) time.Duration { return turn(n % 10) }), 50))
		}
		figures := []figure{
			each("Telegram turn", func(n int) time.Duration { return s.hello(int64(3*firstChat + n)) }),
			each("With a tool round", func(n int) time.Duration { return s.ask(int64(4*firstChat+n), useTool) }),
			each("`/v1/chat/completions`", s.complete),
		}
		web := s.webChat()
		call := func(method, manner string, params object) figure {
			return ms("`"+method+"`"+manner, median(5, func() time.Duration {
				return timed(func() { value(web.client.Request(s.ctx, method, value(json.Marshal(params)), true)) })
			}))
		}
		figures = append(figures, each("WebChat's first token", web.firstToken))
		s.settle()
		columns = append(columns, column{size.name, append(figures,
			call("sessions.list", "", object{"limit": 50}), call("sessions.list", " with a search", object{"limit": 50, "search": "nobody"}),
			call("transcript.page", "", object{"sessionKey": sessionOf(0)}), call("sessions.search", "", object{"text": unsaid}),
			call("activity.list", "", object{}), call("activity.list", " with a filter", object{"fate": "failed"}),
			call("outbox.list", "", object{}), call("health", "", object{}),
		)})
		web.client.Close()
		s.stop()
	}
	return columns
}

func (b *bench) bindings() (columns []column) {
	for _, count := range []int{10, 1000, 10_000} {
		s := b.site(b.ours)
		var bindings []object
		for n := range count { // the chats that speak are bound last
			peer := object{"kind": "direct", "id": strconv.Itoa(firstChat + count - 1 - n)}
			bindings = append(bindings, object{"agentId": "main", "match": object{"channel": "telegram", "peer": peer}})
		}
		s.config["bindings"] = bindings
		s.writeConfig()
		figures := append([]figure{ms("Start to first poll", s.start())}, latencies(s)[0]...)
		s.settle()
		var took time.Duration
		bindings[0]["comment"] = "changed"
		cpu := s.cpuOf(func() {
			s.writeConfig()
			for began := time.Now(); !strings.Contains(s.output(), "config reloaded"); s.pause(time.Millisecond) {
				if took = time.Since(began); took > patience {
					must(fmt.Errorf("no reload; the gateway last printed:\n%s", s.lastOutput()))
				}
			}
		})
		columns = append(columns, column{fmt.Sprint(count, " bindings"), append(figures, ms("From a saved config to its reload", took), ms("CPU of the reload", cpu))})
		s.stop()
	}
	return columns
}

func sessionOf(person int) string {
	return fmt.Sprint("agent:main:telegram:direct:", loggen.FirstSender+person)
}

// commands runs each against a running gateway.
func (b *bench) commands() (columns []column) {
	for _, size := range append([]size{fewSessions}, b.largeSizes()...) {
		s := b.grownTo(size)
		s.start()
		s.settle()
		c := column{name: size.name}
		run := func(times int, name string, more ...string) {
			c.figures = append(c.figures, ms("`"+name+"`", median(times, func() time.Duration { return s.cli(append(strings.Fields(name), more...)...) })))
		}
		run(3, "sessions")
		run(3, "status")
		run(3, "health")
		for _, name := range []string{"why", "replay", "export"} {
			run(3, name+" --session", sessionOf(7))
		}
		// The rest read the whole log, and 100,000 sessions are a million events too.
		if size != mostSessions || b.huge {
			run(1, "usage")
			run(1, "log search", unsaid)
			run(1, "log verify")
			run(1, "replay --verify")
			run(1, "rebuild")
			c.figures = append(c.figures, s.openFiles("The gateway's open files by then"), s.memory("Its peak RSS", "VmHWM"))
			run(1, "backup create", "--output", filepath.Join(s.home, "backup.tar.gz"))
			run(1, "erase --session", sessionOf(7), "--yes")
		}
		if s.stop(); size.events == 0 && (size != mostSessions || b.huge) {
			c.figures = append(c.figures, ms("`import`", b.site(b.ours).cli("import", s.path(""))))
		}
		columns = append(columns, c)
	}
	return columns
}
