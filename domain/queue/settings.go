// Package queue resolves what happens to a message that arrives while its session is busy.
package queue

import (
	"cmp"

	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/platform"
)

const (
	defaultDebounceMs = 500
	defaultCap        = 20

	// OverrideKey stands for a config path when a session's own setting decided.
	OverrideKey = "/queue"
)

// Override is what /queue has set for one session. A zero field is not set.
type Override struct {
	Mode       config.QueueMode `json:"mode,omitzero"`
	DebounceMs *int             `json:"debounceMs,omitzero"`
	Cap        int              `json:"cap,omitzero"`
	Drop       config.DropRule  `json:"drop,omitzero"`
}

// Over lays the override on an earlier one, field by field.
func (o Override) Over(base Override) Override {
	return Override{
		Mode:       cmp.Or(o.Mode, base.Mode),
		DebounceMs: cmp.Or(o.DebounceMs, base.DebounceMs),
		Cap:        cmp.Or(o.Cap, base.Cap),
		Drop:       cmp.Or(o.Drop, base.Drop),
	}
}

// Settings are the rules in force for one message.
type Settings struct {
	Mode       config.QueueMode
	DebounceMs int
	Cap        int
	Drop       config.DropRule
	// The config paths that decided, set or left to their default, or OverrideKey.
	ModeKey, CapKey string
}

// Resolve takes each setting from the override, else the channel, else messages.queue, else the default.
func Resolve(cfg *config.Config, channel string, o Override) Settings {
	channel = platform.Name(channel)
	q := &cfg.Messages.Queue
	s := Settings{
		Mode: cmp.Or(q.Mode, config.Steer), ModeKey: "messages.queue.mode",
		Cap: cmp.Or(max(q.Cap, 0), defaultCap), CapKey: "messages.queue.cap",
		Drop: cmp.Or(o.Drop, q.Drop, config.DropSummarize),
	}
	debounce := cmp.Or(q.DebounceMs, new(defaultDebounceMs))
	if ms, set := q.DebounceMsByChannel[channel]; set {
		debounce = &ms
	}
	s.DebounceMs = max(*cmp.Or(o.DebounceMs, debounce), 0)
	if mode := q.ByChannel[channel]; mode != "" {
		s.Mode, s.ModeKey = mode, "messages.queue.byChannel."+channel
	}
	if mode := storedMode(o.Mode); mode != "" {
		s.Mode, s.ModeKey = mode, OverrideKey
	}
	if o.Cap > 0 {
		s.Cap, s.CapKey = o.Cap, OverrideKey
	}
	return s
}

// storedMode also reads the retired modes that an imported session may hold. Any other counts as not set.
func storedMode(mode config.QueueMode) config.QueueMode {
	switch mode {
	case config.Steer, config.Followup, config.Collect, config.Interrupt:
		return mode
	case "queue", "queued":
		return config.Steer
	case "steer-backlog", "steer+backlog", "steer_backlog":
		return config.Followup
	}
	return ""
}
