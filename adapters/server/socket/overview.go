package socket

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/openclaw-go/openclaw/adapters/control"
	"github.com/openclaw-go/openclaw/adapters/engine"
	"github.com/openclaw-go/openclaw/adapters/protocol"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/platform"
	"github.com/openclaw-go/openclaw/domain/state"
)

const recentSessions = 5

// Channels reports on every account in a config. links is nil if no gateway runs.
func Channels(cfg *config.Config, links []engine.AccountHealth) protocol.ChannelsReport {
	report := protocol.ChannelsReport{
		TS: now(), ChannelOrder: []string{}, ChannelLabels: map[string]string{}, Channels: map[string]protocol.Account{},
		ChannelAccounts: map[string][]protocol.Account{}, ChannelDefaultAccountID: map[string]string{},
	}
	for _, settings := range cfg.Accounts() {
		name, account := settings.Channel, protocol.Account{AccountID: settings.ID, Name: settings.Name, Enabled: *settings.Enabled, Configured: settings.Configured}
		for _, link := range links {
			if link.Channel == name && link.Account == settings.ID {
				if account.Running, account.Connected = link.Running, link.Connected; link.LastError != "" {
					account.LastError = &link.LastError
				}
			}
		}
		first := !slices.Contains(report.ChannelOrder, name)
		if first {
			report.ChannelOrder, report.ChannelLabels[name] = append(report.ChannelOrder, name), platform.Of(name).Label
		}
		if first || settings.ID == cfg.DefaultAccount(name) {
			report.Channels[name], report.ChannelDefaultAccountID[name] = account, settings.ID
		}
		report.ChannelAccounts[name] = append(report.ChannelAccounts[name], account)
	}
	return report
}

// Heartbeat reports on an agent's heartbeat.
func Heartbeat(cfg *config.Config, agent string) protocol.Heartbeat {
	every := cfg.Heartbeats()[agent].Every
	if length, _ := every.Duration(); length > 0 { // an agent without one has no interval to read
		return protocol.Heartbeat{AgentID: agent, Enabled: true, Every: string(every), EveryMs: new(length.Milliseconds())}
	}
	return protocol.Heartbeat{AgentID: agent, Every: "disabled"}
}

func (s *Server) health(r request, _ protocol.None) (protocol.HealthReport, error) {
	cfg := s.config()
	channels := Channels(cfg, s.engine.Accounts())
	report := protocol.HealthReport{
		OK: true, TS: now(), DefaultAgentID: cfg.DefaultAgent(),
		Channels: map[string]protocol.ChannelHealth{}, ChannelOrder: channels.ChannelOrder, ChannelLabels: channels.ChannelLabels,
	}
	if beat := Heartbeat(cfg, report.DefaultAgentID); beat.Enabled {
		report.HeartbeatSeconds = int(*beat.EveryMs / 1000)
	}
	if err := s.engine.DiskFull(); err != nil {
		report.OK, report.Error = false, err.Error()
	}
	for name, accounts := range channels.ChannelAccounts {
		report.Channels[name] = protocol.ChannelHealth{Account: channels.Channels[name], Accounts: map[string]protocol.Account{}}
		for _, account := range accounts {
			report.Channels[name].Accounts[account.AccountID] = account
		}
	}
	census, err := one(r.life, s, control.CountSessions, recentSessions)
	if err != nil {
		return report, err
	}
	for _, own := range census.ByAgent {
		id, count := own.AgentID, protocol.SessionCount{Path: own.Path, Count: own.Count, Recent: []protocol.RecentSession{}}
		for _, row := range own.Recent {
			count.Recent = append(count.Recent, protocol.RecentSession{Key: row.Key, UpdatedAt: row.UpdatedAt, Age: row.AgeMs})
		}
		if report.Agents = append(report.Agents, protocol.AgentHealth{AgentID: id, IsDefault: id == report.DefaultAgentID, Sessions: count}); id == report.DefaultAgentID {
			report.Sessions = count
		}
	}
	report.DurationMs = int64(now() - report.TS)
	return report, nil
}

func (s *Server) status() protocol.StatusReport {
	backlog := s.engine.Backlog()
	return protocol.StatusReport{
		RuntimeVersion: s.host.Version, UptimeMs: time.Since(s.started).Milliseconds(), Events: uint64(s.host.Synced()), Clients: s.hub.count(),
		Runs: backlog.Runs, Queued: backlog.Turns, Outbox: backlog.Chunks,
	}
}

func (s *Server) presence() []protocol.Presence {
	name, _ := os.Hostname() // a machine without a name is still present
	return []protocol.Presence{{Host: name, Version: s.host.Version, Platform: runtime.GOOS, Mode: "gateway", Reason: "self", TS: now()}}
}

func (s *Server) pairing(r request, _ protocol.None) (protocol.Pairing, error) {
	pairing, err := one(r.life, s, control.Pairing, struct{}{})
	list := protocol.Pairing{Requests: []protocol.PairingRequest{}, Approved: []protocol.PairedSender{}}
	for _, asked := range pairing.Requests {
		list.Requests = append(list.Requests, protocol.PairingRequest{Person: asked.Person, Sender: asked.Sender, Code: asked.Code, CreatedAt: asked.At, ExpiresAt: asked.Expires})
	}
	for _, paired := range pairing.Approved {
		list.Approved = append(list.Approved, protocol.PairedSender{Person: paired.Person, Owner: paired.Owner})
	}
	return list, err
}

func (s *Server) approve(r request, p event.PairingApproved) (protocol.Done, error) {
	p.Channel, p.Code = platform.Name(p.Channel), strings.TrimSpace(p.Code)
	_, err := one(r.life, s, control.Approve, p)
	return protocol.Done{OK: true}, err
}

func (s *Server) revoke(r request, person event.Person) (protocol.Done, error) {
	_, err := one(r.life, s, control.Revoke, event.PairingRevoked{Person: person})
	return protocol.Done{OK: true}, err
}

func (s *Server) approvals(r request, _ protocol.None) (protocol.Approvals, error) {
	items, err := control.Approvals.Collect(r.life, s.host, struct{}{})
	return protocol.Approvals{Items: items}, err
}

func (s *Server) answerApproval(r request, p protocol.ApprovalAnswer) (protocol.Done, error) {
	if p.Allow == nil {
		return protocol.Done{}, errors.New("give allow, as true or false")
	}
	_, err := one(r.life, s, control.AnswerApproval, event.ApprovalAnswered{Code: p.ID, Allow: *p.Allow})
	return protocol.Done{OK: true}, err
}

func (s *Server) outbox(r request, _ protocol.None) (protocol.Outbox, error) {
	items, err := control.Outbox.Collect(r.life, s.host, struct{}{})
	return protocol.Outbox{Items: items}, err
}

func (s *Server) chunk(op control.Op[event.Seq, struct{}]) func(request, protocol.ChunkParams) (protocol.Done, error) {
	return func(r request, p protocol.ChunkParams) (protocol.Done, error) {
		_, err := one(r.life, s, op, p.ID)
		return protocol.Done{OK: true}, err
	}
}

func (s *Server) route(r request, p control.RouteRequest) (control.RouteAnswer, error) {
	return p.Answer(s.config(), func() (state.Pairing, error) { return one(r.life, s, control.Pairing, struct{}{}) })
}
