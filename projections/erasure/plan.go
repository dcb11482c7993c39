package erasure

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/sessionfiles"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

// Tally says how much an erasure takes.
type Tally struct {
	Events   int `json:"events"`
	Messages int `json:"messages"`
	// Sessions counts those that go altogether.
	Sessions int `json:"sessions"`
	// LaterTurns had the words in their history. Their answers stay, and may repeat them.
	LaterTurns int `json:"laterTurns"`
}

// Plan is all that an erasure changes. It holds no words and no names.
type Plan struct {
	Tally    Tally
	By       string
	Events   []event.Seq
	Sessions []sessionfiles.Erasure
	// Histories has the ids of the histories that lose something, and is true where that was imported.
	Histories map[string]bool
	// Refold says that the pairing row or an open outbox rests on one of the events.
	Refold bool
	// Originals says that the original files of the imported histories go too, though only a part of each is erased.
	Originals bool
	// Applied says that only the session files are left to do.
	Applied bool

	prepared *refold
}

// Imported reports whether some of the words came from OpenClaw.
func (p *Plan) Imported() bool {
	return slices.Contains(slices.Collect(maps.Values(p.Histories)), true)
}

func sorted(streams streamSet) []event.Stream {
	return slices.SortedFunc(maps.Keys(streams), func(a, b event.Stream) int { return bytes.Compare(a[:], b[:]) })
}

// InFlight lists the streams with unfinished work that holds the words, which must end before a Plan is applied.
func (s *Search) InFlight() ([]event.Stream, error) {
	store := statestore.New(s.journal.Log)
	now, affected := state.Open(store), streamSet{}
	goes := func(stream event.Stream) bool {
		session := now.Session(stream)
		return s.touched[stream] && session.Key != "" && s.choice.whole(session)
	}
	for _, session := range now.BusySessions() {
		if goes(session.Stream) || s.occupies(session) {
			affected[session.Stream] = true
		}
	}
	for _, parked := range now.Global.Parked {
		if goes(parked.Stream) || s.holds(parked.Turn) {
			affected[parked.Stream] = true
		}
	}
	for _, outbox := range now.OpenOutboxes() {
		for _, chunk := range outbox.Chunks {
			if showsWords := chunk.Op == event.Send || chunk.Op == event.Edit; showsWords && (s.has(chunk.Seq) || goes(chunk.Stream)) {
				affected[chunk.Stream] = true
			}
		}
	}
	return sorted(affected), store.Err()
}

func (s *Search) occupies(session *state.Session) bool {
	summarising := session.Run != nil && session.Run.Request.Attempt.Compact && s.remembering[session.Stream] != 0
	return s.running[session.Stream] || summarising ||
		slices.ContainsFunc(session.Held, func(b event.Burst) bool { return s.holds(b.Turn) }) ||
		slices.ContainsFunc(session.Queue, func(q state.Queued) bool { return s.holds(q.Turn) }) ||
		slices.ContainsFunc(session.Questions, func(q state.Question) bool { return s.has(q.Seq) })
}

// Prepare is CatchUp, and also folds the rows that the plan is likely to need, so that Apply has no pass over the log to make.
func (s *Search) Prepare(ctx context.Context, progress func(done, total int64)) error {
	if err := s.CatchUp(ctx, progress); err != nil {
		return err
	}
	whole := streamSet{}
	for stream := range s.touched {
		session, err := statestore.Session(s.journal.Log, stream)
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		if session.Key != "" && s.choice.whole(session) {
			whole[stream] = true
		}
	}
	chats, err := s.changesChats()
	if err != nil {
		return err
	}
	if s.prepared == nil {
		s.prepared = newRefold(stale{spending: len(whole) > 0, chats: chats})
	}
	goes := func(e event.Event) bool { return s.reached[e.Seq] || whole[e.Stream] }
	if err := s.prepared.catchUp(s.journal, s.through, goes, journal.Watching(ctx, progress)); err != nil {
		return err
	}
	return s.CatchUp(ctx, nil)
}

// Plan ends the search.
func (s *Search) Plan() (plan *Plan, err error) {
	plan = &Plan{By: s.choice.by(), Histories: s.histories, Originals: s.Originals, prepared: s.prepared}
	for _, stream := range sorted(s.touched) {
		session, err := statestore.Session(s.journal.Log, stream)
		if err != nil {
			return nil, err
		}
		if session.Key == "" {
			continue
		}
		files, err := s.survey(session)
		if err != nil {
			return nil, err
		}
		if plan.Sessions = append(plan.Sessions, files); files.Whole {
			plan.Tally.Sessions++
		} else {
			plan.Tally.LaterTurns += s.laterTurns[stream]
		}
	}
	for seq, goes := range s.reached {
		if goes {
			plan.Events = append(plan.Events, seq)
		}
	}
	slices.Sort(plan.Events)
	plan.Tally.Events, plan.Tally.Messages = len(plan.Events), s.messages
	plan.Refold, err = s.changesChats()
	return plan, err
}

func (s *Search) changesChats() (bool, error) {
	store := statestore.New(s.journal.Log)
	open := store.IDs(state.Outboxes)
	return len(s.codes) > 0 || slices.ContainsFunc(open, func(chat event.Stream) bool { return s.outboxes[chat] }), store.Err()
}

// survey names a session's files, and takes the rest of one that goes altogether.
func (s *Search) survey(session *state.Session) (sessionfiles.Erasure, error) {
	files := sessionfiles.Erasure{Stream: session.Stream, Whole: s.choice.whole(session)}
	wanted := func(kind event.Kind) bool { return files.Whole || kind == (*event.SessionStarted)(nil).Kind() }
	for e, err := range s.journal.Stream(session.Stream, journal.Span{Kinds: wanted}) {
		if err != nil {
			return files, err
		}
		if started, is := e.Body.(*event.SessionStarted); is {
			files.IDs = append(files.IDs, started.ID)
		}
		if files.Whole && classOf(e.Body) != 0 {
			s.reach(e)
			s.reached[e.Seq] = true
		}
	}
	return files, nil
}
