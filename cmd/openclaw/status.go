package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/openclaw-go/openclaw/adapters/configfile"
	"github.com/openclaw-go/openclaw/adapters/control"
	"github.com/openclaw-go/openclaw/adapters/protocol"
	"github.com/openclaw-go/openclaw/adapters/server/socket"
	"github.com/openclaw-go/openclaw/adapters/tool/mcp"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/projections/audit"
)

// statusAnswer is in the shape of OpenClaw's `status --json`.
type statusAnswer struct {
	RuntimeVersion string `json:"runtimeVersion"`
	OS             struct {
		Platform string `json:"platform"`
		Arch     string `json:"arch"`
	} `json:"os"`
	Gateway struct {
		Mode             config.GatewayMode     `json:"mode"`
		URL              string                 `json:"url"`
		Reachable        bool                   `json:"reachable"`
		ConnectLatencyMs *int64                 `json:"connectLatencyMs"`
		Self             *protocol.Presence     `json:"self"`
		Error            *string                `json:"error"`
		Work             *protocol.StatusReport `json:"work,omitzero"`
	} `json:"gateway"`
	Sessions struct {
		Paths    []string          `json:"paths"`
		Defaults protocol.Defaults `json:"defaults"`
		control.Census
	} `json:"sessions"`
	Agents struct {
		DefaultID string     `json:"defaultId"`
		Agents    []agentRow `json:"agents"`
	} `json:"agents"`
	Heartbeat struct {
		DefaultAgentID string               `json:"defaultAgentId"`
		Agents         []protocol.Heartbeat `json:"agents"`
	} `json:"heartbeat"`
	ChannelSummary []string        `json:"channelSummary"`
	MCP            []mcp.Health    `json:"mcp,omitempty"`
	Usage          *protocol.Usage `json:"usage,omitzero"`
}

func statusCommand(a *app) *cobra.Command {
	var (
		gateway           connectFlags
		withUsage, asJSON bool
	)
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Sum up the gateway, the channels and the sessions, whether or not a gateway runs",
		Example: "  openclaw status\n  openclaw status --usage --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			loaded, err := configfile.Inspect(a.paths, a.environ)
			if err != nil {
				return err
			}
			answer := statusAnswer{RuntimeVersion: version, ChannelSummary: channelLines(socket.Channels(loaded.Config, nil))}
			answer.OS.Platform, answer.OS.Arch, answer.Gateway.Mode = runtime.GOOS, runtime.GOARCH, cmp.Or(loaded.Config.Gateway.Mode, "local")
			answer.Agents.DefaultID, answer.Agents.Agents = loaded.Config.DefaultAgent(), agentRows(loaded.Config, false)
			answer.Heartbeat.DefaultAgentID = answer.Agents.DefaultID
			for _, id := range loaded.Config.AgentIDs() {
				answer.Heartbeat.Agents = append(answer.Heartbeat.Agents, socket.Heartbeat(loaded.Config, id))
			}
			if err := answer.askGateway(cmd.Context(), a, &gateway, withUsage); err != nil {
				answer.Gateway.Error = new(err.Error())
			}
			if err := answer.countSessions(cmd, a, loaded.Config); err != nil {
				return err
			}
			if answer.MCP, err = one(cmd, a, control.MCP, control.MCPRequest{}); err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), answer)
			}
			cmd.Print(answer.text())
			return nil
		},
	}
	gateway.add(cmd)
	set := cmd.Flags()
	set.BoolVar(&withUsage, "usage", false, "add the tokens and cost of the last 30 days, from the running gateway")
	set.Bool("all", false, "accepted for OpenClaw's scripts: all is always shown")
	set.Bool("deep", false, "accepted for OpenClaw's scripts: the channels' state is always the live one")
	set.BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (s *statusAnswer) askGateway(ctx context.Context, a *app, gateway *connectFlags, withUsage bool) error {
	options, err := gateway.options(a)
	if err != nil {
		return err
	}
	s.Gateway.URL = shownURL(options).String()
	began := time.Now()
	return gateway.talk(ctx, options, func(ctx context.Context, client *protocol.Client) error {
		s.Gateway.Reachable, s.Gateway.ConnectLatencyMs = true, new(time.Since(began).Milliseconds())
		if present := client.Hello.Snapshot.Presence; len(present) > 0 {
			s.Gateway.Self = &present[0]
		}
		work, err := protocol.Status.Call(ctx, client, protocol.None{})
		if err != nil {
			return err
		}
		channels, err := protocol.ChannelsStatus.Call(ctx, client, protocol.None{})
		if s.Gateway.Work, s.ChannelSummary = &work, channelLines(channels); err != nil || !withUsage {
			return err
		}
		used, err := protocol.UsageSummary.Call(ctx, client, protocol.UsageParams{})
		s.Usage = &used
		return err
	})
}

func (s *statusAnswer) countSessions(cmd *cobra.Command, a *app, cfg *config.Config) error {
	const recent = 10
	census, err := one(cmd, a, control.CountSessions, recent)
	model, _ := cfg.Model(cfg.Agent(cfg.DefaultAgent()).Model.Primary)
	s.Sessions.Census, s.Sessions.Defaults = census, protocol.Defaults{ModelProvider: model.Provider, Model: model.ID, ContextTokens: model.ContextWindow}
	for _, own := range census.ByAgent {
		s.Sessions.Paths = append(s.Sessions.Paths, own.Path)
	}
	return err
}

func (s *statusAnswer) text() string {
	var text strings.Builder
	line := func(label, format string, args ...any) {
		fmt.Fprintf(&text, "%-9s %s\n", label, harmlessLine(fmt.Sprintf(format, args...)))
	}
	line("Version", "%s", s.RuntimeVersion)
	if work := s.Gateway.Work; work != nil {
		line("Gateway", "%s, version %s, up for %s", s.Gateway.URL, work.RuntimeVersion, age(time.Duration(work.UptimeMs)*time.Millisecond))
		line("Work", "%d running, %d queued, %d in the outbox; %s in the log", work.Runs, work.Queued, work.Outbox, audit.Count(work.Events, "event"))
	}
	if s.Gateway.Error != nil {
		line("Gateway", "%s", *s.Gateway.Error)
	}
	for _, summary := range s.ChannelSummary {
		line("Channel", "%s", summary)
	}
	for _, server := range s.MCP {
		if server.Connected {
			line("MCP", "%s: connected, %s", server.Name, audit.Count(server.Tools, "tool"))
		} else {
			line("MCP", "%s: %s", server.Name, cmp.Or(server.Error, "connecting"))
		}
	}
	for _, agent := range s.Agents.Agents {
		line("Agent", "%s, on %s", agent.ID, agent.Model)
	}
	line("Sessions", "%d", s.Sessions.Count)
	for _, session := range s.Sessions.Recent {
		line("", "%s, %s ago", session.Key, age(time.Duration(session.AgeMs)*time.Millisecond))
	}
	if s.Usage != nil {
		total := s.Usage.Total
		line("Usage", "%s in 30 days: %d tokens in, %d out, $%.2f", audit.Count(total.Calls, "call"), total.Input+total.CacheRead+total.CacheWrite, total.Output, total.Cost)
	}
	return text.String()
}
