// Package sessions has the tools sessions_list, sessions_history and session_status. They only read.
package sessions

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/openclaw-go/openclaw/adapters/tool"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/llm"
	"github.com/openclaw-go/openclaw/domain/routing"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

// errUnseen is the same for a session that is hidden and one that does not exist.
var errUnseen = errors.New("no such session can be seen from this conversation")

// Tools returns the three tools over a log.
func Tools(j journal.Journal) []tool.Tool { return []tool.Tool{list{j}, history{j}, status{j}} }

// view is the log as one call may see it.
type view struct {
	tool.Call
	journal journal.Journal
}

// ownOnly holds for a guest, and wherever others read the answer.
func (v view) ownOnly() bool {
	return !v.Terms.Rights.Owner || v.Terms.Rights.Sandboxed || v.Terms.Kind != chat.Direct || v.Config.Tools.Sessions.Visibility.OwnOnly()
}

func (v view) sees(s *state.Session) bool {
	return s.ID != "" && (s.Key == v.Session || s.Agent == v.Agent && !v.ownOnly())
}

// list has the newest of the chosen sessions that it sees.
func (v view) list(ctx context.Context, choice statestore.Choice) (statestore.Listing, error) {
	if !v.ownOnly() {
		choice.Agent = v.Agent
		byAgent, err := statestore.List(ctx, v.journal.Log, choice)
		return byAgent[v.Agent], err
	}
	own, err := statestore.Session(v.journal.Log, event.SessionStream(v.Session))
	if err != nil || !choice.Takes(statestore.HeadingOf(own)) {
		return statestore.Listing{}, err
	}
	return statestore.Listing{Sessions: []*state.Session{own}, Total: 1}, nil
}

// find takes a key, the rest of one, a session id or "current".
func (v view) find(ctx context.Context, written string) (*state.Session, error) {
	if written = strings.TrimSpace(written); written == "" || written == "current" {
		written = v.Session
	}
	for _, key := range []string{written, string(routing.Qualify(v.Config, v.Agent, written))} {
		if s, err := statestore.Session(v.journal.Log, event.SessionStream(key)); err != nil || v.sees(s) {
			return s, err
		}
	}
	found, err := v.list(ctx, statestore.Choice{Also: func(h statestore.Heading) bool { return h.ID == written }})
	if err != nil {
		return nil, err
	} else if found.Total > 0 {
		return found.Sessions[0], nil
	}
	return nil, errUnseen
}

func (v view) clock(at time.Time) string {
	return at.In(cmp.Or(v.Config.Host.UserZone, time.UTC)).Format(time.RFC3339)
}

// row is a session as a model is told of it.
type row struct {
	Key         string    `json:"key"`
	SessionID   string    `json:"sessionId"`
	Kind        string    `json:"kind"`
	Channel     string    `json:"channel,omitzero"`
	DisplayName string    `json:"displayName,omitzero"`
	UpdatedAt   string    `json:"updatedAt"`
	Model       string    `json:"model"`
	TotalTokens int       `json:"totalTokens"`
	Running     bool      `json:"running,omitzero"`
	Messages    []message `json:"messages,omitzero"`
}

func (v view) row(s *state.Session) row {
	model, _ := v.Config.Model(cmp.Or(s.Settings.Model, v.Config.Agent(s.Agent).Model.Primary))
	return row{
		Key: s.Key, SessionID: s.ID, Kind: v.kind(statestore.HeadingOf(s)), Channel: s.Origin.Address.Channel, DisplayName: tool.Clip(s.Origin.Title, 100, "…"),
		UpdatedAt: v.clock(time.UnixMilli(int64(s.UpdatedAt))), Model: model.Ref(), TotalTokens: s.ContextTokens, Running: s.Run != nil,
	}
}

func (v view) kind(s statestore.Heading) string {
	first, _, _ := strings.Cut(routing.Key(s.Key).Rest(), ":")
	switch {
	case routing.Key(s.Key) == routing.MainKey(v.Config, s.Agent):
		return "main"
	case first == "cron" || first == "hook":
		return first
	case cmp.Or(s.Kind, chat.Direct) != chat.Direct:
		return "group"
	default:
		return "other"
	}
}

// asJSON keeps what people wrote inside strings, where it cannot pass for another's message.
func asJSON(answer any) (tool.Result, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(answer)
	return tool.Result{Content: strings.TrimSpace(text.String())}, err
}

type list struct{ journal journal.Journal }

func (list) Spec() llm.Tool {
	return llm.Tool{
		Name:        "sessions_list",
		Description: "List the conversations that can be seen from this one, newest first.",
		Schema: `{"type":"object","properties":{"kinds":{"type":"array","items":{"type":"string","enum":["main","group","cron","hook","other"]}},` +
			`"search":{"type":"string","description":"Part of a key or title."},"activeMinutes":{"type":"integer"},"limit":{"type":"integer"},` +
			`"messageLimit":{"type":"integer","description":"Last messages to show of each."}}}`,
	}
}

func (l list) Run(ctx context.Context, call tool.Call) (tool.Result, error) {
	var a struct {
		Kinds         []string   `json:"kinds"`
		Search        string     `json:"search"`
		ActiveMinutes tool.Count `json:"activeMinutes"`
		Limit         tool.Count `json:"limit"`
		MessageLimit  tool.Count `json:"messageLimit"`
	}
	if err := call.Decode(&a); err != nil {
		return tool.Result{}, err
	}
	v, choice := view{call, l.journal}, statestore.Choice{Search: a.Search, Limit: a.Limit.Within(50, 200)}
	if a.ActiveMinutes > 0 {
		choice.Since = event.Time(time.Now().UnixMilli() - int64(min(a.ActiveMinutes, math.MaxInt32))*time.Minute.Milliseconds())
	}
	if len(a.Kinds) > 0 {
		choice.Also = func(h statestore.Heading) bool { return slices.Contains(a.Kinds, v.kind(h)) }
	}
	newest, err := v.list(ctx, choice)
	if err != nil {
		return tool.Result{}, err
	}

	rows, room := make([]row, len(newest.Sessions)), answerBytes
	for i, s := range newest.Sessions {
		if rows[i] = v.row(s); a.MessageLimit > 0 {
			if rows[i].Messages, _, err = v.messages(ctx, s, min(int(a.MessageLimit), 20), &room); err != nil {
				return tool.Result{}, err
			}
		}
	}
	return asJSON(struct {
		Sessions []row `json:"sessions"`
		HasMore  bool  `json:"hasMore"`
	}{rows, newest.Total > len(rows)})
}

type status struct{ journal journal.Journal }

func (status) Spec() llm.Tool {
	return llm.Tool{
		Name:        "session_status",
		Description: "Show the date and time, and a conversation's model and token use. The default is this conversation.",
		Schema:      `{"type":"object","properties":{"sessionKey":{"type":"string"}}}`,
	}
}

func (t status) Run(ctx context.Context, call tool.Call) (tool.Result, error) {
	var a struct {
		Key   string `json:"sessionKey"`
		Model string `json:"model"`
	}
	if err := call.Decode(&a); err != nil {
		return tool.Result{}, err
	}
	if a.Model != "" {
		return tool.Result{}, errors.New("this tool cannot change the model; the user can, with /model")
	}
	v := view{call, t.journal}
	s, err := v.find(ctx, a.Key)
	if err != nil {
		return tool.Result{}, err
	}
	now, shown := time.Now().In(cmp.Or(v.Config.Host.UserZone, time.UTC)), v.row(s)
	model, _ := v.Config.Model(shown.Model)
	return asJSON(struct {
		Now     string `json:"now"`
		Weekday string `json:"weekday"`
		row
		ContextWindow int          `json:"contextWindow"`
		Thinking      llm.Thinking `json:"thinking,omitzero"`
		Compactions   int          `json:"compactions"`
		Queued        int          `json:"queued"`
		LastRun       llm.Usage    `json:"lastRunTokens,omitzero"`
	}{
		v.clock(now), now.Weekday().String(), shown, model.ContextWindow, cmp.Or(s.Settings.Thinking, v.Config.Agent(s.Agent).ThinkingDefault),
		s.Compactions, len(s.Queue), cmp.Or(s.LastRun, &state.PastRun{}).Usage,
	})
}
