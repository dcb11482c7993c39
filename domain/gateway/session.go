package gateway

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/platform"
	"github.com/openclaw-go/openclaw/domain/routing"
	"github.com/openclaw-go/openclaw/domain/state"
)

const (
	defaultResetHour   = 4
	defaultIdleMinutes = 60
)

// address records where a session was spoken to. The gateway's own clients never move its route.
func (d *decision) address(session *state.Session, a *arrival, cause event.Seq) {
	if a.local != nil {
		return
	}
	origin := event.Origin{Address: a.Place.Address, Peer: a.Place.Peer, Title: a.Place.Title}
	route := origin.Address
	if d.pinnedToAnother(session, a) {
		route = session.LastRoute
	}
	if origin != session.Origin || route != session.LastRoute {
		d.emit(session.Stream, cause, &event.SessionAddressed{Origin: origin, LastRoute: route})
	}
}

// pinnedToAnother reports whether the message is a guest's in a main session whose route belongs to the account's one named sender.
func (d *decision) pinnedToAnother(session *state.Session, a *arrival) bool {
	if a.Place.Peer.Kind != chat.Direct || routing.Key(session.Key) != routing.MainKey(d.Config, session.Agent) {
		return false
	}
	owner, pinned := routing.PinnedOwner(platform.Of(a.account.Channel), a.account.AllowFrom)
	return pinned && !slices.ContainsFunc(a.gate.IDs(a.Sender), func(id string) bool { return routing.MovesLastRoute(owner, id) })
}

// freshen starts a new history if the session has none, or if it has gone stale.
func (d *decision) freshen(session *state.Session, cause event.Seq, terms event.Terms) {
	if session.ID == "" {
		d.begin(session, cause, event.Rule{Name: event.FirstMessage})
	} else if isIsolated(session, terms) {
		d.begin(session, cause, event.Rule{Name: event.IsolatedJob})
	} else if rule, stale := d.stale(session, terms); stale && !terms.Internal {
		d.begin(session, cause, rule)
	}
}

func (d *decision) begin(session *state.Session, cause event.Seq, rule event.Rule) {
	id := d.chance()
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80 // a version 4 UUID
	d.emit(session.Stream, cause, &event.SessionStarted{
		ID:        fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16]),
		Workspace: string(d.Config.Agent(session.Agent).Workspace),
		Rule:      rule,
	})
}

func (d *decision) stale(session *state.Session, terms event.Terms) (event.Rule, bool) {
	reset, key := d.resetFor(terms)
	if reset.Mode == config.ResetIdle {
		reset.IdleMinutes = cmp.Or(reset.IdleMinutes, defaultIdleMinutes)
	}
	idle := time.Duration(reset.IdleMinutes) * time.Minute
	switch {
	case reset.Mode == config.ResetNone:
	case idle > 0 && session.LastInteractionAt.Add(idle) <= d.now:
		return event.Rule{Name: event.IdleReset, Key: key + ".idleMinutes"}, true
	case reset.Mode != config.ResetIdle && session.StartedAt < lastHour(d.now, *cmp.Or(reset.AtHour, new(defaultResetHour)), d.Config.Host.Zone):
		return event.Rule{Name: event.DailyReset, Key: key + ".atHour"}, true
	}
	return event.Rule{}, false
}

// resetFor picks the channel's policy, else that of the type of conversation over the general one.
func (d *decision) resetFor(terms event.Terms) (reset config.Reset, key string) {
	settings := &d.Config.Session
	if reset, set := settings.ResetByChannel[terms.To.Channel]; set {
		return reset, "session.resetByChannel." + terms.To.Channel
	}
	general := *cmp.Or(settings.Reset, &config.Reset{})
	byType, name := settings.ResetByType.Group, "group"
	switch {
	case terms.To.Thread != "":
		byType, name = settings.ResetByType.Thread, "thread"
	case terms.Kind == chat.Direct:
		byType, name = settings.ResetByType.Direct, "direct"
	}
	if byType == nil {
		return general, "session.reset"
	}
	return config.Reset{
		Mode:        cmp.Or(byType.Mode, general.Mode),
		AtHour:      cmp.Or(byType.AtHour, general.AtHour),
		IdleMinutes: cmp.Or(byType.IdleMinutes, general.IdleMinutes),
	}, "session.resetByType." + name
}

// lastHour is the latest time, up to now, at which the clock showed that hour.
func lastHour(now event.Time, hour int, zone *time.Location) event.Time {
	year, month, day := now.In(zone).Date()
	at := time.Date(year, month, day, hour, 0, 0, 0, zone)
	if at.UnixMilli() > int64(now) {
		at = time.Date(year, month, day-1, hour, 0, 0, 0, zone)
	}
	return event.Time(at.UnixMilli())
}

// settings gives the values in force: the turn's, the session's, then the agent's.
func (d *decision) settings(session *state.Session, turn event.Settings) event.Settings {
	agent := d.Config.Agent(session.Agent)
	return turn.Over(session.Settings).Over(event.Settings{
		Model: agent.Model.Primary, Thinking: agent.ThinkingDefault, Reasoning: agent.ReasoningDefault, Verbose: agent.VerboseDefault,
	})
}
