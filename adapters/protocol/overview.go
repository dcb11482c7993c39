package protocol

import (
	"github.com/openclaw-go/openclaw/adapters/control"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/event"
)

// The gateway's health, and the operator's chores.
const (
	Health         Method[None, HealthReport]   = "health"
	Status         Method[None, StatusReport]   = "status"
	SystemPresence Method[None, []Presence]     = "system-presence"
	ChannelsStatus Method[None, ChannelsReport] = "channels.status"

	PairingList    Method[None, Pairing]               = "pairing.list"
	PairingApprove Method[event.PairingApproved, Done] = "pairing.approve"
	PairingRevoke  Method[event.Person, Done]          = "pairing.revoke"

	ApprovalsList   Method[None, Approvals]      = "approvals.list"
	ApprovalsAnswer Method[ApprovalAnswer, Done] = "approvals.answer"

	OutboxList  Method[None, Outbox]      = "outbox.list"
	OutboxRetry Method[ChunkParams, Done] = "outbox.retry"
	OutboxDrop  Method[ChunkParams, Done] = "outbox.drop"

	UsageSummary Method[UsageParams, Usage]                        = "usage.summary"
	Route        Method[control.RouteRequest, control.RouteAnswer] = "route"

	OverviewEvent Event[OverviewChanged] = "overview.changed"
)

// OverviewChanged names a list that is worth asking for again: "pairing", "approvals", "outbox" or "config".
type OverviewChanged struct {
	What string `json:"what"`
}

// HealthReport is in the shape of OpenClaw's `health --json`.
type HealthReport struct {
	OK               bool                     `json:"ok"`
	TS               event.Time               `json:"ts"`
	DurationMs       int64                    `json:"durationMs"`
	Channels         map[string]ChannelHealth `json:"channels"`
	ChannelOrder     []string                 `json:"channelOrder"`
	ChannelLabels    map[string]string        `json:"channelLabels"`
	HeartbeatSeconds int                      `json:"heartbeatSeconds"`
	DefaultAgentID   string                   `json:"defaultAgentId"`
	Agents           []AgentHealth            `json:"agents"`
	Sessions         SessionCount             `json:"sessions"`
	// Error says why OK is false.
	Error string `json:"error,omitzero"`
}

// ChannelHealth is a channel's default account, and all of its accounts.
type ChannelHealth struct {
	Account
	Accounts map[string]Account `json:"accounts"`
}

// Account is the state of one account's link to its platform.
type Account struct {
	AccountID  string  `json:"accountId"`
	Name       string  `json:"name,omitzero"`
	Enabled    bool    `json:"enabled"`
	Configured bool    `json:"configured"`
	Running    bool    `json:"running"`
	Connected  bool    `json:"connected"`
	LastError  *string `json:"lastError"`
}

// AgentHealth is an agent's sessions.
type AgentHealth struct {
	AgentID   string       `json:"agentId"`
	IsDefault bool         `json:"isDefault"`
	Sessions  SessionCount `json:"sessions"`
}

// Heartbeat is how often an agent has one, in the shape of OpenClaw's `status --json`.
type Heartbeat struct {
	AgentID string `json:"agentId"`
	Enabled bool   `json:"enabled"`
	Every   string `json:"every"`
	EveryMs *int64 `json:"everyMs"`
}

// SessionCount counts sessions, and names the newest.
type SessionCount struct {
	Path   string          `json:"path"`
	Count  int             `json:"count"`
	Recent []RecentSession `json:"recent"`
}

// RecentSession is one of those. Its age is in milliseconds.
type RecentSession struct {
	Key       string     `json:"key"`
	UpdatedAt event.Time `json:"updatedAt"`
	Age       int64      `json:"age"`
}

// ChannelsReport is every account, by channel.
type ChannelsReport struct {
	TS                      event.Time           `json:"ts"`
	ChannelOrder            []string             `json:"channelOrder"`
	ChannelLabels           map[string]string    `json:"channelLabels"`
	Channels                map[string]Account   `json:"channels"`
	ChannelAccounts         map[string][]Account `json:"channelAccounts"`
	ChannelDefaultAccountID map[string]string    `json:"channelDefaultAccountId"`
}

// StatusReport is what the gateway is doing now. It reads no session that is idle.
type StatusReport struct {
	RuntimeVersion string `json:"runtimeVersion"`
	UptimeMs       int64  `json:"uptimeMs"`
	Events         uint64 `json:"events"`
	Runs           int    `json:"runs"`
	Queued         int    `json:"queued"`
	Outbox         int    `json:"outbox"`
	Clients        int    `json:"clients"`
}

// Presence is the gateway itself.
type Presence struct {
	Host     string     `json:"host"`
	Version  string     `json:"version"`
	Platform string     `json:"platform"`
	Mode     string     `json:"mode"`
	Reason   string     `json:"reason"`
	TS       event.Time `json:"ts"`
}

// Pairing is who waits to be let in, and who has been.
type Pairing struct {
	Requests []PairingRequest `json:"requests"`
	Approved []PairedSender   `json:"approved"`
}

// PairingRequest is a code that can still be approved.
type PairingRequest struct {
	event.Person
	Sender    chat.Sender `json:"sender"`
	Code      string      `json:"code"`
	CreatedAt event.Time  `json:"createdAt"`
	ExpiresAt event.Time  `json:"expiresAt"`
}

// PairedSender is someone who was approved.
type PairedSender struct {
	event.Person
	Owner bool `json:"owner"`
}

// Approvals is the commands that wait for the owner.
type Approvals struct {
	Items []control.Approval `json:"items"`
}

// ApprovalAnswer allows or denies one of them. Allow must be given.
type ApprovalAnswer struct {
	ID    string `json:"id"`
	Allow *bool  `json:"allow"`
}

// Outbox is the chunks that have no receipt.
type Outbox struct {
	Items []control.OutboxItem `json:"items"`
}

// ChunkParams names one of them.
type ChunkParams struct {
	ID event.Seq `json:"id"`
}

// UsageParams asks for the last so many days, today included.
type UsageParams struct {
	Days int `json:"days,omitzero"`
}

// Usage is tokens and cost. Days has every day, oldest first; the other lists begin with the largest.
type Usage struct {
	Total  UsageRow   `json:"total"`
	Days   []UsageRow `json:"days"`
	Agents []UsageRow `json:"agents"`
	Models []UsageRow `json:"models"`
}

// UsageRow is the usage of a day, an agent or a model. Cost is in US dollars.
type UsageRow struct {
	Name       string  `json:"name,omitzero"`
	Calls      int     `json:"calls"`
	Input      int     `json:"input"`
	Output     int     `json:"output"`
	CacheRead  int     `json:"cacheRead"`
	CacheWrite int     `json:"cacheWrite"`
	Cost       float64 `json:"cost"`
}
