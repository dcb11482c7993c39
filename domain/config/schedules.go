package config

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Cron switches scheduled jobs on or off.
type Cron struct {
	Enabled *bool `json:"enabled,omitzero"`
}

// On reports whether jobs fire.
func (c Cron) On() bool { return c.Enabled == nil || *c.Enabled }

// Heartbeat has an agent look at its checklist now and then.
type Heartbeat struct {
	Every       Interval    `json:"every,omitzero"`
	ActiveHours ActiveHours `json:"activeHours,omitzero"`
	// Target is "owner", "last", "none" or a channel.
	Target    string `json:"target,omitzero"`
	To        ID     `json:"to,omitzero"`
	AccountID string `json:"accountId,omitzero"`
	Prompt    string `json:"prompt,omitzero"`
}

// ActiveHours is the part of the day that has heartbeats. It may span midnight.
type ActiveHours struct {
	Start    ClockTime `json:"start,omitzero"`
	End      ClockTime `json:"end,omitzero"`
	Timezone string    `json:"timezone,omitzero"`
}

// Heartbeats gives the settings of each agent that has heartbeats: those with settings of their own, else the default agent.
func (c *Config) Heartbeats() map[string]Heartbeat {
	beating := slices.DeleteFunc(slices.Clone(c.AgentIDs()), func(id string) bool { return c.Agent(id).Heartbeat == nil })
	if len(beating) == 0 {
		beating = []string{c.DefaultAgent()}
	}
	all, shared := map[string]Heartbeat{}, c.Agents.Defaults.Heartbeat
	for _, id := range beating {
		own := cmp.Or(c.Agent(id).Heartbeat, &Heartbeat{})
		all[id] = Heartbeat{
			Every: cmp.Or(own.Every, shared.Every, "30m"), ActiveHours: cmp.Or(own.ActiveHours, shared.ActiveHours),
			Target: cmp.Or(own.Target, shared.Target, "owner"), To: cmp.Or(own.To, shared.To), AccountID: cmp.Or(own.AccountID, shared.AccountID),
			Prompt: cmp.Or(own.Prompt, shared.Prompt),
		}
	}
	return all
}

// Interval is a length of time such as "90s", "1h30m" or "2d". A bare number is minutes.
type Interval string

// Duration reads the interval, which is 0 or at least a second.
func (i Interval) Duration() (time.Duration, error) {
	total, ok := ParseDuration(strings.ToLower(strings.TrimSpace(string(i))), "m")
	if !ok || total != 0 && total < time.Second {
		return 0, errors.New(`must be a length of time of a second or more, such as "30m", "1h30m" or "2d"`)
	}
	return total, nil
}

// ParseDuration reads a length of time that may begin with days, such as "1d12h". A bare number takes the unit.
func ParseDuration(text, unit string) (time.Duration, bool) {
	const mostDays = 1 << 14
	var days float64
	if count, rest, found := strings.Cut(text, "d"); found {
		var err error
		if days, err = strconv.ParseFloat(count, 64); err != nil || strings.Trim(count, "0123456789.") != "" || days >= mostDays {
			return 0, false
		}
		text = cmp.Or(rest, "0")
	} else if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += unit
	}
	rest, err := time.ParseDuration(text)
	total := time.Duration(days*float64(24*time.Hour)) + rest
	return total, err == nil && rest >= 0 && total >= 0
}

// ClockTime is a time of day from "00:00" to "24:00".
type ClockTime string

// Minutes counts from midnight.
func (t ClockTime) Minutes() (int, error) {
	if t == "24:00" {
		return 24 * 60, nil
	}
	at, err := time.Parse("15:04", string(t))
	if err != nil {
		return 0, errors.New(`must be a time of day from "00:00" to "24:00"`)
	}
	return at.Hour()*60 + at.Minute(), nil
}
