package audit

import (
	"cmp"
	"iter"

	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/projections/journal"
)

// Moment is a point in the log, by sequence or by time. The zero Moment is open.
type Moment struct {
	Seq  event.Seq  `json:"seq,omitzero"`
	Time event.Time `json:"time,omitzero"`
}

// Window is a part of the log. It includes both its ends.
type Window struct{ Since, Until Moment }

// Holds reports whether an event is in the window.
func (w Window) Holds(e event.Event) bool {
	return e.Seq >= w.Since.Seq && e.At() >= w.Since.Time &&
		(w.Until.Seq == 0 || e.Seq <= w.Until.Seq) && (w.Until.Time == 0 || e.At() <= w.Until.Time)
}

// Selection is a window on one session or, with no Stream, on the whole log.
type Selection struct {
	Stream *event.Stream
	Window
	// Watch, if set, follows each walk through the whole log.
	Watch journal.Watch
}

// Holds reports whether an event is selected.
func (s Selection) Holds(e event.Event) bool {
	return (s.Stream == nil || e.Stream == *s.Stream) && s.Window.Holds(e)
}

// Between narrows a selection to the events past after, up to through. A through of 0 is open.
func (s Selection) Between(after, through event.Seq) Selection {
	s.Since.Seq = max(s.Since.Seq, after+1)
	if through != 0 && (s.Until.Seq == 0 || through < s.Until.Seq) {
		s.Until.Seq = through
	}
	return s
}

// Events yields the selected events of the kinds given, or of all for nil. An error is the last item.
func (s Selection) Events(j journal.Journal, kinds func(event.Kind) bool) iter.Seq2[event.Event, error] {
	return s.read(j, journal.Span{Kinds: kinds})
}

func (s Selection) read(j journal.Journal, span journal.Span) iter.Seq2[event.Event, error] {
	span.After, span.Through = max(s.Since.Seq, 1)-1, s.Until.Seq
	return func(yield func(event.Event, error) bool) {
		if span.Through != 0 && span.Through <= span.After {
			return
		}
		events := j.Ahead(span, s.Watch)
		if s.Stream != nil {
			events = j.Stream(*s.Stream, span)
		}
		for e, err := range events {
			if (err != nil || s.Holds(e)) && !yield(e, err) {
				return
			}
		}
	}
}

// Timeline is Events of every kind, and before a broadcast's routing the message itself, which lies in the first agent's stream.
func (s Selection) Timeline(j journal.Journal) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		shown := max(s.Since.Seq, 1) - 1
		for e, err := range s.Events(j, nil) {
			if err == nil && e.Cause > shown && (is[*event.SessionOpened](KindOf(e)) || is[*event.MessageRouted](KindOf(e))) {
				if message, err := j.Event(e.Cause); !yield(message, err) || err != nil {
					return
				}
			}
			if !yield(e, err) {
				return
			}
			shown = e.Seq
		}
	}
}

// is reports whether a kind is that of a type of body.
func is[B event.Body](kind event.Kind) bool {
	var body B
	return kind == body.Kind()
}

// FindHistory selects the part of a session that went under a session id, from the message that began it until the next id.
func FindHistory(j journal.Journal, id string, watch journal.Watch) (found Selection, ok bool, err error) {
	for e, err := range j.Ahead(journal.Span{Backward: true, Kinds: is[*event.SessionStarted]}, watch) {
		if err != nil {
			return found, false, err
		}
		if started, kept := e.Body.(*event.SessionStarted); kept && started.ID == id {
			found, err = historyOf(j, e)
			return found, true, err
		}
	}
	return found, false, nil
}

func historyOf(j journal.Journal, started event.Event) (Selection, error) {
	found := Selection{Stream: &started.Stream, Window: Window{Since: Moment{Seq: started.Seq}}}
	// A history that nobody asked for begins when a run does, so its first messages came before it.
	var first event.Seq
	for e, err := range j.Stream(started.Stream, journal.Span{After: started.Seq, Through: started.Seq + 1}) {
		if err != nil {
			return found, err
		}
		if run, is := e.Body.(*event.RunStarted); is {
			first = run.Intake.Turn.ID
		}
	}
	if first == 0 {
		origin, err := Origin(j, started.Seq)
		if err != nil {
			return found, err
		}
		first = cmp.Or(origin, started.Seq)
	}
	found.Since.Seq = first
	for next, err := range j.Stream(started.Stream, journal.Span{After: started.Seq, Kinds: is[*event.SessionStarted]}) {
		return found.Between(0, next.Seq-1), err
	}
	return found, nil
}
