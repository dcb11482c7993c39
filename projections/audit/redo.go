package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/openclaw-go/openclaw/domain/blob"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/gateway"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

// Tally counts the inputs of a Verify or an Against.
type Tally struct {
	Decided   int `json:"decided"`
	Different int `json:"different"`
	// Erased inputs could not be decided again.
	Erased int `json:"erased"`
}

// Redo says which inputs to decide again.
type Redo struct {
	// Selection takes an input if it or one of its decisions is selected. The state is folded from the start all the same.
	Selection
}

// redoer keeps the recorded state, and can try the rules on it.
type redoer struct {
	scratch *statestore.Scratch
	state   *state.State
	// unsaved has been applied to the state since it was last put in the scratch store.
	unsaved []event.Event
	// strayed says that the state holds decisions other than the recorded ones.
	strayed bool
	// config is the one in force, and doubted has the streams whose state an erasure may have changed.
	config  blob.Hash
	doubted map[event.Stream]bool
}

// eventsPerSave bounds both the memory of a redo and the work of taking a decision back.
const eventsPerSave = 4096

// each shows try every selected input that is whole, with its decisions. After each, the state is the recorded one.
// try reports whether it has brought the state there itself.
func (r Redo) each(ctx context.Context, j journal.Journal, wanted func(event.Kind) bool, tally *Tally,
	try func(d *redoer, recorded []event.Event) (applied bool, err error),
) (err error) {
	d := &redoer{scratch: statestore.NewScratch(), doubted: map[event.Stream]bool{}}
	defer func() { err = errors.Join(err, d.scratch.Close()) }()
	d.state = state.Open(d.scratch)

	erasedWork := newDoubt()
	for recorded, err := range commits(j, r.Until.Seq, r.Watch) {
		if err != nil {
			return err
		}
		applied, erased := false, false
		d.config = cmp.Or(configOf(recorded[0]), d.config)
		for _, e := range recorded {
			if is[*event.Erased](e.Body.Kind()) {
				erased, d.doubted[e.Stream] = true, true
			}
		}
		switch {
		case !wanted(KindOf(recorded[0])) || !slices.ContainsFunc(recorded, r.Holds):
		case erased, erasedWork.at(recorded[0].At()):
			tally.Erased++
		default:
			if applied, err = try(d, recorded); err != nil {
				return err
			}
		}
		erasedWork.note(recorded)
		if err := d.accept(recorded, applied); err != nil {
			return err
		}
		if seq := recorded[0].Seq; (seq-1)/eventsPerSave != (seq-1+event.Seq(len(recorded)))/eventsPerSave {
			if err := cmp.Or(ctx.Err(), d.save()); err != nil {
				return err
			}
		}
	}
	return d.save()
}

// commits yields each input up to through (0 is the end) with the decisions that follow it. A slice is valid until the next.
func commits(j journal.Journal, through event.Seq, watch journal.Watch) iter.Seq2[[]event.Event, error] {
	return func(yield func([]event.Event, error) bool) {
		var events []event.Event
		for e, err := range j.Ahead(journal.Span{}, watch) {
			if err != nil {
				yield(nil, err)
				return
			}
			if KindOf(e).IsInput() && len(events) > 0 {
				if !yield(events, nil) || through != 0 && e.Seq > through {
					return
				}
				events = events[:0]
			}
			events = append(events, e)
		}
		if len(events) > 0 {
			yield(events, nil)
		}
	}
}

// decide does what the engine would do with a recorded input. An error is the rules' refusal.
func (d *redoer) decide(rules *gateway.Rules, input event.Event) (events []event.Event, err error) {
	// The rules mark a late result in its body.
	fresh := func() event.Event {
		e, body := input, reflect.New(reflect.TypeOf(input.Body).Elem())
		body.Elem().Set(reflect.ValueOf(input.Body).Elem())
		e.Body = body.Interface().(event.Body)
		return e
	}
	d.strayed = true
	defer func() {
		if problem := recover(); problem != nil {
			d.takeBack()
			events, err = rules.SetAside(d.state, fresh(), fmt.Sprint("internal error: ", problem)), nil
		}
	}()
	return rules.Decide(d.state, fresh())
}

func (d *redoer) takeBack() {
	d.state = state.Open(d.scratch)
	for _, e := range d.unsaved {
		d.state.Apply(e)
	}
}

func (d *redoer) accept(recorded []event.Event, applied bool) error {
	strayed := d.strayed && !applied
	d.unsaved, d.strayed = append(d.unsaved, recorded...), false
	switch {
	case strayed:
		d.takeBack()
		return d.save() // one difference seldom comes alone
	case !applied:
		for _, e := range recorded {
			d.state.Apply(e)
		}
	}
	return nil
}

func (d *redoer) save() error {
	d.unsaved = d.unsaved[:0]
	return d.scratch.Put(d.state.Flush())
}
