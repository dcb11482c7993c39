package control

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/openclaw-go/openclaw/adapters/host"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/platform"
	"github.com/openclaw-go/openclaw/projections/audit"
	"github.com/openclaw-go/openclaw/projections/erasure"
	"github.com/openclaw-go/openclaw/projections/journal"
)

// EraseRequest chooses what to erase, by exactly one of its first four fields.
type EraseRequest struct {
	// Session is a session's key.
	Session string `json:"session,omitzero"`
	// Sender is CHANNEL:ID.
	Sender string `json:"sender,omitzero"`
	// Event is an event's id or number, or CHANNEL:CHAT:MESSAGE_ID.
	Event  string     `json:"event,omitzero"`
	Before event.Time `json:"before,omitzero"`
	DryRun bool       `json:"dryRun,omitzero"`
	// Originals is as in erasure.Plan. A dry run names those files whatever it says.
	Originals bool `json:"originals,omitzero"`
}

// Erased says what an erasure took, or with DryRun would take.
type Erased struct {
	DryRun bool `json:"dryRun"`
	erasure.Tally
	// Unreached lists where the words may still be.
	Unreached []string `json:"unreached"`
}

// Erase takes words out of the log and every file made from it. It asks nobody.
var Erase = define("erase", reads, func(ctx context.Context, h *host.Host, request EraseRequest, out Out[Erased]) error {
	choice, err := request.choice(h)
	if err != nil {
		return err
	}
	var plan *erasure.Plan
	search := erasure.NewSearch(h.Journal, choice)
	if search.Originals = request.Originals; request.DryRun {
		plan, err = survey(ctx, search, out.Progress)
	} else {
		plan, err = h.Erase(ctx, search, out.Progress)
	}
	if err != nil {
		return err
	}
	files, err := h.Unreached(plan)
	done := Erased{request.DryRun, plan.Tally, append(files,
		"backups and exports made before now", "files that an agent wrote in its workspace", "the chat platform and the model provider")}
	if request.Sender != "" {
		done.Unreached = append(done.Unreached, "the sender's id in the config, in a pairing approval, and in the routing of a session that others share")
	}
	return errors.Join(out.Item(done), err)
})

func survey(ctx context.Context, search *erasure.Search, progress func(done, total int64)) (*erasure.Plan, error) {
	if err := search.CatchUp(ctx, progress); err != nil {
		return nil, err
	}
	return search.Plan()
}

func (r EraseRequest) choice(h *host.Host) (erasure.Choice, error) {
	switch r.DryRun, r.Originals = false, false; r {
	case EraseRequest{}:
	case EraseRequest{Session: r.Session}:
		return sessionChoice(h, r.Session)
	case EraseRequest{Sender: r.Sender}:
		return senderChoice(r.Sender)
	case EraseRequest{Event: r.Event}:
		return eventChoice(h.Journal, r.Event)
	case EraseRequest{Before: r.Before}:
		return erasure.Before(min(r.Before, event.Time(time.Now().UnixMilli()))), nil
	}
	return nil, errors.New("choose what to erase by exactly one of a session, a sender, an event and a date")
}

// senderChoice reads a sender as allowFrom does.
func senderChoice(written string) (erasure.Choice, error) {
	channel, entry, _ := strings.Cut(strings.TrimSpace(written), ":")
	if channel == "" || entry == "" {
		return nil, fmt.Errorf("%q is not CHANNEL:ID, such as telegram:5001", written)
	}
	profile, _ := platform.ByPrefix(written)
	if profile == nil {
		profile = platform.Named(channel)
	}
	if profile == nil {
		return nil, fmt.Errorf("there is no channel %q: give CHANNEL:ID, such as telegram:5001", channel)
	}
	id, ok := profile.SenderID(entry)
	if !ok {
		return nil, fmt.Errorf("%q is not the id of one sender on %s", entry, profile.Label)
	}
	return erasure.Sender(profile.Name, id), nil
}

// eventChoice starts from the message that an event belongs to, as it was first received.
func eventChoice(j journal.Journal, written string) (erasure.Choice, error) {
	found, err := audit.Find(j, written)
	if err != nil {
		return nil, err
	}
	var messages []event.Seq
	for _, seq := range found {
		message, err := openingOf(j, seq)
		if err != nil {
			return nil, err
		}
		if message == 0 {
			return nil, fmt.Errorf("event %d is part of no message, so it cannot be erased by itself", seq)
		}
		if again, err := journal.Body[*event.MessageDuplicate](j, message+1); err == nil {
			messages = append(messages, again.First)
		}
		messages = append(messages, message)
	}
	return erasure.Events(messages...), nil
}

// sessionChoice takes no session id, which elsewhere stands for just one of a key's histories.
func sessionChoice(h *host.Host, written string) (erasure.Choice, error) {
	session, err := FindSession(h, written)
	if err != nil {
		return nil, err
	}
	if session.ID == written {
		return nil, fmt.Errorf("that id is one history of %s; give the key to erase them all", session.Key)
	}
	return erasure.Session(session.Key), nil
}

// openingOf is audit.Origin, and for an imported line the line that opens its turn.
func openingOf(j journal.Journal, seq event.Seq) (event.Seq, error) {
	line, err := j.Event(seq)
	if _, imported := line.Body.(*event.LineImported); err != nil || !imported {
		return audit.Origin(j, seq)
	}
	for e, err := range j.Stream(line.Stream, journal.Span{Through: seq, Backward: true}) {
		earlier, imported := e.Body.(*event.LineImported)
		if err != nil || !imported {
			return seq, err
		}
		if seq = e.Seq; earlier.Opens || earlier.Summary != nil {
			break
		}
	}
	return seq, nil
}
