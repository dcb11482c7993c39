package engine

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/state"
)

// Deliver implements channel.Inbox.
func (a *account) Deliver(_ context.Context, messages ...chat.Message) error {
	_, err := a.engine.Receive(received(messages)...)
	return err
}

// DeliverThrough implements channel.Inbox.
func (a *account) DeliverThrough(ctx context.Context, cursor string, messages ...chat.Message) error {
	if len(messages) > 0 && a.ignoresAll(messages) { // or a flood would fill the log with cursors
		return a.Deliver(ctx, messages...)
	}
	_, err := a.engine.receive(received(messages), Input{Body: &event.CursorMoved{Account: a.digest(), Cursor: cursor}})
	return err
}

func (a *account) ignoresAll(messages []chat.Message) (all bool) {
	rules, now := a.engine.Rules(), event.Time(time.Now().UnixMilli())
	a.engine.View(func(s *state.State) {
		all = !slices.ContainsFunc(messages, func(m chat.Message) bool { return !rules.Ignores(s, m, now) })
	})
	return all
}

// received cuts a text that is too long. If it were refused, the platform would offer it again for ever, ahead of all later ones.
func received(messages []chat.Message) []*event.MessageReceived {
	bodies := make([]*event.MessageReceived, len(messages))
	for i, m := range messages {
		if len(m.Text) > MaxText {
			mark := fmt.Sprintf("\n[… cut at the limit of %d MB]", MaxText>>20)
			m.Text = strings.ToValidUTF8(m.Text[:MaxText-len(mark)], "") + mark
		}
		bodies[i] = &event.MessageReceived{Message: m}
	}
	return bodies
}

// Cursor implements channel.Inbox.
func (a *account) Cursor() (cursor string) {
	a.engine.View(func(s *state.State) { cursor = s.Cursor(a.digest()) })
	return cursor
}

func (a *account) digest() event.Digest {
	return event.DigestOf("account", a.settings.Channel, a.settings.ID)
}

// Connected implements channel.Inbox.
func (a *account) Connected() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.health.Connected {
		a.health.Connected, a.health.LastError = true, ""
		a.engine.Logger.Info(a.name() + " is connected")
		a.onConnect()
	}
}

// Mount implements channel.Inbox.
func (a *account) Mount(path string, handler http.Handler) (unmount func(), err error) {
	if a.engine.ownsPath(path) {
		return nil, fmt.Errorf("the path %s is the gateway's own: change %s", path, a.settings.Key("webhookPath"))
	}
	if _, taken := a.engine.webhooks.LoadOrStore(path, handler); taken {
		return nil, fmt.Errorf("another account already has the path %s: give this one its own %s", path, a.settings.Key("webhookPath"))
	}
	return func() { a.engine.webhooks.Delete(path) }, nil
}

// Webhook returns the handler that a channel has mounted at a path, or nil.
func (e *Engine) Webhook(path string) http.Handler {
	if mounted, is := e.webhooks.Load(path); is && !e.ownsPath(path) { // a reload may have given it to the hooks
		return mounted.(http.Handler)
	}
	return nil
}

// ownsPath reports whether the gateway's port serves a path itself.
func (e *Engine) ownsPath(path string) bool {
	hooks := e.Rules().Config.Hooks
	return slices.Contains([]string{"/", "/health", "/healthz", "/readyz", "/metrics"}, path) ||
		strings.HasPrefix(path, "/v1/") || hooks.Enabled && strings.HasPrefix(path, hooks.Prefix()+"/")
}
