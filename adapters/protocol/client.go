package protocol

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// Options says where a gateway is, and who is calling.
type Options struct {
	URL  string // ws://host:port
	Auth Auth
	// Name and Version are the client's own.
	Name, Version string
	Caps          []string
	// OnEvent, if set, gets each event in order. No response is read while it runs, so it must not wait for a call.
	OnEvent func(Frame)
}

// Client is one connection. It is safe for concurrent use, and does not reconnect.
type Client struct {
	Hello Hello

	socket *websocket.Conn
	life   context.Context
	end    context.CancelCauseFunc

	mu      sync.Mutex
	lastID  int
	waiting map[string]chan Frame
}

// Dial connects and signs in. ctx bounds only that. A refusal is an *Error.
func Dial(ctx context.Context, o Options) (*Client, error) {
	socket, _, err := websocket.Dial(ctx, o.URL, nil)
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(MaxBuffered)
	c := &Client{socket: socket, waiting: map[string]chan Frame{}}
	c.life, c.end = context.WithCancelCause(context.WithoutCancel(ctx))
	var challenge Frame
	if err = wsjson.Read(ctx, socket, &challenge); err == nil {
		go c.read(o.OnEvent)
		c.Hello, err = Connect.Call(ctx, c, ConnectParams{
			MinProtocol: Version, MaxProtocol: Version, Role: "operator", Scopes: []string{"operator.admin"}, Auth: o.Auth, Caps: o.Caps,
			Client: ClientInfo{ID: o.Name, Version: o.Version, Platform: runtime.GOOS, Mode: "cli"},
		})
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close hangs up.
func (c *Client) Close() {
	c.end(errors.New("the connection is closed"))
	_ = c.socket.CloseNow() // it may be closed already
}

// Done is closed once the connection has ended, and Err then says why.
func (c *Client) Done() <-chan struct{} { return c.life.Done() }

// Err is nil while the connection lasts.
func (c *Client) Err() error { return context.Cause(c.life) }

func (c *Client) read(onEvent func(Frame)) {
	for {
		var f Frame
		ctx, cancel := context.WithTimeout(c.life, 2*TickMs*time.Millisecond)
		err := wsjson.Read(ctx, c.socket, &f)
		cancel()
		if err != nil {
			c.end(fmt.Errorf("the connection to the gateway was lost: %w", err))
			return
		}
		if f.Type == EventFrame && onEvent != nil {
			onEvent(f)
		}
		c.mu.Lock()
		select {
		case c.waiting[f.ID] <- f:
		default:
		}
		c.mu.Unlock()
	}
}

// Call makes a request and waits for its result, past a first response that only says Accepted. A refusal is an *Error.
func (m Method[Params, Result]) Call(ctx context.Context, c *Client, params Params) (result Result, err error) {
	encoded, err := json.Marshal(params)
	if err != nil {
		return result, err
	}
	payload, err := c.Request(ctx, string(m), encoded, true)
	if err == nil {
		err = json.Unmarshal(payload, &result)
	}
	return result, err
}

// Request is Call for any method. Unless final is set it returns the first response.
func (c *Client) Request(ctx context.Context, method string, params json.RawMessage, final bool) (json.RawMessage, error) {
	responses := make(chan Frame, 2)
	c.mu.Lock()
	c.lastID++
	id := strconv.Itoa(c.lastID)
	c.waiting[id] = responses
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.waiting, id)
	}()

	request, err := json.Marshal(Frame{Type: RequestFrame, ID: id, Method: method, Params: params})
	if err != nil {
		return nil, err
	}
	if len(request) > MaxPayload { // the gateway would hang up on the other calls too
		return nil, FrameTooLarge(MaxPayload)
	}
	if err := c.socket.Write(ctx, websocket.MessageText, request); err != nil {
		return nil, err
	}
	for {
		var f Frame
		select {
		case f = <-responses:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-c.Done():
			if len(responses) == 0 {
				return nil, c.Err()
			}
			f = <-responses
		}
		if f.Error != nil {
			return nil, f.Error
		}
		var first struct{ Status string }
		if !final || method != string(Agent) || json.Unmarshal(f.Payload, &first) != nil || first.Status != Accepted {
			return f.Payload, nil
		}
	}
}
