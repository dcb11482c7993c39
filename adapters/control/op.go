// Package control holds the work of each command that needs the log.
//
// Only one process can have the log open. So an Op is written once, against a host, and a Client
// runs it in the gateway if one is running and in its own process if not.
package control

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/openclaw-go/openclaw/adapters/host"
	"github.com/openclaw-go/openclaw/eventlog"
)

// Op takes a Request and yields Items. Both must survive a trip through JSON.
type Op[Request, Item any] struct {
	name string
	need need
	run  func(context.Context, *host.Host, Request, Out[Item]) error
}

// need says whether an Op needs a log to be made where there is none.
type need bool

const (
	reads  need = false
	writes need = true
)

// Out receives an Op's results. An Op finds every field set; a caller need only set Item.
type Out[Item any] struct {
	Item func(Item) error
	// Progress says how far the work has come. A total of 0 is unknown. With a total, it is cheap enough to call at every step.
	Progress func(done, total int64)
	// Pause says that no item may come for a while, so that those so far should be shown.
	Pause func() error
}

func (o Out[Item]) complete() Out[Item] {
	if o.Progress == nil {
		o.Progress = func(int64, int64) {}
	}
	if o.Pause == nil {
		o.Pause = func() error { return nil }
	}
	return o
}

// served is every Op by name, as the socket runs it.
var served = map[string]func(context.Context, *host.Host, json.RawMessage, *bufio.Writer) error{}

func define[Request, Item any](name string, need need, work func(context.Context, *host.Host, Request, Out[Item]) error) Op[Request, Item] {
	run := func(ctx context.Context, h *host.Host, request Request, out Out[Item]) error {
		h.AwaitRows()
		return work(ctx, h, request, out)
	}
	served[name] = func(ctx context.Context, h *host.Host, arguments json.RawMessage, w *bufio.Writer) error {
		var request Request
		if err := json.Unmarshal(arguments, &request); err != nil {
			return err
		}
		encoder, told := json.NewEncoder(w), int64(-1)
		return run(ctx, h, request, Out[Item]{
			Item: func(item Item) error { return encoder.Encode(frame[Item]{Item: &item}) },
			Progress: func(done, total int64) {
				if total > 0 {
					// So few frames fit in the socket's buffer, so a client that has stopped reading holds nothing up.
					percent := 100 * done / total
					if percent == told {
						return
					}
					told = percent
				}
				if encoder.Encode(frame[Item]{Progress: &[2]int64{done, total}}) == nil {
					_ = w.Flush() // the next item meets the same error
				}
			},
			Pause: w.Flush,
		})
	}
	return Op[Request, Item]{name, need, run}
}

// call and frame are the socket's lines of JSON: one call, and frames until one has End.
type call[Request any] struct {
	Op      string  `json:"op"`
	Request Request `json:"request"`
}

type frame[Item any] struct {
	Item     *Item     `json:"item,omitzero"`
	Progress *[2]int64 `json:"progress,omitzero"`
	End      bool      `json:"end,omitzero"`
	Error    string    `json:"error,omitzero"`
}

// Client runs Ops on a state folder.
type Client struct{ host.Environment }

// quietWait is how long we wait without a word for a gateway that is starting or stopping, or for another command.
const quietWait = 2 * time.Second

// ErrGatewayRunning says that a gateway has the log.
var ErrGatewayRunning = errors.New("a gateway is already running on this state folder")

// Reach returns a connection to the gateway, or else the log itself. Exactly one of the three is set.
func (c Client) Reach(ctx context.Context, create bool) (net.Conn, *host.Host, error) {
	notice := sync.OnceFunc(func() {
		c.Logger.Info("Waiting for the event log. Another openclaw command has it, or a gateway whose socket in " + c.Paths.StateDir + " was deleted.")
	})
	for began := time.Now(); ; {
		if conn, err := dial(c.Paths.StateDir); err == nil {
			return conn, nil, nil
		}
		h, err := host.Open(ctx, c.Environment, create)
		if !errors.Is(err, eventlog.ErrLocked) {
			return nil, h, err
		}
		if time.Since(began) > quietWait {
			notice()
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return nil, nil, context.Cause(ctx)
		}
	}
}

// Own opens the log for a process that cannot share it.
func (c Client) Own(ctx context.Context) (*host.Host, error) {
	conn, h, err := c.Reach(ctx, true)
	if conn != nil {
		return nil, errors.Join(fmt.Errorf("%w (%s)", ErrGatewayRunning, c.Paths.StateDir), conn.Close())
	}
	return h, err
}

// Call runs the Op, and hands over its items as they come.
func (op Op[Request, Item]) Call(ctx context.Context, c Client, request Request, out Out[Item]) error {
	conn, h, err := c.Reach(ctx, bool(op.need))
	switch {
	case err != nil:
		return err
	case h != nil:
		return errors.Join(orCause(ctx, op.run(ctx, h, request, out.complete())), h.Close())
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	return orCause(ctx, op.remote(conn, request, out.complete()))
}

// orCause says why the work was stopped, and not how it noticed.
func orCause(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// One runs an Op that yields one item.
func (op Op[Request, Item]) One(ctx context.Context, c Client, request Request) (only Item, err error) {
	err = op.Call(ctx, c, request, Out[Item]{Item: func(item Item) error { only = item; return nil }})
	return only, err
}

func (op Op[Request, Item]) remote(conn io.ReadWriter, request Request, out Out[Item]) error {
	if err := json.NewEncoder(conn).Encode(call[Request]{op.name, request}); err != nil {
		return err
	}
	lines := bufio.NewReaderSize(conn, 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return errors.New("the gateway stopped before it had answered")
		}
		var f frame[Item]
		switch err = json.Unmarshal(line, &f); {
		case f.Error != "":
			return errors.New(f.Error)
		case err != nil || f.End:
			return err
		case f.Progress != nil:
			out.Progress(f.Progress[0], f.Progress[1])
		case f.Item != nil:
			err = out.Item(*f.Item)
		}
		if err == nil && lines.Buffered() == 0 {
			err = out.Pause()
		}
		if err != nil {
			return err
		}
	}
}
