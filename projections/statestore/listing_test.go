package statestore

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/google/go-cmp/cmp"

	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/eventlog"
)

func TestListsAreTheNewestOfTheChosen(t *testing.T) {
	log, err := eventlog.Open("log", eventlog.Options{FS: vfs.NewMem()})
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	random := rand.New(rand.NewPCG(1, 2))
	var all []*state.Session
	var rows []state.Change
	for n := range 300 {
		s := &state.Session{
			Key: fmt.Sprint("key", n), Agent: fmt.Sprint("agent", n%3), StartedAt: 1, UpdatedAt: event.Time(1<<41 + random.IntN(40)),
			LastInteractionAt: 3, Origin: []event.Origin{{Peer: chat.Peer{Kind: chat.Direct, ID: "5"}}, {Title: "Família"}}[n%2], Turns: n,
		}
		if n%10 != 0 {
			s.ID = fmt.Sprint("id", n)
		}
		all, rows = append(all, s), append(rows, state.Change{Key: state.Key{Table: state.Sessions, ID: event.SessionStream(s.Key)}, Row: s})
	}
	tx := log.Begin()
	if err := errors.Join(Write(tx, rows), tx.Commit().Wait()); err != nil {
		t.Fatal(err)
	}
	slices.SortFunc(all, func(a, b *state.Session) int { return 2*int(b.UpdatedAt-a.UpdatedAt) + strings.Compare(a.Key, b.Key) })

	for name, c := range map[string]struct {
		choice Choice
		takes  func(*state.Session) bool
	}{
		"all":       {Choice{}, func(*state.Session) bool { return true }},
		"an agent":  {Choice{Agent: "agent1"}, func(s *state.Session) bool { return s.Turns%3 == 1 }},
		"a time":    {Choice{Since: 1<<41 + 35}, func(s *state.Session) bool { return s.UpdatedAt > 1<<41+34 }},
		"a title":   {Choice{Search: "FAMÍL"}, func(s *state.Session) bool { return s.Turns%2 == 1 }},
		"an id":     {Choice{Search: "ID299"}, func(s *state.Session) bool { return s.Turns == 299 }},
		"any other": {Choice{Also: func(h Heading) bool { return h.Kind == chat.Direct }}, func(s *state.Session) bool { return s.Turns%2 == 0 }},
	} {
		chosen := slices.DeleteFunc(slices.Clone(all), func(s *state.Session) bool { return s.ID == "" || !c.takes(s) })
		for _, c.choice.Limit = range []int{0, 1, 7, 1000} {
			want := Listing{chosen, len(chosen)}
			if limit := c.choice.Limit; limit > 0 {
				want.Sessions = chosen[:min(limit, len(chosen))]
			}
			got, err := List(t.Context(), log, c.choice)
			if diff := cmp.Diff(want, got.Merged(c.choice.Limit)); err != nil || diff != "" {
				t.Errorf("%s, limit %d: %v\n%s", name, c.choice.Limit, err, diff)
			}
		}
	}

	for id, key := range map[string]string{"id2": "key2", "id": "", "key2": "", "": ""} {
		if s, err := WithID(log, id); err != nil || s.Key != key {
			t.Errorf("id %q: %+v, %v", id, s, err)
		}
	}
}
