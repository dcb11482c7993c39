package irc

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"github.com/ergochat/irc-go/ircreader"

	"github.com/openclaw-go/openclaw/adapters/channel/lease"
	"github.com/openclaw-go/openclaw/domain/chat"
)

const (
	tendEvery = time.Minute
	// farewell is how long a send under way may hold up a QUIT.
	farewell = 2 * time.Second
	// mostUserHost is the room for "!user@host" before our lines. The server may change it without telling us.
	mostUserHost = 1 + 12 + 1 + 64
)

// link is one registered connection.
type link struct {
	*settings
	wire   wire
	life   context.Context
	end    context.CancelCauseFunc
	asking lease.Turn
	// nudge has the link tended before its time.
	nudge chan struct{}

	mu      sync.Mutex
	current string          // our nick
	joined  map[string]bool // by folded name
	asked   *question
	serial  int
}

// open returns once the rooms have been joined, or have refused us.
func (c *client) open(ctx context.Context) (*link, error) {
	entering, cancel := context.WithTimeoutCause(ctx, patience, errors.New("the server did not answer"))
	defer cancel()
	conn, err := c.dialer.DialContext(entering, "tcp", c.address)
	if err != nil {
		return nil, c.unreachable(err)
	}
	l := &link{settings: c.settings, wire: wire{conn, ircreader.NewIRCReader(conn)}, asking: lease.NewTurn(), nudge: make(chan struct{}, 1), joined: map[string]bool{}}
	l.life, l.end = context.WithCancelCause(context.WithoutCancel(ctx))
	context.AfterFunc(l.life, func() { _ = conn.Close() }) // the link's cause says what went wrong
	entered := context.AfterFunc(entering, func() { l.end(c.unreachable(context.Cause(entering))) })

	var identified bool
	if l.current, identified, err = c.register(l.wire); err == nil && !identified && c.nickPassword != "" {
		err = l.wire.write(c.identify(l.current))
	}
	if entered(); err != nil {
		l.end(err)
		return nil, context.Cause(l.life)
	}
	go l.read(c.hear)
	for _, room := range c.rooms {
		if err := l.enter(ctx, room); l.life.Err() != nil {
			return nil, context.Cause(l.life)
		} else if err != nil && ctx.Err() == nil {
			slog.Warn("irc: " + err.Error() + "; trying again each minute")
		}
	}
	go l.tend()
	return l, nil
}

func (l *link) lost(why error) {
	l.end(fmt.Errorf("the connection to %s was lost: %w", l.address, why))
}

func (l *link) quit() {
	ctx, cancel := context.WithTimeout(l.life, farewell)
	defer cancel()
	if l.asking.Take(ctx) == nil {
		defer l.asking.Release()
		if l.wire.write(command("QUIT")) == nil {
			<-ctx.Done() // The server hangs up once the nick is free.
		}
	}
	l.lost(errors.New("we left"))
}

// tend finds a dead link, and asks again for the nick and the rooms that we lack. What is refused waits for the next round.
func (l *link) tend() {
	for {
		select {
		case <-time.After(tendEvery):
		case <-l.nudge:
		case <-l.life.Done():
			return
		}
		if fold(l.nickNow()) != fold(l.nick) {
			_, _ = l.ask(l.life, command("NICK", l.nick))
		}
		for _, room := range l.rooms {
			_ = l.enter(l.life, room)
		}
		_, _ = l.ask(l.life)
	}
}

// enter joins a room unless we are in it. Most rooms hear nobody from outside.
func (l *link) enter(ctx context.Context, name string) error {
	l.mu.Lock()
	in := l.joined[fold(name)]
	l.mu.Unlock()
	if in || !isRoom(name) {
		return nil
	}
	_, err := l.ask(ctx, command("JOIN", name))
	if failure, failed := errors.AsType[*chat.SendError](err); failed && (failure.Fault == chat.Unknown || slices.Contains(l.rooms, fold(name))) {
		failure.Fault = chat.Later
	}
	return err
}

func (l *link) nickNow() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.current
}

// roomFor is how many bytes of text reach a target uncut.
func (l *link) roomFor(to string) int {
	return mostLine - len(": PRIVMSG  :\r\n") - min(len(l.nickNow()), mostName) - mostUserHost - len(to)
}

func (l *link) read(hear func(context.Context, chat.Message)) {
	for {
		m, err := l.wire.read()
		if err == nil && m.Command == "ERROR" {
			err = errors.New(l.quote(param(m, -1)))
		}
		if err != nil {
			l.lost(err)
			return
		}
		l.track(m)
		if message, is := l.messageOf(m, l.nickNow()); is {
			hear(l.life, message)
		}
	}
}

// track follows our nick, our rooms and the question under way.
func (l *link) track(m ircmsg.Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fromUs := fold(m.Nick()) == fold(l.current)
	switch {
	case m.Command == "NICK" && fromUs:
		l.current = param(m, 0)
	case m.Command == "JOIN" && fromUs:
		l.joined[fold(param(m, 0))] = true
	case m.Command == "PART" && fromUs, m.Command == "KICK" && fold(param(m, 1)) == fold(l.current):
		delete(l.joined, fold(param(m, 0)))
	case m.Command == loggedIn, m.Command == "QUIT" && fold(m.Nick()) == fold(l.nick):
		select {
		case l.nudge <- struct{}{}:
		default:
		}
	case l.asked != nil && l.asked.settledBy(m, fromUs):
		close(l.asked.settled)
		l.asked = nil
	}
}
