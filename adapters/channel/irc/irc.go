// Package irc is the IRC channel. IRC has no acknowledgements: what is said while we are away is lost,
// and a send counts only once the server has echoed it, or answered a PING that was written after it.
package irc

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/adapters/channel/lease"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/chunk"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/markup"
)

// A few lines go at once, and then one a second, so that neither the server nor a room's bot takes us for a flood.
const (
	burst    = 4
	lineTime = time.Second
)

type client struct {
	*settings
	dialer interface {
		DialContext(ctx context.Context, network, address string) (net.Conn, error)
	}
	pace *rate.Limiter
	// heard holds what came until Receive takes it.
	heard chan chat.Message
	// listening is set by the first Receive. From then on only Receive connects, at the pace that the core sets.
	listening atomic.Bool

	opening lease.Turn
	link    *link
}

// New makes an account's channel.
func New(account *config.Account) (channel.Channel, error) {
	s, err := settingsOf(account)
	if err != nil {
		return nil, err
	}
	c := &client{settings: s, dialer: &net.Dialer{}, pace: rate.NewLimiter(rate.Every(lineTime), burst), heard: make(chan chat.Message, 256), opening: lease.NewTurn()}
	if s.secure {
		c.dialer = &tls.Dialer{}
	}
	return c, nil
}

// connection gives the one link that sending and receiving share, since a second could not have the nick.
func (c *client) connection(ctx context.Context, mayDial bool) (_ *link, err error) {
	if err := c.opening.Take(ctx); err != nil {
		return nil, err
	}
	defer c.opening.Release()
	switch {
	case c.link != nil && c.link.life.Err() == nil:
	case mayDial:
		c.link, err = c.open(ctx)
	default:
		return nil, errors.New("not connected to " + c.address + "; `openclaw channels status` says why")
	}
	return c.link, err
}

func (c *client) Receive(ctx context.Context, inbox channel.Inbox) error {
	c.listening.Store(true)
	l, err := c.connection(ctx, true)
	if err != nil {
		return err
	}
	inbox.Connected()
	for err == nil {
		select {
		case m := <-c.heard:
			err = channel.Insist(ctx, inbox, c.waiting(m)...)
		case <-l.life.Done():
			err = context.Cause(l.life)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	l.quit()
	if rest := c.waiting(); len(rest) > 0 {
		err = errors.Join(err, channel.Insist(ctx, inbox, rest...))
	}
	return err
}

func (c *client) waiting(messages ...chat.Message) []chat.Message {
	for range len(c.heard) {
		messages = append(messages, <-c.heard)
	}
	return messages
}

// hear holds the link up while Receive is behind. With no Receive, as in `openclaw message send`, it cannot.
func (c *client) hear(life context.Context, m chat.Message) {
	if len(c.heard) == cap(c.heard) && !c.listening.Load() {
		return
	}
	select {
	case c.heard <- m:
	case <-life.Done():
	}
}

// Send gives an id only where the server echoes one.
func (c *client) Send(ctx context.Context, message channel.Outgoing) (id string, err error) {
	to := message.To.Chat
	if !isRoom(to) && !isNick(to) {
		return "", &chat.SendError{Fault: chat.Rejected, Detail: fmt.Sprintf("%.100q is not one nick or channel", to)}
	}
	l, err := c.connection(ctx, !c.listening.Load())
	if err != nil {
		return "", &chat.SendError{Fault: chat.Later, Detail: err.Error()}
	}
	if err := l.enter(ctx, to); err != nil {
		return "", err
	}
	lines := linesOf(message, l.roomFor(to))
	if len(lines) == 0 {
		return "", &chat.SendError{Fault: chat.Rejected, Detail: "the message has nothing that IRC can show"}
	}
	for i, text := range lines {
		if err = c.pace.Wait(ctx); err != nil {
			err = &chat.SendError{Fault: chat.Later, Detail: err.Error()}
		} else {
			id, err = l.ask(ctx, command("PRIVMSG", to, text))
		}
		if failure, failed := errors.AsType[*chat.SendError](err); failed {
			if i > 0 && failure.Fault == chat.Later { // Another attempt would repeat the first lines.
				failure.Fault = chat.Unknown
			}
			return "", failure
		}
	}
	return id, nil
}

// linesOf nearly always gives one line. The core's limit cannot know how long the names before the text are.
func linesOf(message channel.Outgoing, size int) (lines []string) {
	text := message.TextOnly("IRC carries only text")
	for _, piece := range chunk.Split(text, chunk.Limits{Size: size, Unit: chunk.Bytes, Dialect: markup.IRCText}) {
		lines = append(lines, markup.IRCText.Render(piece))
	}
	return slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
}
