// Package socket serves the WebSocket protocol.
package socket

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/openclaw-go/openclaw/adapters/engine"
	"github.com/openclaw-go/openclaw/adapters/host"
	"github.com/openclaw-go/openclaw/adapters/protocol"
	"github.com/openclaw-go/openclaw/adapters/server/draft"
	"github.com/openclaw-go/openclaw/adapters/server/guard"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/routing"
)

// What a client gets before it has signed in.
const (
	connectBytes    = 16 << 10
	connectPatience = 10 * time.Second
)

// Server is the protocol's side of a gateway.
type Server struct {
	host    *host.Host
	engine  *engine.Engine
	guard   *guard.Guard
	hub     hub
	actions actions
	started time.Time
	methods func() map[string]method
}

// New serves a running gateway.
func New(h *host.Host, running *engine.Engine, g *guard.Guard, drafts *draft.Board) *Server {
	s := &Server{host: h, engine: running, guard: g, started: time.Now()}
	s.hub = hub{server: s, Journal: h.Journal, drafts: drafts, clients: map[*client]struct{}{}}
	s.methods = sync.OnceValue(s.table)
	return s
}

func (s *Server) config() *config.Config { return s.engine.Rules().Config }

func now() event.Time { return event.Time(time.Now().UnixMilli()) }

// ServeHTTP holds one connection until it ends, or the request's context does. The caller has checked the origin.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return // Accept has said why
	}
	defer s.guard.Forget(r)
	defer func() { _ = conn.CloseNow() }()

	c := newClient(r.Context(), conn)
	defer c.hangUp()
	connect, params, nonce, err := greet(c)
	if err != nil {
		_ = conn.Close(websocket.StatusPolicyViolation, "the first frame must be a connect request")
		return
	}
	c.epoch, c.tools = s.guard.Epoch(), slices.Contains(params.Caps, protocol.ToolEvents)
	deviceToken, refusal := s.admit(r, params, nonce)
	if refusal == nil {
		leave, err := s.guard.Seat(r)
		if err == nil {
			defer leave()
			c.device = deviceToken
			s.converse(c, response(connect.ID, s.hello(params, deviceToken), nil))
			return
		}
		refusal = &protocol.Error{Code: protocol.Unavailable, Message: err.Error()}
	}
	if conn.Write(c.life, websocket.MessageText, response(connect.ID, nil, refusal)) == nil {
		_ = conn.Close(websocket.StatusPolicyViolation, "connect refused")
	}
}

func greet(c *client) (connect protocol.Frame, params protocol.ConnectParams, nonce string, err error) {
	ctx, cancel := context.WithTimeout(c.life, connectPatience)
	defer cancel()
	nonce = rand.Text()
	if err = c.conn.Write(ctx, websocket.MessageText, notice(protocol.ChallengeEvent, protocol.Challenge{Nonce: nonce, TS: now()})); err == nil {
		err = c.read(ctx, connectBytes, &connect)
	}
	if err == nil && connect.Method != string(protocol.Connect) {
		err = errors.ErrUnsupported
	}
	return connect, params, nonce, errors.Join(err, json.Unmarshal(connect.Params, &params))
}

func (s *Server) admit(r *http.Request, p protocol.ConnectParams, nonce string) (deviceToken string, refusal *protocol.Error) {
	refuse := func(code string, why error) *protocol.Error {
		return &protocol.Error{Code: protocol.InvalidRequest, Message: why.Error(), Details: protocol.ErrorDetails{Code: code}}
	}
	if p.MinProtocol > protocol.Version || p.MaxProtocol < protocol.Version {
		return "", refuse(protocol.WrongProtocol, fmt.Errorf("protocol mismatch: this gateway speaks version %d", protocol.Version))
	}
	if p.Role != "" && p.Role != "operator" {
		return "", refuse(protocol.Unauthorized, errors.New("this gateway takes only the role operator"))
	}
	if err := guard.CheckDevice(p, nonce); err != nil {
		return "", refuse(protocol.BadDevice, err)
	}
	deviceToken, err := s.guard.SignIn(r.Context(), r.RemoteAddr, p.Auth)
	if errors.Is(err, guard.ErrSlowDown) {
		refusal = refuse(protocol.RateLimited, err)
		refusal.RetryAfterMs = guard.Patience.Milliseconds()
	} else if err != nil {
		refusal = refuse(protocol.Unauthorized, err)
	}
	return deviceToken, refusal
}

// signOut revokes the caller's device token, and hangs up on the browser's other tabs.
func (s *Server) signOut(r request, _ protocol.None) (protocol.Done, error) {
	if r.device == "" {
		return protocol.Done{}, errors.New("this connection has no device token to revoke")
	}
	if err := s.guard.Revoke(r.device); err != nil {
		return protocol.Done{}, err
	}
	return protocol.Done{OK: true}, s.hub.current(func() error {
		for c := range s.hub.clients {
			if c.device == r.device && c != r.client {
				c.hangUp()
			}
		}
		return nil
	})
}

func (s *Server) hello(p protocol.ConnectParams, deviceToken string) protocol.Hello {
	agents := agentsOf(s.config())
	scopes := slices.Compact(slices.Sorted(slices.Values(append(p.Scopes, "operator.admin", "operator.read", "operator.write"))))
	return protocol.Hello{
		Type: "hello-ok", Protocol: protocol.Version,
		Server: protocol.Server{Version: s.host.Version, ConnID: rand.Text()},
		Features: protocol.Features{Methods: slices.Sorted(maps.Keys(s.methods())), Events: []string{
			string(protocol.ChallengeEvent), string(protocol.TickEvent), string(protocol.ChatEvent), string(protocol.AgentEvent),
			string(protocol.MessageEvent), string(protocol.ChangedEvent), string(protocol.ActivityEvent), string(protocol.OverviewEvent),
			string(protocol.ErasedEvent),
		}},
		Auth: protocol.Grant{Role: "operator", Scopes: scopes, DeviceToken: deviceToken},
		Snapshot: protocol.Snapshot{
			Presence: s.presence(), Health: protocol.Done{OK: s.engine.DiskFull() == nil}, UptimeMs: time.Since(s.started).Milliseconds(),
			SessionDefaults: protocol.SessionDefaults{
				DefaultAgentID: agents.DefaultID, MainKey: agents.MainKey, Scope: agents.Scope,
				MainSessionKey: string(routing.MainKey(s.config(), agents.DefaultID)),
			},
		},
		Policy: protocol.Policy{MaxPayload: protocol.MaxPayload, MaxBufferedBytes: protocol.MaxBuffered, TickIntervalMs: protocol.TickMs},
	}
}

// converse answers a client's requests, and returns once it has left and they have all ended.
func (s *Server) converse(c *client, hello []byte) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	defer c.hangUp()
	tasks.Go(c.write)
	defer s.hub.join(c, hello)()

	places := make(chan struct{}, requestsAtOnce)
	for {
		var f protocol.Frame
		if c.read(c.life, protocol.MaxPayload, &f) != nil {
			return
		}
		m, known := s.methods()[f.Method]
		r := request{c, f.ID}
		switch {
		case f.Type != protocol.RequestFrame || !known:
			c.send(response(f.ID, nil, fmt.Errorf("unknown method: %.100s", f.Method)))
		case m.inOrder:
			s.answer(r, m, f.Params)
		case len(places) == cap(places):
			c.send(response(f.ID, nil, &protocol.Error{Code: protocol.Unavailable, Message: "too many requests are under way on this connection"}))
		default:
			places <- struct{}{}
			tasks.Go(func() { s.answer(r, m, f.Params); <-places })
		}
	}
}
