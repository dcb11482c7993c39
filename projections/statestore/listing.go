package statestore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/eventlog"
)

// Heading is the first fields of a session, which are enough to choose and order it, and far cheaper to decode.
type Heading struct {
	Key, Agent, ID string
	UpdatedAt      event.Time
	// Kind and Title are those of its chat.
	Kind  chat.Kind
	Title string

	row []byte
}

// HeadingOf is a session's heading.
func HeadingOf(s *state.Session) Heading {
	return Heading{Key: s.Key, Agent: s.Agent, ID: s.ID, UpdatedAt: s.UpdatedAt, Kind: s.Origin.Peer.Kind, Title: s.Origin.Title}
}

// Choice selects among the sessions that have a history. The zero Choice takes all.
type Choice struct {
	Agent string
	Since event.Time
	// Search is a part of the key, the id or the chat's title, in any case.
	Search string
	Also   func(Heading) bool
	// Limit, if set, keeps only so many of each agent.
	Limit int
}

// Takes reports whether a session is chosen, if the limit leaves room.
func (c Choice) Takes(h Heading) bool {
	return h.ID != "" && (c.Agent == "" || h.Agent == c.Agent) && h.UpdatedAt >= c.Since && (c.Also == nil || c.Also(h)) &&
		(c.Search == "" || c.foundIn(h.Key) || c.foundIn(h.ID) || c.foundIn(h.Title))
}

func (c Choice) foundIn(text string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(c.Search))
}

// Listing is the newest of the chosen sessions, and how many were chosen in all.
type Listing struct {
	Sessions []*state.Session
	Total    int
}

// Listings has a Listing for each agent with a chosen session.
type Listings map[string]Listing

// Merged is the newest of all agents. A limit of 0 keeps all.
func (by Listings) Merged(limit int) (all Listing) {
	for _, own := range by {
		all.Sessions, all.Total = append(all.Sessions, own.Sessions...), all.Total+own.Total
	}
	slices.SortFunc(all.Sessions, func(a, b *state.Session) int { return newestFirst(HeadingOf(a), HeadingOf(b)) })
	all.Sessions = all.Sessions[:min(len(all.Sessions), cmp.Or(limit, all.Total))]
	return all
}

func newestFirst(a, b Heading) int {
	return cmp.Or(cmp.Compare(b.UpdatedAt, a.UpdatedAt), cmp.Compare(a.Key, b.Key))
}

// List goes over the sessions once, and decodes in full only those that it returns.
func List(ctx context.Context, log *eventlog.Log, choice Choice) (Listings, error) {
	var row bytes.Reader
	decoder, byAgent := msgpack.NewDecoder(&row), map[string]*shortlist{}
	for stored, err := range log.Rows(tableKey(state.Sessions)) {
		h := Heading{row: stored.Value}
		if row.Reset(h.row); err == nil {
			err = cmp.Or(ctx.Err(), h.decode(decoder, choice.Search != "" || choice.Also != nil))
		}
		if err != nil {
			return nil, err
		}
		if choice.Takes(h) {
			if byAgent[h.Agent] == nil {
				byAgent[h.Agent] = &shortlist{limit: choice.Limit}
			}
			byAgent[h.Agent].offer(h)
		}
	}

	listings := Listings{}
	for agent, short := range byAgent {
		short.cut()
		own := Listing{Total: short.offered}
		for _, h := range short.kept {
			session, err := decode[state.Session](h.row)
			if err != nil {
				return nil, err
			}
			own.Sessions = append(own.Sessions, session)
		}
		listings[agent] = own
	}
	return listings, nil
}

// WithID finds the session whose current history has an id. One that does not exist has no Key.
func WithID(log *eventlog.Log, id string) (*state.Session, error) {
	for stored, err := range log.Rows(tableKey(state.Sessions)) {
		if err != nil {
			return nil, err
		}
		if id != "" && bytes.Contains(stored.Value, []byte(id)) {
			if session, err := decode[state.Session](stored.Value); err != nil || session.ID == id {
				return session, err
			}
		}
	}
	return new(state.Session), nil
}

// decode follows the order of state.Session's fields, and a test holds it to that.
func (h *Heading) decode(d *msgpack.Decoder, withChat bool) error {
	var errs [14]error
	var updatedAt int64
	var kind string
	_, errs[0] = d.DecodeArrayLen()
	errs[1] = d.Skip()
	h.Key, errs[2] = d.DecodeString()
	h.Agent, errs[3] = d.DecodeString()
	h.ID, errs[4] = d.DecodeString()
	errs[5] = d.Skip()
	updatedAt, errs[6] = d.DecodeInt64()
	if withChat {
		errs[7] = d.Skip()
		_, errs[8] = d.DecodeArrayLen() // Origin
		errs[9] = d.Skip()
		_, errs[10] = d.DecodeArrayLen() // Peer
		kind, errs[11] = d.DecodeString()
		errs[12] = d.Skip()
		h.Title, errs[13] = d.DecodeString()
	}
	h.UpdatedAt, h.Kind = event.Time(updatedAt), chat.Kind(kind)
	if err := errors.Join(errs[:]...); err != nil {
		return damaged(err)
	}
	return nil
}

// shortlist keeps the newest of the headings that it is offered.
type shortlist struct {
	limit, offered int
	kept           []Heading
	oldest         event.Time // once the list is full, no older session can enter it
}

func (s *shortlist) offer(h Heading) {
	if s.offered++; h.UpdatedAt < s.oldest {
		return
	}
	h.row = bytes.Clone(h.row)
	if s.kept = append(s.kept, h); len(s.kept) == 2*s.limit {
		s.cut()
	}
}

func (s *shortlist) cut() {
	slices.SortFunc(s.kept, newestFirst)
	if s.limit > 0 && len(s.kept) > s.limit {
		s.kept, s.oldest = s.kept[:s.limit], s.kept[s.limit-1].UpdatedAt
	}
}
