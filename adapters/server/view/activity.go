package view

import (
	"context"
	"errors"
	"strings"

	"github.com/openclaw-go/openclaw/adapters/protocol"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/projections/audit"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

const (
	// stretch is the most events that one call looks back over.
	stretch = 30_000
	// mostTraced is the most messages whose fates one call works out.
	mostTraced   = 1000
	arrivalBytes = 500
	excerptBytes = 240
)

var isReceived = Kinds((*event.MessageReceived)(nil))

// Activity lists inbound messages, newest first.
func Activity(ctx context.Context, j journal.Journal, p protocol.ActivityParams) (protocol.Activity, error) {
	through := Through(j, p.Before)
	after, list := through-min(through, stretch), protocol.Activity{Items: []protocol.Arrival{}}
	if through == 0 {
		return list, nil
	}
	traced := 0
	for e, err := range j.Events(journal.Span{After: after, Through: through, Backward: true, Kinds: isReceived}) {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return list, err
		}
		if !chosen(e, p) {
			continue
		}
		arrival, err := ArrivalOf(j, e)
		if err != nil {
			return list, err
		}
		if p.Fate == "" || p.Fate == arrival.Fate.Kind {
			list.Items = append(list.Items, arrival)
		}
		if traced++; traced == mostTraced || len(list.Items) == Limit(p.Limit) {
			after = e.Seq - 1
			break
		}
	}
	list.Next = cursorAfter(after)
	return list, nil
}

// cursorAfter is the cursor that carries on below a stretch, or 0 at the log's start.
func cursorAfter(after event.Seq) event.Seq {
	if after == 0 {
		return 0
	}
	return after + 1
}

func chosen(e event.Event, p protocol.ActivityParams) bool {
	received, kept := e.Body.(*event.MessageReceived)
	if !kept {
		return p.Channel == "" && p.Text == ""
	}
	m := received.Message
	return (p.Channel == "" || p.Channel == m.Place.Address.Channel) && (p.Text == "" ||
		strings.Contains(strings.ToLower(strings.Join([]string{m.Text, m.Sender.ID, m.Sender.Name, m.Sender.Username, m.Place.Title}, "\n")), strings.ToLower(p.Text)))
}

// ArrivalOf is a MessageReceived or SendRequested with its fate so far.
func ArrivalOf(j journal.Journal, message event.Event) (protocol.Arrival, error) {
	arrival := protocol.Arrival{Seq: message.Seq, At: message.At()}
	switch body := message.Body.(type) {
	case *event.MessageReceived:
		arrival.Origin, arrival.Text, arrival.Attachments = originOf(body), start(body.Message.Text, arrivalBytes), len(body.Message.Attachments)
	case *event.SendRequested:
		arrival.Origin.Address, arrival.Text, arrival.Attachments = body.To, start(body.Text, arrivalBytes), len(body.Files)
	default:
		arrival.Erased = true
	}

	trace := audit.NewTrace(message.Seq)
	for e, err := range j.Stream(message.Stream, journal.Span{After: message.Seq - 1}) {
		if err != nil {
			return arrival, err
		}
		// What is left of an erased story may never end.
		if e.Seq > message.Seq && audit.KindOf(e).IsInput() && (trace.Delivered() || arrival.Erased && isReceived(audit.KindOf(e))) {
			break
		}
		if routed, is := e.Body.(*event.MessageRouted); trace.Add(e) && is {
			arrival.SessionKey = routed.Session
		}
	}
	if arrival.Fate = trace.Fate(); arrival.Fate.Kind == audit.Failed { // The operator may since have had it sent after all.
		story, err := audit.Tell(j, message.Seq, false)
		arrival.Fate = story.Fate
		return arrival, err
	}
	return arrival, nil
}

// Search finds words in one session, or with no key in a stretch of the whole log.
func Search(j journal.Journal, key string, p protocol.SearchParams) (protocol.Found, error) {
	through, found := Through(j, p.Before), protocol.Found{Matches: []protocol.Match{}}
	if through == 0 {
		return found, nil
	}
	after, in := through-min(through, stretch), audit.Selection{}
	if key != "" {
		after, in.Stream = 0, new(event.SessionStream(key))
	}
	for e, err := range audit.Search(j, in.Between(after, through), p.Text) {
		if err != nil {
			return found, err
		}
		session, err := statestore.Session(j.Log, e.Stream)
		if err != nil {
			return found, err
		}
		match := protocol.Match{Seq: e.Seq, At: e.At(), SessionKey: session.Key, Role: roleOf(e), Excerpt: excerpt(audit.Describe(e)[0].Words, p.Text)}
		if found.Matches = append(found.Matches, match); len(found.Matches) == Limit(p.Limit) {
			after = e.Seq - 1
			break
		}
	}
	found.Next = cursorAfter(after)
	return found, nil
}

func roleOf(e event.Event) protocol.Role {
	switch e.Body.(type) {
	case *event.MessageReceived:
		return protocol.User
	case *event.ModelAnswered:
		return protocol.Assistant
	case *event.ToolFinished:
		return protocol.ToolResult
	}
	return protocol.System
}

// excerpt begins a little before the match. Lower case can change a text's length, so that is only about right.
func excerpt(words, sought string) string {
	if from := min(strings.Index(strings.ToLower(words), strings.ToLower(sought)), len(words)) - excerptBytes/4; from > 0 {
		words = "…" + strings.ToValidUTF8(words[from:], "")
	}
	if len(words) > excerptBytes {
		return start(words, excerptBytes) + "…"
	}
	return words
}
