package control

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/openclaw-go/openclaw/adapters/host"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/llm"
	"github.com/openclaw-go/openclaw/domain/routing"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

// FindSession finds the session that someone means by a key, the rest of one, or a session id.
func FindSession(h *host.Host, written string) (*state.Session, error) {
	key, whole := routing.ParseKey(written)
	cfg, err := h.Config()
	if err == nil {
		key = routing.Qualify(cfg, cmp.Or(key.Agent(), cfg.DefaultAgent()), written)
	} else if !whole { // A whole key needs no config, so a broken one does not hide the log.
		return nil, err
	}
	for _, key := range []string{written, string(key)} {
		if session, err := statestore.Session(h.Log, event.SessionStream(key)); err != nil || session.Key != "" {
			return session, err
		}
	}
	if session, err := statestore.WithID(h.Log, written); err != nil || session.Key != "" {
		return session, err
	}
	return nil, fmt.Errorf("there is no session %q; `openclaw sessions --all-agents` lists them", written)
}

// agentNamed normalises an agent's id, and gives the default agent for none.
func agentNamed(cfg *config.Config, written string) (string, error) {
	if written == "" {
		return cfg.DefaultAgent(), nil
	}
	if id := config.AgentID(written); cfg.HasAgent(id) {
		return id, nil
	}
	return "", noAgent(cfg, written)
}

func noAgent(cfg *config.Config, written string) error {
	return fmt.Errorf("there is no agent %q; the config has %q", written, cfg.AgentIDs())
}

// SessionsRequest chooses sessions.
type SessionsRequest struct {
	Agent         string
	AllAgents     bool
	ActiveMinutes int
	Limit         int    // 0 is all
	Search        string // in the key, the id and the chat's title
}

// SessionList is the newest sessions, in the shape of OpenClaw's `sessions --json`.
type SessionList struct {
	Path          *string        `json:"path"`
	AllAgents     bool           `json:"allAgents,omitzero"`
	Stores        []SessionStore `json:"stores,omitzero"`
	Count         int            `json:"count"`
	TotalCount    int            `json:"totalCount"`
	LimitApplied  *int           `json:"limitApplied"`
	HasMore       bool           `json:"hasMore"`
	ActiveMinutes *int           `json:"activeMinutes"`
	Sessions      []SessionRow   `json:"sessions"`
}

// SessionStore is where an agent's sessions.json is.
type SessionStore struct {
	AgentID string `json:"agentId"`
	Path    string `json:"path"`
}

// SessionRow is one session in a list. The tokens are those of its last run.
type SessionRow struct {
	Key           string     `json:"key"`
	AgentID       string     `json:"agentId"`
	Kind          string     `json:"kind"`
	SessionID     string     `json:"sessionId"`
	UpdatedAt     event.Time `json:"updatedAt"`
	AgeMs         int64      `json:"ageMs"`
	Running       bool       `json:"hasActiveRun"`
	Model         string     `json:"model"`
	ModelProvider string     `json:"modelProvider"`
	InputTokens   int        `json:"inputTokens"`
	OutputTokens  int        `json:"outputTokens"`
	TotalTokens   int        `json:"totalTokens"`
	ContextTokens int        `json:"contextTokens"`

	DisplayName    string           `json:"displayName,omitzero"`
	Channel        string           `json:"channel,omitzero"`
	ThinkingLevel  llm.Thinking     `json:"thinkingLevel,omitzero"`
	VerboseLevel   config.Verbose   `json:"verboseLevel,omitzero"`
	ReasoningLevel config.Reasoning `json:"reasoningLevel,omitzero"`
}

// Sessions lists sessions, newest first.
var Sessions = define("sessions", reads, func(ctx context.Context, h *host.Host, request SessionsRequest, out Out[SessionList]) error {
	cfg, err := h.Config()
	if err != nil {
		return err
	}
	agent, err := agentNamed(cfg, request.Agent)
	if err != nil {
		return err
	}
	list := SessionList{Path: new(cfg.SessionStore(agent)), LimitApplied: orNull(request.Limit), ActiveMinutes: orNull(request.ActiveMinutes)}
	now, choice := event.Time(time.Now().UnixMilli()), statestore.Choice{Agent: agent, Search: request.Search, Limit: request.Limit}
	if request.ActiveMinutes > 0 {
		choice.Since = now.Add(-time.Duration(request.ActiveMinutes) * time.Minute)
	}
	if request.AllAgents {
		list.Path, list.AllAgents, choice.Agent = nil, true, ""
		for _, id := range cfg.AgentIDs() {
			list.Stores = append(list.Stores, SessionStore{id, cfg.SessionStore(id)})
		}
	}
	byAgent, err := statestore.List(ctx, h.Log, choice)
	if err != nil {
		return err
	}
	newest := byAgent.Merged(request.Limit)
	list.Sessions, list.TotalCount = rowsOf(cfg, newest, now), newest.Total
	list.Count, list.HasMore = len(list.Sessions), len(list.Sessions) < list.TotalCount
	return out.Item(list)
})

// Census counts the sessions, and names the newest. The totals include agents that the config no longer has.
type Census struct {
	Count   int            `json:"count"`
	Recent  []SessionRow   `json:"recent"`
	ByAgent []AgentsCensus `json:"byAgent"`
}

// AgentsCensus is one agent's part of a Census.
type AgentsCensus struct {
	SessionStore
	Count  int          `json:"count"`
	Recent []SessionRow `json:"recent"`
}

// CountSessions takes how many of the newest to name.
var CountSessions = define("sessions.count", reads, func(ctx context.Context, h *host.Host, recent int, out Out[Census]) error {
	cfg, err := h.Config()
	if err != nil {
		return err
	}
	byAgent, err := statestore.List(ctx, h.Log, statestore.Choice{Limit: recent})
	if err != nil {
		return err
	}
	now, all := event.Time(time.Now().UnixMilli()), byAgent.Merged(recent)
	census := Census{Count: all.Total, Recent: rowsOf(cfg, all, now)}
	for _, id := range cfg.AgentIDs() {
		census.ByAgent = append(census.ByAgent, AgentsCensus{SessionStore{id, cfg.SessionStore(id)}, byAgent[id].Total, rowsOf(cfg, byAgent[id], now)})
	}
	return out.Item(census)
})

func rowsOf(cfg *config.Config, listing statestore.Listing, now event.Time) []SessionRow {
	rows := make([]SessionRow, len(listing.Sessions))
	for i, session := range listing.Sessions {
		rows[i] = RowOf(cfg, session, now)
	}
	return rows
}

func orNull(n int) *int {
	if n == 0 {
		return nil
	}
	return &n
}

// RowOf is a session as lists show it.
func RowOf(cfg *config.Config, session *state.Session, now event.Time) SessionRow {
	row := SessionRow{
		Key: session.Key, AgentID: session.Agent, Kind: "group", SessionID: session.ID, Running: session.Run != nil,
		UpdatedAt: session.UpdatedAt, AgeMs: int64(now - session.UpdatedAt), TotalTokens: session.ContextTokens,
		DisplayName: session.Origin.Title, Channel: session.Origin.Address.Channel,
	}
	if kind := session.Origin.Peer.Kind; kind == "" || kind == chat.Direct {
		row.Kind = "direct"
	}
	agent, chosen, last := cfg.Agent(session.Agent), session.Settings, cmp.Or(session.LastRun, &state.PastRun{})
	row.ThinkingLevel, row.VerboseLevel = cmp.Or(chosen.Thinking, agent.ThinkingDefault), cmp.Or(chosen.Verbose, agent.VerboseDefault)
	row.ReasoningLevel = cmp.Or(chosen.Reasoning, agent.ReasoningDefault)
	model, _ := cfg.Model(cmp.Or(chosen.Model, last.Model, agent.Model.Primary))
	row.Model, row.ModelProvider, row.ContextTokens = model.ID, model.Provider, cmp.Or(last.ContextWindow, model.ContextWindow)
	row.InputTokens, row.OutputTokens = last.Usage.Input, last.Usage.Output
	return row
}
