package imessage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"

	"github.com/openclaw-go/openclaw/adapters/channel"
)

var errQuiet = errors.New("the subscription is quiet")

type subscription struct {
	ID int64 `json:"subscription"`
}

// watcher is one Receive.
type watcher struct {
	*mac
	*imsg
	inbox  channel.Inbox
	cursor cursor
}

// Receive implements channel.Channel.
func (m *mac) Receive(ctx context.Context, inbox channel.Inbox) error {
	program, err := m.start(ctx)
	if err != nil {
		return err
	}
	defer program.stop()
	w := watcher{m, program, inbox, storedCursor(inbox)}
	// A subscription stays with the file that it began on, and says nothing when that is replaced. So a quiet one is renewed.
	for err == nil {
		err = w.watch(ctx)
	}
	if codeOf(err) != 0 {
		return fmt.Errorf("imsg cannot read Messages: give the gateway Full Disk Access, and check %s: %s", m.account.Key("dbPath"), refusalText(err))
	}
	return err
}

// watch reads on from the cursor until all is quiet.
func (w *watcher) watch(ctx context.Context) error {
	w.spare.open()
	defer w.spare.close()
	resumed, after, err := w.resume(ctx, w.cursor)
	if err != nil {
		return err
	}
	if w.cursor = resumed; resumed.String() != w.inbox.Cursor() {
		if err := w.inbox.DeliverThrough(ctx, resumed.String()); err != nil {
			return err
		}
	}
	for {
		var current subscription
		params := struct {
			After       int64  `json:"since_rowid"`
			Start       string `json:"start"`
			Attachments bool   `json:"attachments"`
		}{after, w.cursor.start(), true}
		if err := w.call(ctx, "watch.subscribe", params, &current); err != nil {
			return err
		}
		w.inbox.Connected()
		if after, err = w.follow(ctx, current); errors.Is(err, errQuiet) {
			return w.call(ctx, "watch.unsubscribe", current, nil)
		} else if err != nil {
			return err
		}
	}
}

// follow records a subscription's rows. Without an error it has overflowed, and the next must begin after the row returned.
func (w *watcher) follow(ctx context.Context, current subscription) (resumeAfter int64, err error) {
	for {
		waiting, cancel := context.WithTimeoutCause(ctx, w.quiet, errQuiet)
		notice, err := w.lines.Notification(waiting)
		cancel()
		if err != nil {
			return 0, w.explain(err)
		}
		var params struct {
			subscription
			Message     row
			ResumeAfter int64 `json:"resume_after_rowid"`
			Error       struct{ Message string }
		}
		switch err := json.Unmarshal(notice.Params, &params); {
		case notice.Method == "error":
			return 0, fmt.Errorf("imsg has stopped watching: %.300s", params.Error.Message)
		case err != nil:
			slog.Warn("imessage: a notification cannot be read: " + err.Error())
		case params.ID != current.ID: // an earlier one's, which this one gives again
		case notice.Method == "watch.overflow":
			return cmp.Or(params.ResumeAfter, fromTheFirstRow), nil
		case notice.Method == "message":
			next := w.cursor.past(params.Message.mark)
			if err := w.inbox.DeliverThrough(ctx, next.String(), w.translate(params.Message)...); err != nil {
				return 0, err
			}
			w.cursor = next
		}
	}
}
