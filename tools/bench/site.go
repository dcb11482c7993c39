package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/google/renameio/v2"

	"github.com/openclaw-go/openclaw/tools/faketelegram"
)

const (
	token = "bench-token-0123456789abcdef"
	// patience bounds the wait for a start, a stop or a reply.
	patience = 2 * time.Minute
)

type object = map[string]any

// site is one program in a scratch home, with fakes of its own.
type site struct {
	ctx           context.Context
	program, home string
	address       string
	config        object
	env           []string
	gateway       *exec.Cmd
	slow          bool

	bot    *faketelegram.Bot
	model  *model
	polled chan time.Time
	// awaited has a chan time.Time for the tag of each turn under way.
	awaited sync.Map
}

// site gives every contender the same config: each sender is admitted, to a session of their own.
func (b *bench) site(program string) *site {
	s := &site{ctx: b.ctx, program: program, slow: program == b.original, home: value(os.MkdirTemp(b.dir, "")), model: new(model), polled: make(chan time.Time, 1)}
	b.sites = append(b.sites, s)
	telegram := faketelegram.New()
	s.bot = telegram.AddBot(100, "bench_bot")
	s.bot.Intercept(s.observe)
	telegramURL, modelURL := httptest.NewServer(telegram).URL, httptest.NewServer(s.model).URL+"/v1"

	free := value(net.Listen("tcp", "127.0.0.1:0"))
	s.address = free.Addr().String()
	must(free.Close())
	must(os.MkdirAll(s.path("workspace"), 0o700))
	must(os.WriteFile(s.path("workspace/note.txt"), []byte(prose(2000)), 0o600))
	s.env = []string{"HOME=" + s.home, "TMPDIR=" + b.dir, "PATH=" + os.Getenv("PATH"), "BENCH_BOT=" + telegramURL + "/bot" + s.bot.Token(), "BENCH_MODEL=" + modelURL, delayVariable + "=0"}
	s.config = object{
		"gateway": object{
			"mode": "local", "bind": "loopback", "port": free.Addr().(*net.TCPAddr).Port, "auth": object{"mode": "token", "token": token},
			"http": object{"endpoints": object{"chatCompletions": object{"enabled": true}}},
		},
		"logging": object{"file": filepath.Join(s.home, "output.log")},
		"update":  object{"checkOnStart": false}, "discovery": object{"mdns": object{"mode": "off"}},
		"session": object{"dmScope": "per-channel-peer", "reset": object{"mode": "idle", "idleMinutes": 100 * 365 * 24 * 60}},
		"models": object{"providers": object{"fake": object{
			"baseUrl": modelURL, "apiKey": "bench-key", "api": "openai-completions",
			"models": []object{{"id": "one", "name": "one", "contextWindow": 1_000_000, "maxTokens": 8192}},
		}}},
		"agents": object{"defaults": object{
			"model": object{"primary": "fake/one"}, "workspace": s.path("workspace"), "skipBootstrap": true,
			"heartbeat": object{"every": "0m"}, "maxConcurrent": 1000,
		}},
		"channels": object{"telegram": object{
			"enabled": true, "botToken": s.bot.Token(), "apiRoot": telegramURL,
			"dmPolicy": "open", "allowFrom": []string{"*"}, "streaming": object{"mode": "off"},
		}},
	}
	s.writeConfig()
	return s
}

func (s *site) path(name string) string { return filepath.Join(s.home, ".openclaw", name) }

func (s *site) writeConfig() {
	must(renameio.WriteFile(s.path("openclaw.json"), value(json.MarshalIndent(s.config, "", "  ")), 0o600))
}

func (s *site) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.ctx, s.program, args...)
	cmd.Dir, cmd.Env = s.home, s.env
	return cmd
}

func (s *site) output() string {
	return string(value(os.ReadFile(filepath.Join(s.home, "output"))))
}

func (s *site) lastOutput() string {
	text := s.output()
	return text[max(0, len(text)-3000):]
}

// start runs the gateway, and returns how long it took to poll Telegram.
func (s *site) start() time.Duration {
	output := value(os.Create(filepath.Join(s.home, "output")))
	defer output.Close()
	cmd := s.command("gateway")
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = output, output, &syscall.SysProcAttr{Setpgid: true}
	s.pause(50 * time.Millisecond) // for the last gateway's last poll to arrive
	select {
	case <-s.polled:
	default:
	}
	began := time.Now()
	must(cmd.Start())
	s.gateway = cmd
	return s.await(s.polled, "a poll").Sub(began)
}

// end signals the gateway and what it started, and waits for it.
func (s *site) end(signal syscall.Signal) {
	if s.gateway == nil {
		return
	}
	group := -s.gateway.Process.Pid
	overdue := time.AfterFunc(patience, func() { _ = syscall.Kill(group, syscall.SIGKILL) })
	defer overdue.Stop()
	_ = syscall.Kill(group, signal) // it may have ended
	_ = s.gateway.Wait()            // the signal is its error
	s.gateway = nil
}

func (s *site) stop() { s.end(syscall.SIGTERM) }

func (s *site) await(signal <-chan time.Time, what string) (at time.Time) {
	select {
	case at = <-signal:
	case <-s.ctx.Done():
		must(s.ctx.Err())
	case <-time.After(patience):
		must(fmt.Errorf("waited in vain for %s; the gateway last printed:\n%s", what, s.lastOutput()))
	}
	return at
}

func (s *site) pause(d time.Duration) {
	select {
	case <-time.After(d):
	case <-s.ctx.Done():
		must(s.ctx.Err())
	}
}

// cli times a command, which must succeed.
func (s *site) cli(args ...string) time.Duration {
	var complaint strings.Builder
	cmd := s.command(args...)
	cmd.Stdout, cmd.Stderr = io.Discard, &complaint
	return timed(func() {
		if err := cmd.Run(); err != nil {
			must(fmt.Errorf("%q: %w: %.500s", args, err, &complaint))
		}
	})
}
