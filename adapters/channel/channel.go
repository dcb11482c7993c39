// Package channel is the port through which the gateway talks to chat platforms.
// An adapter translates and decides nothing: access, dedup, chunking and retry are the core's.
package channel

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/markup"
)

// Channel is one account on a platform. Making one does no I/O, and it can send without receiving.
// No error that it returns holds a credential.
type Channel interface {
	// Receive passes messages to the inbox until the link fails or ctx ends. The core calls it again after a pause.
	Receive(ctx context.Context, inbox Inbox) error
	// Send makes one attempt, and returns the new message's id. Its error is a *chat.SendError.
	Send(ctx context.Context, message Outgoing) (id string, err error)
}

// Inbox is the core's side of Receive.
type Inbox interface {
	// Deliver returns once the messages are on disk. Only then may the platform be told that they arrived.
	Deliver(ctx context.Context, messages ...chat.Message) error
	// DeliverThrough is Deliver, which also stores how far the account has read, in the same commit.
	// A cursor is kept in the log, so it holds no credential. It is not stored with messages that are all
	// a muted stranger's, which are harmless to read again. With no messages it always is.
	DeliverThrough(ctx context.Context, cursor string, messages ...chat.Message) error
	// Cursor is the last one stored, or "".
	Cursor() string
	// Mount serves a path on the gateway's port, with no guard but the handler's own.
	Mount(path string, handler http.Handler) (unmount func(), err error)
	// Connected says that the platform has just shown the link to work.
	Connected()
}

// Outgoing is one message within the platform's limits: a text or a file. A file that has a text too must show both.
type Outgoing struct {
	To chat.Address
	// Key is the same for every attempt at this message, for platforms that take an idempotency key.
	Key     string
	Text    markup.Text
	File    *File
	ReplyTo string
	Quiet   bool // no notification
}

// File is an attachment with its bytes.
type File struct {
	chat.Attachment
	Content io.Reader
}

// Idempotent is a Channel whose platform shows a message once, however often it is sent with the same Key.
type Idempotent interface {
	// KeyLife is how long after the first attempt that holds for this message, or 0.
	KeyLife(message Outgoing) time.Duration
}

// Finder is a Channel that can tell whether a message arrived. Its errors are as Send's: Rejected if it cannot tell.
type Finder interface {
	// Find looks for the message with this Key, which was first attempted no earlier than since.
	Find(ctx context.Context, message Outgoing, since time.Time) (id string, found bool, err error)
}

// Editor is a Channel that can change what it has sent. Its errors are as Send's.
type Editor interface {
	// Edit succeeds if the message already has that text.
	Edit(ctx context.Context, to chat.Address, id string, text markup.Text) error
	Delete(ctx context.Context, to chat.Address, id string) error
}

// Reactor is a Channel that can react to a message. Its errors are as Send's.
type Reactor interface {
	// React sets our reaction, or with on false takes it away.
	React(ctx context.Context, to chat.Address, id, emoji string, on bool) error
}

// Typist is a Channel that can show that a reply is being written.
type Typist interface {
	// Typing shows the indicator for at least five seconds.
	Typing(ctx context.Context, to chat.Address) error
}

// Fetcher is a Channel whose attachments have to be downloaded.
type Fetcher interface {
	// Fetch starts a download, for which ctx has the deadline.
	Fetch(ctx context.Context, attachment chat.Attachment) (io.ReadCloser, error)
}

// Menu is a Channel that can list the chat commands in its own interface.
type Menu interface {
	SetCommands(ctx context.Context, commands []Command) error
}

// Command is a line of the menu. Name has no slash.
type Command struct {
	Name        string
	Description string
}
