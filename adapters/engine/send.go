package engine

import (
	"context"
	"errors"
	"time"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/gateway"
	"github.com/openclaw-go/openclaw/domain/markup"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/journal"
)

var errUnsupported = &chat.SendError{Fault: chat.Rejected, Detail: "this channel cannot do that"}

// readySend reads the chunk for one attempt.
func (e *Engine) readySend(ctx context.Context, early journal.Journal, owed state.SendChunk) func() []Input {
	var queued event.Event
	unread := e.guarded(func() (err error) {
		queued, err = early.Event(owed.Sending.Chunk)
		return err
	})
	return func() []Input {
		sent := &event.ChunkSent{ChunkRef: owed.Sending.ChunkRef}
		err := e.guarded(func() error {
			if unread != nil {
				return &chat.SendError{Fault: chat.Later, Detail: unread.Error()}
			}
			return e.attempt(ctx, queued, owed.Sending, sent)
		})
		if err == nil {
			return []Input{{owed.Stream, owed.Attempt, sent}}
		}
		failure := chat.SendError{Fault: chat.Unknown}
		if known, is := errors.AsType[*chat.SendError](err); is {
			failure = *known
		}
		failure.Detail = err.Error()
		return []Input{{owed.Stream, owed.Attempt, &event.ChunkFailed{ChunkRef: sent.ChunkRef, Error: failure}}}
	}
}

func (e *Engine) attempt(ctx context.Context, queued event.Event, sending event.ChunkSending, sent *event.ChunkSent) error {
	chunk, kept := queued.Body.(*event.ChunkQueued)
	if !kept {
		return &chat.SendError{Fault: chat.Rejected, Detail: "the chunk has been erased"}
	}
	link, err := e.channelAt(chunk.To)
	if err != nil {
		return &chat.SendError{Fault: chat.Later, Detail: err.Error()}
	}
	text := chunk.Text
	if sending.Manner.Plain {
		text = text.Unformatted()
	}

	editor, edits := link.(channel.Editor)
	reactor, reacts := link.(channel.Reactor)
	switch op := sending.Op; {
	case op == event.Send:
		message := channel.Outgoing{To: chunk.To, Key: queued.ID.String(), Text: text, ReplyTo: chunk.ReplyTo, Quiet: chunk.Quiet}
		if chunk.File != nil {
			content, err := e.journal.OpenBlob(chunk.File.Blob)
			if errors.Is(err, eventlog.ErrNotFound) {
				return &chat.SendError{Fault: chat.Rejected, Detail: err.Error()}
			} else if err != nil {
				return &chat.SendError{Fault: chat.Later, Detail: err.Error()}
			}
			defer content.Close()
			message.File = &channel.File{Attachment: *chunk.File, Content: content}
		}
		if sending.Manner.Repeat {
			err = sendAgain(ctx, link, message, queued.At().In(time.UTC), sent)
		} else {
			sent.MessageID, err = link.Send(ctx, message)
		}
		if sent.MessageID != "" {
			sent.Fingerprint = event.FingerprintOf(chunk.To, sent.MessageID, "", "")
		}
		return err
	case op == event.Edit && edits:
		sent.MessageID = sending.Target
		return editor.Edit(ctx, chunk.To, sending.Target, text)
	case op == event.Delete && edits:
		return editor.Delete(ctx, chunk.To, sending.Target)
	case (op == event.React || op == event.Unreact) && reacts:
		return reactor.React(ctx, chunk.To, chunk.ReplyTo, text.Plain, op == event.React)
	}
	return errUnsupported
}

// sendAgain follows an attempt whose outcome is unknown. It marks the message only where nothing can rule out a second copy.
func sendAgain(ctx context.Context, link channel.Channel, message channel.Outgoing, queuedAt time.Time, sent *event.ChunkSent) (err error) {
	keyed, hasKey := link.(channel.Idempotent)
	finder, finds := link.(channel.Finder)
	if sent.Once = hasKey && time.Since(queuedAt) < keyed.KeyLife(message); !sent.Once && finds {
		var found bool
		switch sent.MessageID, found, err = finder.Find(ctx, message, queuedAt); {
		case err == nil && found:
			sent.Once = true
			return nil
		case err == nil:
			sent.Once = true
		case !hasFault(err, chat.Rejected):
			return safeToRepeat(err)
		}
	}
	if !sent.Once {
		message.Text = markup.Join(message.Text, markup.Literal(gateway.RepeatMark))
	}
	if sent.MessageID, err = link.Send(ctx, message); sent.Once {
		return safeToRepeat(err)
	}
	return err
}

func hasFault(err error, fault chat.SendFault) bool {
	known, is := errors.AsType[*chat.SendError](err)
	return is && known.Fault == fault
}

// safeToRepeat makes an unknown outcome a reason to try later, since the next attempt will rule out a copy as this one did.
func safeToRepeat(err error) error {
	if hasFault(err, chat.Unknown) {
		return &chat.SendError{Fault: chat.Later, Detail: err.Error()}
	}
	return err
}
