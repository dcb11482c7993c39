package faketelegram

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-telegram/bot/models"
)

// Bot is one bot with its chats: a test plays the people, and looks at what they would see.
type Bot struct {
	// User is the answer to getMe. Change it only before the first call.
	User models.User

	mu         sync.Mutex
	changed    chan struct{} // closed and replaced at each change
	updates    []update
	nextUpdate int64
	polls      int
	kinds      []string
	webhook    models.WebhookInfo
	secret     string
	rooms      map[int64]*room
	files      map[string][]byte
	commands   []models.BotCommand
	calls      []Call
	next       map[string][]Fault
	intercept  func(Call) Fault
}

// room is a chat that the bot is in.
type room struct {
	chat     models.Chat
	movedTo  int64
	topics   []int
	messages []*Message // message n is at n-1
}

// Message is a message as people in the chat see it.
type Message struct {
	ID      int
	Topic   int
	ReplyTo int
	Text    string // without markup
	HTML    string // as it was sent, if with parse_mode HTML
	File    *File
	Quiet   bool
	Edits   int

	reaction     string
	own, deleted bool
}

// Token is the bot's token.
func (b *Bot) Token() string { return fmt.Sprint(b.User.ID, ":", strings.Repeat("s3cr3t-", 5)) }

// change takes the lock. The function that it returns wakes those who wait, and releases it.
func (b *Bot) change() (done func()) {
	b.mu.Lock()
	return func() {
		close(b.changed)
		b.changed = make(chan struct{})
		b.mu.Unlock()
	}
}

// Await waits until a condition holds, which it tests again after each change.
func (b *Bot) Await(ctx context.Context, holds func() bool) error {
	for {
		b.mu.Lock()
		changed := b.changed
		b.mu.Unlock()
		if holds() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// AwaitMessages waits until a chat shows at least n of the bot's messages.
func (b *Bot) AwaitMessages(ctx context.Context, chat int64, n int) (shown []Message, err error) {
	err = b.Await(ctx, func() bool { shown = b.Messages(chat); return len(shown) >= n })
	return shown, err
}

// AwaitCalls waits until at least n calls of a method have come.
func (b *Bot) AwaitCalls(ctx context.Context, method string, n int) (calls []Call, err error) {
	err = b.Await(ctx, func() bool { calls = b.Calls(method); return len(calls) >= n })
	return calls, err
}

// Messages lists the bot's messages that a chat shows, oldest first.
func (b *Bot) Messages(chat int64) (shown []Message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if r := b.rooms[chat]; r != nil {
		for _, m := range r.messages {
			if m.own && !m.deleted {
				shown = append(shown, *m)
			}
		}
	}
	return shown
}

// Reaction is the bot's reaction to a message, or "".
func (b *Bot) Reaction(chat int64, id int) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if m := b.rooms[chat].find(int64(id)); m != nil {
		return m.reaction
	}
	return ""
}

// Calls lists the calls of a method, refused ones too. Typing shows here, as sendChatAction.
func (b *Bot) Calls(method string) (calls []Call) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, call := range b.calls {
		if call.Method == method {
			calls = append(calls, call)
		}
	}
	return calls
}

// Commands is the command menu.
func (b *Bot) Commands() []models.BotCommand {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.commands)
}

// Pending counts the updates that no offset has confirmed.
func (b *Bot) Pending() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.updates)
}

func (r *room) find(id int64) *Message {
	if r == nil || id < 1 || id > int64(len(r.messages)) || r.messages[id-1].deleted {
		return nil
	}
	return r.messages[id-1]
}

func (r *room) add(m Message) int {
	m.ID = len(r.messages) + 1
	r.messages = append(r.messages, &m)
	return m.ID
}
