package erasure

import (
	"context"
	"slices"
	"strings"

	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/projections/journal"
)

type streamSet = map[event.Stream]bool

// Search is an erasure's reach, as far as the log has been read.
type Search struct {
	// Originals is as in Plan.
	Originals bool

	journal journal.Journal
	choice  Choice
	through event.Seq
	// retention is set for a search that must neither stop work nor take a message for what it quotes.
	retention *retained

	// reached has the chosen messages and all that followed from them, and is true for those whose bodies go.
	reached map[event.Seq]bool
	// quotable has the platform's messages that show the words.
	quotable map[event.Digest]bool
	// touched has the sessions and chats of what was reached, and outboxes the chats of its chunks.
	touched, outboxes streamSet
	// running has the sessions whose current run read the words; remembering, the last such run in each current history.
	running     streamSet
	remembering map[event.Stream]event.Seq
	// importing has the sessions whose current imported turn was reached.
	importing streamSet
	// codes has the pairing codes that were reached.
	codes map[string]bool
	// history has each session's current id, and histories is as in Plan.
	history   map[event.Stream]string
	histories map[string]bool

	messages   int
	laterTurns map[event.Stream]int
	prepared   *refold
}

// NewSearch has read nothing yet.
func NewSearch(j journal.Journal, choice Choice) *Search {
	return &Search{
		journal: j, choice: choice, reached: map[event.Seq]bool{}, quotable: map[event.Digest]bool{},
		touched: streamSet{}, outboxes: streamSet{}, running: streamSet{}, remembering: map[event.Stream]event.Seq{},
		importing: streamSet{}, codes: map[string]bool{}, laterTurns: map[event.Stream]int{},
		history: map[event.Stream]string{}, histories: map[string]bool{},
	}
}

// CatchUp reads what has been synced since the last time. progress may be nil.
func (s *Search) CatchUp(ctx context.Context, progress func(done, total int64)) error {
	for e, err := range s.journal.Ahead(journal.Span{After: s.through}, journal.Watching(ctx, progress)) {
		if err == nil {
			err = s.add(e)
		}
		if err != nil {
			return err
		}
		s.through = e.Seq
	}
	return nil
}

func (s *Search) add(e event.Event) (err error) {
	picked := classOf(e.Body) != 0 && s.choice.picks(e)
	switch body := e.Body.(type) {
	case *event.JobAdded:
		picked = picked && !s.byAge()
	case *event.MessageRouted: // A broadcast is recorded in its first session only.
		if picked && !s.has(e.Cause) {
			err = s.reachEvent(e.Cause)
		}
	case *event.MessageDuplicate:
		if s.has(body.First) {
			err = s.reachEvent(e.Cause)
		}
	case *event.RunStarted:
		if s.reads(body.Intake) {
			s.running[e.Stream], s.remembering[e.Stream] = true, e.Seq
		} else if s.remembering[e.Stream] != 0 {
			s.laterTurns[e.Stream]++
		}
	case *event.RunSteered:
		if !s.running[e.Stream] && s.reads(body.Intake) {
			err = s.retrace(e)
		}
	case *event.ModelAnswered:
		if body.Summary != nil && !s.running[e.Stream] && s.remembering[e.Stream] != 0 {
			if picked = true; !body.Late {
				err = s.retrace(e)
			}
		}
	case *event.LineImported:
		if body.Opens {
			delete(s.importing, e.Stream)
		}
		if picked {
			s.importing[e.Stream], s.remembering[e.Stream] = body.Summary == nil, e.Seq
		}
	case *event.JobEnded: // Age takes a job's words only once it has ended.
		if picked {
			err = s.reachEvent(body.Added)
		}
	case *event.SessionStarted:
		s.history[e.Stream] = body.ID
		delete(s.remembering, e.Stream)
		delete(s.importing, e.Stream)
	case *event.SessionCompacted:
		// A summary that an earlier erasure took has passed nothing on to the next.
		if run := s.remembering[e.Stream]; run != 0 && run < body.KeptFrom && !s.has(e.Cause) {
			delete(s.remembering, e.Stream)
		}
	}
	if picked || s.follows(e) {
		s.reach(e)
	}
	if _, ended := e.Body.(*event.RunEnded); ended {
		delete(s.running, e.Stream)
	}
	return err
}

func (s *Search) reachEvent(seq event.Seq) error {
	e, err := s.journal.Event(seq)
	if err == nil {
		s.reach(e)
	}
	return err
}

func (s *Search) byAge() bool {
	_, before := s.choice.(*before)
	return before || s.retention != nil
}

func (s *Search) has(seq event.Seq) bool {
	_, reached := s.reached[seq]
	return reached
}

func (s *Search) holds(turn event.Turn) bool {
	return slices.ContainsFunc(turn.Messages(), s.has) || slices.ContainsFunc(turn.Dropped, s.has)
}

func (s *Search) reads(intake event.Intake) bool {
	return s.holds(intake.Turn) || slices.ContainsFunc(intake.History, s.has)
}

// retrace takes a run from its start when the words reach it later, since its previews, tool calls and usage hang together.
func (s *Search) retrace(at event.Event) error {
	isStart := func(kind event.Kind) bool { return kind == (*event.RunStarted)(nil).Kind() }
	var start event.Seq
	for e, err := range s.journal.Stream(at.Stream, journal.Span{Through: at.Seq, Backward: true, Kinds: isStart}) {
		if err != nil {
			return err
		}
		start = e.Seq
		break
	}
	s.running[at.Stream], s.remembering[at.Stream] = true, start
	for e, err := range s.journal.Stream(at.Stream, journal.Span{After: start, Through: at.Seq}) {
		if err != nil {
			return err
		}
		if s.follows(e) {
			s.reach(e)
		}
	}
	return nil
}

// follows reports whether an event came of something that was reached.
func (s *Search) follows(e event.Event) bool {
	if ref, about := chunkOf(e.Body); about {
		return s.has(ref.Chunk)
	}
	switch body := e.Body.(type) {
	case *event.MessageReceived:
		m := body.Message
		if body.Local != nil && s.has(body.Local.Job) {
			return true
		}
		return m.ReplyTo != nil && s.retention == nil && s.quotable[onPlatform(event.ChatStream(m.Place.Address), m.ReplyTo.ID)]
	case *event.MessageHeld:
		return s.has(body.Burst.Turn.ID)
	case *event.BurstReleased:
		return s.has(body.Turn)
	case *event.RunStarted, *event.RunSteered, *event.RunResumed, *event.RunEnded,
		*event.ModelRequested, *event.AnswerCut, *event.ToolStarted, *event.ToolSkipped:
		return s.running[e.Stream]
	case *event.JobAdded:
		return s.running[e.Stream] && !s.byAge()
	case *event.ChunkQueued:
		if body.Bubble != 0 {
			return s.has(body.Bubble)
		}
	case *event.LineImported:
		return s.importing[e.Stream] || body.Summary != nil && s.remembering[e.Stream] != 0
	case *event.ImportEnded:
		return s.touched[e.Stream]
	case *event.WhyAsked: // The explanation quotes the message that it is about.
		return s.touched[e.Stream] || s.touched[event.ChatStream(body.Turn.Terms.To)]
	case *event.PairingApproved:
		return s.codes[strings.ToUpper(body.Code)]
	case *event.Erased:
		return false
	}
	return s.has(e.Cause)
}

func (s *Search) reach(e event.Event) {
	if s.reached[e.Seq] {
		return
	}
	s.touched[e.Stream] = true
	s.reached[e.Seq] = classOf(e.Body) > stays
	if id := s.history[e.Stream]; id != "" {
		_, imported := e.Body.(*event.LineImported)
		s.histories[id] = s.histories[id] || imported
	}
	switch body := e.Body.(type) {
	case *event.MessageReceived:
		s.messages++
		s.quote(event.ChatStream(body.Message.Place.Address), body.Message.ID)
	case *event.LineImported:
		if body.Opens {
			s.messages++
		}
	case *event.MessageHeld:
		s.reached[e.Seq] = body.Burst.Command != nil
	case *event.ChunkQueued:
		s.outboxes[event.ChatStream(body.To)] = true
	case *event.ChunkSent:
		s.quote(body.Outbox, body.MessageID)
	case *event.PairingRequested:
		s.codes[strings.ToUpper(body.Code)] = true
	}
}

func (s *Search) quote(chat event.Stream, id string) {
	if id != "" && s.retention == nil {
		s.quotable[onPlatform(chat, id)] = true
	}
}

func onPlatform(chat event.Stream, id string) event.Digest {
	return event.DigestOf(string(chat[:]), id)
}

func chunkOf(body event.Body) (event.ChunkRef, bool) {
	switch body := body.(type) {
	case *event.ChunkSending:
		return body.ChunkRef, true
	case *event.ChunkSent:
		return body.ChunkRef, true
	case *event.ChunkFailed:
		return body.ChunkRef, true
	case *event.ChunkDeferred:
		return body.ChunkRef, true
	case *event.ChunkAbandoned:
		return body.ChunkRef, true
	case *event.OutboxRetried:
		return body.ChunkRef, true
	case *event.OutboxDropped:
		return body.ChunkRef, true
	}
	return event.ChunkRef{}, false
}
