package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/oklog/ulid/v2"

	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/inbound"
	"github.com/openclaw-go/openclaw/domain/routing"
	"github.com/openclaw-go/openclaw/projections/journal"
)

// Story is all that became of one message.
type Story struct {
	ID      ulid.ULID `json:"id"`
	Message Step      `json:"message"`
	Outcome
	// Broadcast is what became of it with each further agent.
	Broadcast []Outcome `json:"broadcast,omitzero"`
}

// Outcome is what became of a message with one agent, or before it reached any.
type Outcome struct {
	Fate    Fate   `json:"fate"`
	Agent   string `json:"agent,omitzero"`
	Session string `json:"session,omitzero"`
	// Steps has one step for each call and each chunk, as it ended or as it stands.
	Steps []Step `json:"steps"`
	// Bindings is the one that won, after those of a better or equal tier that lost.
	Bindings []routing.Candidate `json:"bindings,omitzero"`
	Calls    []Call              `json:"calls,omitzero"`
	// Bodies is the message as its run took it.
	Bodies *inbound.Context `json:"bodies,omitzero"`
}

// Call is a ModelRequested, and what its result recorded of the request.
type Call struct {
	Seq     event.Seq     `json:"seq"`
	Result  event.Seq     `json:"result"`
	Request event.Request `json:"request"`
}

// Tell explains the message that an event is, or is part of.
//
// A session can span chats, and the config names them all. So forChat leaves out every id, session key,
// binding, error text and quotation: what remains may be said in the chat that the message came from.
func Tell(j journal.Journal, seq event.Seq, forChat bool) (Story, error) {
	origin, err := Origin(j, seq)
	if err != nil {
		return Story{}, err
	}
	message, err := j.Event(cmp.Or(origin, seq))
	if err != nil {
		return Story{}, err
	}
	if is[*event.LineImported](KindOf(message)) {
		return Story{}, fmt.Errorf("event #%d was imported from OpenClaw, which did not record how its message was handled", message.Seq)
	}
	if origin == 0 {
		return Story{}, fmt.Errorf("event #%d (%s) is not part of any message's story", seq, KindOf(message))
	}
	streams, err := streamsOf(j, message)
	if err != nil {
		return Story{}, err
	}

	story := Story{ID: message.ID, Message: Describe(message)[0]}
	for i, stream := range streams {
		outcome, err := outcomeIn(j, stream, message)
		if err != nil {
			return Story{}, err
		}
		if forChat {
			outcome = outcome.forChat()
		}
		if i == 0 {
			story.Outcome = outcome
		} else {
			story.Broadcast = append(story.Broadcast, outcome)
		}
	}
	if forChat {
		story.Message.Detail, story.Message.Words = "", ""
	}
	return story, nil
}

func (o Outcome) forChat() Outcome {
	for i := range o.Steps {
		o.Steps[i].Detail, o.Steps[i].Words = "", ""
	}
	return Outcome{Fate: o.Fate, Agent: o.Agent, Steps: o.Steps}
}

// streamsOf lists the message's own stream, and the others to which a broadcast routed it.
func streamsOf(j journal.Journal, message event.Event) ([]event.Stream, error) {
	streams := []event.Stream{message.Stream}
	for e, err := range j.Events(journal.Span{After: message.Seq}) {
		if err != nil || KindOf(e).IsInput() {
			return streams, err
		}
		if is[*event.MessageRouted](KindOf(e)) && !slices.Contains(streams, e.Stream) {
			streams = append(streams, e.Stream)
		}
	}
	return streams, nil
}

func outcomeIn(j journal.Journal, stream event.Stream, message event.Event) (Outcome, error) {
	trace, told := NewTrace(message.Seq), newTelling()
	var bodies *inbound.Context
	for after, more := message.Seq-1, true; more; {
		var last event.Event
		for e, err := range j.Stream(stream, journal.Span{After: after}) {
			if err != nil {
				return Outcome{}, err
			}
			if last.Seq != 0 && trace.Delivered() && (KindOf(e).IsInput() || e.At() != last.At()) {
				break
			}
			if last = e; trace.Add(e) && e.Seq != message.Seq {
				told.add(e)
			}
			if bodies == nil {
				if bodies, err = bodiesIn(j, e, message.Seq); err != nil {
					return Outcome{}, err
				}
			}
		}
		var err error
		if after, more, err = beforeOperatorActs(j, stream, last.Seq, trace.lost); err != nil {
			return Outcome{}, err
		}
	}

	outcome := told.outcome(trace.Fate())
	outcome.Bodies = bodies
	if received, kept := message.Body.(*event.MessageReceived); kept && received.Local == nil && outcome.Agent != "" {
		var err error
		outcome.Bindings, err = bindingsFor(j, message.Seq, received)
		return outcome, err
	}
	return outcome, nil
}

// beforeOperatorActs finds where the story goes on, if a chunk that was given up has since been retried or dropped.
func beforeOperatorActs(j journal.Journal, stream event.Stream, after event.Seq, lost []event.ChunkAbandoned) (event.Seq, bool, error) {
	if len(lost) == 0 {
		return 0, false, nil
	}
	byOperator := func(kind event.Kind) bool { return is[*event.OutboxRetried](kind) || is[*event.OutboxDropped](kind) }
	for e, err := range j.Stream(stream, journal.Span{After: after, Kinds: byOperator}) {
		if err != nil || slices.ContainsFunc(lost, func(l event.ChunkAbandoned) bool { return l.Chunk == e.Cause }) {
			return e.Seq - 1, true, err
		}
	}
	return 0, false, nil
}

// bindingsFor explains the route under the config that was then in force.
func bindingsFor(j journal.Journal, message event.Seq, received *event.MessageReceived) ([]routing.Candidate, error) {
	for e, err := range j.Stream(event.Stream{}, journal.Span{Through: message, Backward: true, Kinds: namesConfig}) {
		hash := configOf(e)
		if err != nil || hash == "" {
			return nil, err
		}
		rules, err := recordedRules(j, hash, config.Host{})
		if err != nil || len(rules.Router.Broadcast(received.Message.Place)) > 0 {
			return nil, err
		}
		candidates := rules.Router.Explain(received.Message.Place)
		if won := slices.IndexFunc(candidates, func(c routing.Candidate) bool { return c.Won }); won >= 0 {
			return candidates[:won+1], nil
		}
		return candidates, nil
	}
	return nil, nil
}
