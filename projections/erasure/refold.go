package erasure

import (
	"context"
	"slices"

	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

func kindsOf(bodies ...event.Body) map[event.Kind]bool {
	kinds := map[event.Kind]bool{}
	for _, body := range bodies {
		kinds[body.Kind()] = true
	}
	return kinds
}

var (
	spendingKinds = kindsOf(&event.SessionOpened{}, &event.RunStarted{}, &event.RunEnded{}, &event.BudgetReached{})
	chatKinds     = kindsOf(
		&event.PairingRequested{}, &event.SenderPaired{}, &event.SenderUnpaired{},
		&event.ChunkQueued{}, &event.ChunkSending{}, &event.ChunkSent{}, &event.ChunkDeferred{}, &event.ChunkAbandoned{}, &event.OutboxRetried{},
	)
)

// stale says which of the rows that rest on many streams an erasure makes wrong: the use of the gateway and the agents,
// and the pairing row with the outboxes.
type stale struct{ spending, chats bool }

func (s stale) restsOn(kind event.Kind) bool {
	return s.spending && spendingKinds[kind] || s.chats && chatKinds[kind]
}

// refold makes stale rows again. That takes a pass over the log, so it can be begun before the bodies go, on a guess at which will.
type refold struct {
	stale
	through event.Seq
	// guessed has the events that were folded as if they had been erased.
	guessed []event.Seq

	agents map[event.Stream]string
	spent  state.Spending
	folded *state.State
	rows   map[state.Key]any
}

func newRefold(which stale) *refold {
	return &refold{stale: which, agents: map[event.Stream]string{}, folded: state.Open(noRows{}), rows: map[state.Key]any{}}
}

func (r *refold) catchUp(j journal.Journal, through event.Seq, goes func(event.Event) bool, watch journal.Watch) error {
	if r.stale == (stale{}) || through <= r.through {
		return nil
	}
	for e, err := range j.Ahead(journal.Span{After: r.through, Through: through, Kinds: r.restsOn}, watch) {
		if err != nil {
			return err
		}
		if _, erased := e.Body.(*event.Erased); erased {
			continue
		}
		if goes(e) {
			r.guessed = append(r.guessed, e.Seq)
		} else {
			r.add(e)
		}
	}
	r.through = through
	return nil
}

func (r *refold) add(e event.Event) {
	switch opened, opens := e.Body.(*event.SessionOpened); {
	case opens:
		r.agents[e.Stream] = opened.Agent
	case spendingKinds[e.Body.Kind()]:
		r.spent.Apply(e, r.agents[e.Stream])
		r.rows[state.Key{Table: state.Spendings}] = &r.spent
	default:
		r.folded.Apply(e)
		for _, change := range r.folded.Flush() {
			if change.Key.Table != state.Seen {
				r.rows[change.Key] = change.Row
			}
		}
	}
}

// foresaw reports whether the fold can go on, given the events of its kinds that did go.
func (r *refold) foresaw(which stale, gone []event.Seq) bool {
	folded, _ := slices.BinarySearch(gone, r.through+1)
	return (r.spending || !which.spending) && (r.chats || !which.chats) && slices.Equal(r.guessed, gone[:folded])
}

// finish folds the rest of the log, once the bodies have gone.
func (r *refold) finish(ctx context.Context, j journal.Journal) ([]state.Change, error) {
	if err := r.catchUp(j, j.Synced(), func(event.Event) bool { return false }, journal.Watching(ctx, nil)); err != nil {
		return nil, err
	}
	changes, err := r.deletions(j.Log)
	for key, row := range r.rows {
		changes = append(changes, state.Change{Key: key, Row: row})
	}
	return changes, err
}

// deletions take out the stale rows, since the fold may not make them all again.
func (s stale) deletions(log *eventlog.Log) (changes []state.Change, err error) {
	store := statestore.New(log)
	if s.spending {
		changes = append(changes, state.Change{Key: state.Key{Table: state.Spendings}})
	}
	if s.chats {
		changes = append(changes, state.Change{Key: state.Key{Table: state.Pairings}})
		for _, chat := range store.IDs(state.Outboxes) {
			changes = append(changes, state.Change{Key: state.Key{Table: state.Outboxes, ID: chat}})
		}
	}
	return changes, store.Err()
}

// noRows will do for a fold of the outboxes, since a State keeps those that hold something in memory.
type noRows struct{}

func (noRows) Load(state.Key, any) bool       { return false }
func (noRows) IDs(state.Table) []event.Digest { return nil }
