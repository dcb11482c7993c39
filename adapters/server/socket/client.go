package socket

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/openclaw-go/openclaw/adapters/engine"
	"github.com/openclaw-go/openclaw/adapters/protocol"
)

const (
	requestsAtOnce = 256
	writePatience  = time.Minute
	// behindBytes is the backlog from which a client is spared the deltas, each of which the next makes up for.
	behindBytes = 256 << 10
)

// client is one connection. Sending to it never waits: one that does not keep up is dropped.
type client struct {
	conn   *websocket.Conn
	life   context.Context
	hangUp context.CancelFunc
	// epoch is that of the credentials with which it signed in.
	epoch string
	// device is its device token, if it has one.
	device string
	tools  bool

	// What it has subscribed to, under the hub's lock.
	sessions, activity bool
	following          string

	mu      sync.Mutex
	queue   [][]byte
	backlog int
	wake    chan struct{}
}

func newClient(ctx context.Context, conn *websocket.Conn) *client {
	conn.SetReadLimit(-1) // read has its own
	c := &client{conn: conn, wake: make(chan struct{}, 1)}
	c.life, c.hangUp = context.WithCancel(ctx)
	return c
}

// read takes the next frame, or closes the connection with the reason why not.
func (c *client) read(ctx context.Context, limit int, into *protocol.Frame) error {
	_, frame, err := c.conn.Reader(ctx)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(io.LimitReader(frame, int64(limit)+1))
	if err != nil {
		return err
	}
	if len(text) > limit {
		err = protocol.FrameTooLarge(limit)
		_ = c.conn.Close(websocket.StatusMessageTooBig, err.Error()) // it may have gone
	} else if err = json.Unmarshal(text, into); err != nil {
		_ = c.conn.Close(websocket.StatusInvalidFramePayloadData, "the frame is not the protocol's JSON")
	}
	return err
}

func (c *client) send(frame []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.backlog += len(frame); c.backlog > protocol.MaxBuffered {
		c.hangUp()
		return
	}
	c.queue = append(c.queue, frame)
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *client) behind() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.backlog > behindBytes
}

func (c *client) write() {
	defer c.hangUp()
	tick := time.NewTicker(protocol.TickMs * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-c.life.Done():
			return
		case <-tick.C:
			c.send(notice(protocol.TickEvent, protocol.Tick{TS: now()}))
		case <-c.wake:
		}
		for frame := c.take(); frame != nil; frame = c.take() {
			ctx, cancel := context.WithTimeout(c.life, writePatience)
			err := c.conn.Write(ctx, websocket.MessageText, frame)
			if cancel(); err != nil {
				return
			}
		}
	}
}

func (c *client) take() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.queue) == 0 {
		return nil
	}
	frame := c.queue[0]
	c.queue[0], c.queue, c.backlog = nil, c.queue[1:], c.backlog-len(frame)
	return frame
}

// outgoing is a Frame whose payload is encoded with it.
type outgoing struct {
	protocol.Frame
	Payload any `json:"payload,omitzero"`
}

func notice[Payload any](name protocol.Event[Payload], payload Payload) []byte {
	frame, _ := json.Marshal(outgoing{protocol.Frame{Type: protocol.EventFrame, Event: string(name)}, payload}) // no payload has a field that could fail
	return frame
}

func response(id string, result any, err error) []byte {
	f := protocol.Frame{Type: protocol.ResponseFrame, ID: id, OK: new(true)}
	if err == nil {
		var frame []byte
		if frame, err = json.Marshal(outgoing{f, result}); err == nil && len(frame) <= protocol.MaxPayload {
			return frame
		} else if err == nil {
			err = errors.New("the answer is too large for one frame; the command line has no such limit")
		}
	}
	if f.OK = new(false); !errors.As(err, &f.Error) {
		f.Error = &protocol.Error{Code: protocol.InvalidRequest, Message: err.Error()}
	}
	if errors.Is(err, engine.ErrStopped) || errors.Is(err, context.Canceled) {
		f.Error.Code = protocol.Unavailable
	}
	frame, _ := json.Marshal(f) // it holds only strings and numbers
	return frame
}
