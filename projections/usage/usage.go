// Package usage adds up the tokens and the cost of model calls.
package usage

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/llm"
	"github.com/openclaw-go/openclaw/projections/audit"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

// By chooses the fields that tell rows apart.
type By struct{ Day, Agent, Model, Session bool }

// Group names a row. It has only the fields that were chosen.
type Group struct {
	Day     string `json:"day,omitzero"`
	Agent   string `json:"agent,omitzero"`
	Model   string `json:"model,omitzero"`
	Session string `json:"session,omitzero"`
}

// Total is the sum of some calls.
type Total struct {
	Calls  int       `json:"calls"`
	Tokens llm.Usage `json:"tokens"`
	// Cost is in US dollars, at the prices that were in force. It leaves out the Unpriced calls.
	Cost     float64 `json:"cost"`
	Unpriced int     `json:"unpriced,omitzero"`
}

// Row is one group's total.
type Row struct {
	Group
	Total
}

// Report is the rows in order, and their sum.
type Report struct {
	Rows  []Row `json:"rows"`
	Total Total `json:"total"`
	// Erased counts the calls whose tokens went with their words.
	Erased int `json:"erased,omitzero"`
}

func (t *Total) add(call *event.ModelAnswered) {
	used, price := call.Answer.Usage, call.Price
	t.Calls++
	t.Tokens = t.Tokens.Plus(used)
	t.Cost += price.Of(used)
	if price == (llm.Price{}) {
		t.Unpriced++
	}
}

// Sum counts every answer in a selection, with summaries and those that came too late, since they were paid for too.
func Sum(ctx context.Context, j journal.Journal, in audit.Selection, by By, zone *time.Location) (Report, error) {
	report, totals := Report{Rows: []Row{}}, map[Group]*Total{}
	names := sessionNames{j, map[event.Stream]Group{}}
	answers := func(kind event.Kind) bool { return kind == (*event.ModelAnswered)(nil).Kind() }
	for e, err := range in.Events(j, answers) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return report, err
		}
		call, kept := e.Body.(*event.ModelAnswered)
		if !kept {
			report.Erased++
			continue
		}
		group, err := names.of(e.Stream, by)
		if err != nil {
			return report, err
		}
		if by.Day {
			group.Day = e.At().In(zone).Format(time.DateOnly)
		}
		if by.Model {
			group.Model = call.Model
		}
		if totals[group] == nil {
			totals[group] = new(Total)
		}
		totals[group].add(call)
		report.Total.add(call)
	}
	for _, group := range slices.SortedFunc(maps.Keys(totals), func(a, b Group) int {
		return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Model, b.Model), cmp.Compare(a.Session, b.Session))
	}) {
		report.Rows = append(report.Rows, Row{group, *totals[group]})
	}
	return report, nil
}

// sessionNames remembers the agents and keys of recent streams.
type sessionNames struct {
	journal journal.Journal
	known   map[event.Stream]Group
}

func (n sessionNames) of(stream event.Stream, by By) (Group, error) {
	const remembered = 1 << 14
	group, known := n.known[stream]
	if known || !by.Agent && !by.Session {
		return group, nil
	}
	session, err := statestore.Session(n.journal.Log, stream)
	if by.Agent {
		group.Agent = session.Agent
	}
	if by.Session {
		group.Session = session.Key
	}
	if len(n.known) >= remembered {
		clear(n.known)
	}
	n.known[stream] = group
	return group, err
}
