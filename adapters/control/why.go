package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/openclaw-go/openclaw/adapters/engine"
	"github.com/openclaw-go/openclaw/adapters/host"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/projections/audit"
)

// WhyRequest names a message: by Name as audit.Find takes it, else as the newest that holds Text, else as a session's newest.
type WhyRequest struct{ Name, Session, Text string }

func (r WhyRequest) find(ctx context.Context, h *host.Host, progress func(done, total int64)) ([]event.Seq, error) {
	if r.Name != "" {
		return audit.Find(h.Journal, r.Name)
	}
	selection, err := Scope{Session: r.Session}.selection(ctx, h, progress)
	if err != nil {
		return nil, err
	}
	if r.Text == "" {
		latest, err := audit.Latest(h.Journal, selection)
		if err == nil && latest == 0 {
			err = errors.New("there is no message to explain")
		}
		return []event.Seq{latest}, err
	}

	// Answers repeat what people say, so an answer counts only if nobody said it.
	var answer event.Seq
	for e, err := range audit.Search(h.Journal, selection, r.Text) {
		if _, said := e.Body.(*event.MessageReceived); said || err != nil {
			return []event.Seq{e.Seq}, err
		}
		answer = cmp.Or(answer, e.Seq)
	}
	if answer == 0 {
		return nil, fmt.Errorf("no message in the log holds %q", r.Text)
	}
	return []event.Seq{answer}, nil
}

// Why explains a message, once for each account that recorded it.
var Why = define("why", reads, func(ctx context.Context, h *host.Host, request WhyRequest, out Out[audit.Story]) error {
	found, err := request.find(ctx, h, out.Progress)
	if err != nil {
		return err
	}
	var told []event.Seq
	for _, seq := range found {
		story, err := audit.Tell(h.Journal, seq, false)
		if err == nil && !slices.Contains(told, story.Message.Seq) {
			told, err = append(told, story.Message.Seq), out.Item(story)
		}
		if err != nil {
			return err
		}
	}
	return nil
})

// SentRequest is the body of a request to a model, built again from the log.
type SentRequest struct {
	audit.Call
	Body []byte
	// Exact says that Body has the recorded hash.
	Exact bool
	// Calls lists every call that was made for the message.
	Calls []event.Seq
}

// Prompt yields the request of the call that is named, or else of the message's last.
var Prompt = define("prompt", reads, func(ctx context.Context, h *host.Host, request WhyRequest, out Out[SentRequest]) error {
	found, err := request.find(ctx, h, out.Progress)
	if err != nil {
		return err
	}
	var (
		sent  SentRequest
		named bool
		fate  audit.Fate
	)
	for _, seq := range found {
		story, err := audit.Tell(h.Journal, seq, false)
		if err != nil {
			return err
		}
		fate = story.Fate
		for _, outcome := range append([]audit.Outcome{story.Outcome}, story.Broadcast...) {
			for _, call := range outcome.Calls {
				if sent.Calls = append(sent.Calls, call.Seq); !named {
					sent.Call, named = call, seq == call.Seq || seq == call.Result
				}
			}
		}
	}
	if sent.Calls == nil {
		return fmt.Errorf("no request to a model is on record for that message. %s", fate.Sentence)
	}
	if sent.Body, sent.Exact, err = engine.RecordedRequest(h.Journal, sent.Seq, sent.Request); err != nil {
		return err
	}
	return out.Item(sent)
})
