package audit

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/oklog/ulid/v2"

	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

func isMessage(kind event.Kind) bool {
	return is[*event.MessageReceived](kind) || is[*event.SendRequested](kind)
}

// Origin finds the message that an event is part of, or gives 0 if it is part of none.
func Origin(j journal.Journal, seq event.Seq) (event.Seq, error) {
	for seq != 0 {
		e, err := j.Event(seq)
		if err != nil || isMessage(KindOf(e)) {
			return seq, err
		}
		if seq, err = ledBy(j, e); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// ledBy is an event's cause, except where that is a restart or another message's doing.
func ledBy(j journal.Journal, e event.Event) (event.Seq, error) {
	if chunk, is := chunkOf(e); is {
		return chunk, nil
	}
	switch body := e.Body.(type) {
	case *event.MediaFetched:
		return body.Message, nil
	case *event.QueueDropped:
		return body.Turn, nil
	case *event.TurnParked:
		return body.Turn.ID, nil
	case *event.TurnUnparked:
		return body.Turn, nil
	case *event.RunStarted:
		return body.Intake.Turn.ID, nil
	case *event.RunEnded:
		return body.Run, nil
	case *event.ToolSkipped:
		return body.Use.Answer, nil
	case *event.RunResumed:
		for run, err := range j.Stream(e.Stream, journal.Span{Through: e.Seq, Backward: true, Kinds: is[*event.RunStarted]}) {
			return run.Seq, err
		}
	}
	return e.Cause, nil
}

// Find gives the events that someone means by CHANNEL:CHAT:MESSAGE_ID, an event's id or its number.
// A platform's message can be several, since each account that sees it records it.
func Find(j journal.Journal, written string) ([]event.Seq, error) {
	written = strings.TrimSpace(written)
	if strings.Count(written, ":") >= 2 {
		return findMessage(j, written)
	}
	id, notID := ulid.ParseStrict(written)
	seq, _ := event.SplitID(id)
	if notID != nil {
		number, err := strconv.ParseUint(strings.TrimPrefix(written, "#"), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("%q is neither CHANNEL:CHAT:MESSAGE_ID (such as telegram:-100123:45) nor an event's id or number", written)
		}
		seq = event.Seq(number)
	}
	e, err := j.Event(seq)
	if errors.Is(err, eventlog.ErrNotFound) || err == nil && notID == nil && e.ID != id {
		return nil, fmt.Errorf("there is no event %s in the log, which has %s", written, Count(j.Synced(), "event"))
	}
	return []event.Seq{seq}, err
}

// findMessage tries each colon as the end of the chat, since the ids of some platforms hold colons.
func findMessage(j journal.Journal, written string) (found []event.Seq, err error) {
	channel, rest, _ := strings.Cut(written, ":")
	for i, r := range rest {
		if r != ':' {
			continue
		}
		for seq, err := range statestore.Messages(j.Log, channel, rest[:i], rest[i+1:]) {
			if err != nil {
				return nil, err
			}
			found = append(found, *seq)
		}
	}
	if found == nil {
		return nil, fmt.Errorf("the log has no message %s. If the ids are right, the platform never gave it to the gateway "+
			"(the gateway was not running, or the bot may not read that chat), or its sender had been refused too often that hour", written)
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}

// Latest finds the newest message of a selection, or gives 0.
func Latest(j journal.Journal, in Selection) (event.Seq, error) {
	arrived := func(kind event.Kind) bool { return isMessage(kind) || is[*event.MessageRouted](kind) }
	for e, err := range in.read(j, journal.Span{Backward: true, Kinds: arrived}) {
		if err != nil {
			return 0, err
		}
		return Origin(j, e.Seq)
	}
	return 0, nil
}

// Search yields the selected events whose words hold a text, in any case, newest first. An error is the last item.
// Each text is found once: not again in the previews and chunks of an answer.
func Search(j journal.Journal, in Selection, text string) iter.Seq2[event.Event, error] {
	hasWords := func(kind event.Kind) bool {
		return isMessage(kind) || is[*event.ModelAnswered](kind) || is[*event.ToolFinished](kind) || is[*event.ChunkQueued](kind) || is[*event.LineImported](kind)
	}
	text = strings.ToLower(text)
	return func(yield func(event.Event, error) bool) {
		for e, err := range in.read(j, journal.Span{Backward: true, Kinds: hasWords}) {
			if err != nil {
				yield(e, err)
				return
			}
			if strings.Contains(strings.ToLower(wordsOf(e)), text) && !yield(e, nil) {
				return
			}
		}
	}
}

func wordsOf(e event.Event) string {
	switch body := e.Body.(type) {
	case *event.MessageReceived:
		return body.Message.Text
	case *event.ModelAnswered:
		return answerWords(body.Answer)
	case *event.ChunkQueued:
		if body.Purpose != event.ForNotice && body.Purpose != event.ForFailure {
			return ""
		}
	}
	return describe(e).Words
}

// Previous finds the last message of a chat before one that a session received there, or gives 0.
// It looks in that session and among the chat's refusals.
func Previous(j journal.Journal, at chat.Address, session event.Stream, before event.Seq) (last event.Seq, err error) {
	if before < 2 {
		return 0, nil
	}
	for _, stream := range []event.Stream{session, event.ChatStream(at)} {
		for e, err := range j.Stream(stream, journal.Span{After: last, Through: before - 1, Backward: true, Kinds: is[*event.MessageReceived]}) {
			if err != nil {
				return 0, err
			}
			if received, kept := e.Body.(*event.MessageReceived); kept && received.Message.Place.Address == at {
				last = e.Seq
				break
			}
		}
	}
	return last, nil
}
