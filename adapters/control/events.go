package control

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"time"

	"github.com/openclaw-go/openclaw/adapters/host"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/audit"
	"github.com/openclaw-go/openclaw/projections/journal"
)

// Scope is a part of the log as a command's flags give it. Without a Session it is the whole log.
type Scope struct {
	// Session is a key, or a present or earlier session id, which selects only the history that went under it.
	Session string
	audit.Window
}

func (s Scope) selection(ctx context.Context, h *host.Host, progress func(done, total int64)) (audit.Selection, error) {
	selection := audit.Selection{Window: s.Window, Watch: journal.Watching(ctx, progress)}
	if s.Session == "" {
		return selection, nil
	}
	session, err := FindSession(h, s.Session)
	if err == nil && session.ID != s.Session {
		selection.Stream = &session.Stream
		return selection, nil
	}
	history, found, readErr := audit.FindHistory(h.Journal, s.Session, selection.Watch)
	if !found {
		return selection, cmp.Or(readErr, err, errors.New("the start of that session has been erased: give its key"))
	}
	selection.Stream = history.Stream
	return selection.Between(history.Since.Seq-1, history.Until.Seq), readErr
}

// EventsRequest chooses events.
type EventsRequest struct {
	Scope
	// Last takes only so many of the log's newest.
	Last *uint
	// Follow and After are set by Follow.
	Follow bool
	After  event.Seq
}

// Events yields events in order. A follower's progress with no total is the last event that it has looked at.
var Events = define("events", reads, func(ctx context.Context, h *host.Host, request EventsRequest, out Out[journal.JSON]) error {
	selection, err := request.selection(ctx, h, out.Progress)
	if err != nil {
		return err
	}
	after := request.After
	if request.Last != nil {
		after = h.Synced() - min(h.Synced(), event.Seq(*request.Last))
	}
	for {
		through := h.Synced()
		for e, err := range selection.Between(after, through).Timeline(h.Journal) {
			if ctx.Err() != nil && request.Follow {
				return nil
			}
			if err = cmp.Or(err, ctx.Err()); err == nil {
				err = out.Item(journal.JSON{Event: e})
			}
			if err != nil {
				return err
			}
		}
		if !request.Follow {
			return nil
		}
		after = max(after, through)
		out.Progress(int64(after), 0)
		// Only a gateway may keep the log while it waits.
		if err := out.Pause(); err != nil || !h.Serving() || h.Log.Await(ctx, eventlog.Seq(after)) != nil {
			return err
		}
	}
})

// lookEvery is how often a follower asks whether a gateway has started, or another command has had the log.
const lookEvery = 250 * time.Millisecond

// Follow is Events without an end. It carries on while gateways start and stop, and returns nil when ctx ends.
func Follow(ctx context.Context, c Client, request EventsRequest, out Out[journal.JSON]) error {
	request.Follow = true
	reach := func(seq event.Seq) { request.After, request.Last = max(request.After, seq), nil }
	out = out.complete()
	noting := Out[journal.JSON]{
		Item: func(e journal.JSON) error { reach(e.Seq); return out.Item(e) },
		Progress: func(done, total int64) {
			if total == 0 {
				reach(event.Seq(done))
			}
		},
		Pause: out.Pause,
	}
	for {
		caughtUp, err := look(ctx, c, request, noting)
		if err != nil && ctx.Err() == nil {
			return err
		}
		// Opening the log writes to the disk, so it is left alone until someone else has had it.
		for seen, news := lastTouched(c.LogDir()), false; !news; {
			select {
			case <-time.After(lookEvery):
			case <-ctx.Done():
				return nil
			}
			news = !caughtUp || lastTouched(c.LogDir()) != seen || c.gatewayListens()
		}
	}
}

func (c Client) gatewayListens() bool {
	conn, err := dial(c.Paths.StateDir)
	return err == nil && conn.Close() == nil
}

// look reads the log to its end, or follows a gateway until it leaves, with its last events still unread.
func look(ctx context.Context, c Client, request EventsRequest, out Out[journal.JSON]) (caughtUp bool, err error) {
	conn, h, err := c.Reach(ctx, false)
	switch {
	case errors.Is(err, eventlog.ErrLocked):
		return false, nil
	case err != nil:
		return false, err
	case h != nil:
		return true, errors.Join(Events.run(ctx, h, request, out), h.Close())
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	line := &watchedConn{Conn: conn}
	if err := Events.remote(line, request, out); !line.broken {
		return false, err
	}
	return false, out.Pause()
}

// watchedConn tells a gateway that has left from one that has refused.
type watchedConn struct {
	net.Conn
	broken bool
}

func (c *watchedConn) Read(p []byte) (int, error) { return c.note(c.Conn.Read(p)) }

func (c *watchedConn) Write(p []byte) (int, error) { return c.note(c.Conn.Write(p)) }

func (c *watchedConn) note(n int, err error) (int, error) {
	c.broken = c.broken || err != nil
	return n, err
}

// lastTouched is when a file was last made in one of the log's folders, as happens whenever it is opened.
func lastTouched(logDir string) (last int64) {
	folders, _ := os.ReadDir(logDir) // a log that is not there yet has never been touched
	for _, folder := range folders {
		if info, err := folder.Info(); err == nil {
			last = max(last, info.ModTime().UnixNano())
		}
	}
	return last
}
