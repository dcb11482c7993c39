// Package state is what the rules know: the fold of the log, and the work that it says is still owed.
//
// Apply holds no policy, so old events fold the same way for ever. The state holds no chat text,
// only pointers to the events that do, so erasing words leaves it as it is.
package state

import (
	"cmp"
	"slices"

	"github.com/openclaw-go/openclaw/domain/event"
)

// Version changes when Apply folds the same events differently. Stored state is then folded again.
const Version = 1

// Table is a kind of row.
type Table byte

// The tables, with the type of their rows.
const (
	Globals   Table = 'g' // Global, under the zero id
	Pairings  Table = 'p' // Pairing, under the zero id
	Sessions  Table = 's' // Session, by stream
	Outboxes  Table = 'o' // Outbox, by chat stream
	Seen      Table = 'd' // event.Seq of a MessageReceived or ChunkSent, by fingerprint
	Strangers Table = 'x' // event.Stranger
	Cursors   Table = 'c' // string, by account
	Busy      Table = 'b' // true, for each session that is owed something
	Scheduled Table = 'j' // true, for each session that has jobs
	Spendings Table = 'u' // Spending, under the zero id
)

// Key names a row.
type Key struct {
	Table Table
	ID    event.Digest
}

// Store holds the rows that are not in memory. It keeps its own errors: after one, the state is void.
type Store interface {
	// Load fills row, a pointer, and reports whether there was one.
	Load(key Key, row any) bool
	// IDs lists a table's rows.
	IDs(table Table) []event.Digest
}

// Change is a row that Apply has changed. A nil Row has been deleted.
type Change struct {
	Key Key
	Row any
}

// Global is what there is one of.
type Global struct {
	// Running is set from a start until a clean stop.
	Running bool
	// Brief says that it is a command that runs, and not a gateway.
	Brief  bool
	Parked []Parked
}

// Parked is a turn from before a restore, which waits for the operator.
type Parked struct {
	Stream event.Stream
	Turn   event.Turn
}

// State reads rows as they are asked for, and remembers which have changed.
type State struct {
	Global   Global
	Pairing  Pairing
	Spending Spending

	store    Store
	sessions map[event.Stream]*Session
	outboxes map[event.Stream]*Outbox
	changed  map[Key]any

	// The busy sessions stay in memory, so these are worked out and not stored.
	running int
	waiting []*Session
}

// Open reads the rows that are owed something, and no others.
func Open(store Store) *State {
	s := &State{store: store, sessions: map[event.Stream]*Session{}, outboxes: map[event.Stream]*Outbox{}, changed: map[Key]any{}}
	store.Load(Key{Table: Globals}, &s.Global)
	store.Load(Key{Table: Pairings}, &s.Pairing)
	store.Load(Key{Table: Spendings}, &s.Spending)
	for _, stream := range store.IDs(Busy) {
		s.recount(s.Session(stream), standing{})
	}
	for _, stream := range store.IDs(Outboxes) {
		s.Outbox(stream)
	}
	return s
}

// Session returns the session of a stream. It has no Key until it has been opened.
func (s *State) Session(stream event.Stream) *Session {
	session := s.sessions[stream]
	if session == nil {
		session = &Session{Stream: stream}
		s.store.Load(Key{Sessions, stream}, session)
		s.sessions[stream] = session
	}
	return session
}

// BusySession returns the session of a stream if it is owed something, else nil. It reads no row.
func (s *State) BusySession(stream event.Stream) *Session {
	if session := s.sessions[stream]; session != nil && session.Busy() {
		return session
	}
	return nil
}

// Outbox returns the outbox of a chat, which may be empty.
func (s *State) Outbox(stream event.Stream) *Outbox {
	outbox := s.outboxes[stream]
	if outbox == nil {
		outbox = &Outbox{Stream: stream}
		s.store.Load(Key{Outboxes, stream}, outbox)
		s.outboxes[stream] = outbox
	}
	return outbox
}

// Seen returns the event that first recorded a message, or 0.
func (s *State) Seen(message event.Fingerprint) event.Seq {
	return peek[event.Seq](s, Key{Seen, message})
}

// Stranger returns the count of a sender's refusals.
func (s *State) Stranger(id event.Digest) event.Stranger {
	return peek[event.Stranger](s, Key{Strangers, id})
}

// Cursor returns how far an account has read, or "".
func (s *State) Cursor(account event.Digest) string { return peek[string](s, Key{Cursors, account}) }

func peek[Row any](s *State, key Key) Row {
	row, changed := s.changed[key].(Row)
	if !changed {
		s.store.Load(key, &row)
	}
	return row
}

// Runs is the number of runs under way, without those that wait for the owner.
func (s *State) Runs() int { return s.running }

// Waiting lists the sessions that wait for a run to end, longest first.
func (s *State) Waiting() []*Session { return s.waiting }

// BusySessions lists the sessions that are owed something.
func (s *State) BusySessions() []*Session { return sorted(s.sessions, (*Session).Busy) }

// OpenOutboxes lists the outboxes that hold something.
func (s *State) OpenOutboxes() []*Outbox {
	return sorted(s.outboxes, func(o *Outbox) bool { return !o.empty() })
}

// Backlog is the work that is not done yet.
type Backlog struct {
	Runs int
	// Turns are held or queued, and Chunks wait for a receipt.
	Turns, Chunks int
	// OldestChunk is 0 if there is none.
	OldestChunk event.Time
}

// Backlog counts it.
func (s *State) Backlog() Backlog {
	b := Backlog{Runs: s.running}
	for _, session := range s.sessions {
		b.Turns += len(session.Queue) + len(session.Held)
	}
	for _, outbox := range s.outboxes {
		if b.Chunks += len(outbox.Chunks); len(outbox.Chunks) > 0 && (b.OldestChunk == 0 || outbox.Chunks[0].Since < b.OldestChunk) {
			b.OldestChunk = outbox.Chunks[0].Since
		}
	}
	return b
}

func sorted[Row any](rows map[event.Stream]*Row, keep func(*Row) bool) []*Row {
	var streams []event.Stream
	for stream, row := range rows {
		if keep(row) {
			streams = append(streams, stream)
		}
	}
	slices.SortFunc(streams, func(a, b event.Stream) int { return slices.Compare(a[:], b[:]) })
	kept := make([]*Row, len(streams))
	for i, stream := range streams {
		kept[i] = rows[stream]
	}
	return kept
}

// Flush hands over the changed rows, in no order. They must be in the Store before the state is used again.
func (s *State) Flush() []Change {
	changes := make([]Change, 0, len(s.changed))
	for key, row := range s.changed {
		changes = append(changes, Change{key, row})
	}
	clear(s.changed)
	s.trim()
	return changes
}

// trim forgets the idle rows once there are many, so that memory does not grow with the log.
func (s *State) trim() {
	const idleRows = 512
	if len(s.sessions)+len(s.outboxes) < 2*(s.running+len(s.waiting))+idleRows {
		return
	}
	for stream, session := range s.sessions {
		if !session.Busy() {
			delete(s.sessions, stream)
		}
	}
	for stream, outbox := range s.outboxes {
		if outbox.empty() {
			delete(s.outboxes, stream)
		}
	}
}

// standing is what the counts across sessions know of one.
type standing struct{ busy, running, waiting bool }

func (s *Session) standing() standing {
	return standing{s.Busy(), s.Run != nil && s.Run.Approval == nil, s.WaitingSince != 0}
}

func (s *State) recount(session *Session, was standing) {
	now := session.standing()
	switch {
	case now.running && !was.running:
		s.running++
	case was.running && !now.running:
		s.running--
	}
	switch {
	case now.waiting && !was.waiting:
		at, _ := slices.BinarySearchFunc(s.waiting, session, func(a, b *Session) int { return cmp.Compare(a.WaitingSince, b.WaitingSince) })
		s.waiting = slices.Insert(s.waiting, at, session)
	case was.waiting && !now.waiting:
		s.waiting = slices.DeleteFunc(s.waiting, func(other *Session) bool { return other == session })
	}
}
