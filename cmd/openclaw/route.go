package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/openclaw-go/openclaw/adapters/configfile"
	"github.com/openclaw-go/openclaw/adapters/control"
	"github.com/openclaw-go/openclaw/domain/state"
)

func routeCommand(a *app) *cobra.Command {
	var (
		request control.RouteRequest
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:     "route --channel CHANNEL",
		Short:   "Say which agent and session a message would go to, and why",
		Example: "  openclaw route --channel telegram --peer group:-1001234567890:topic:42\n  openclaw route --channel discord --peer channel:5 --guild 1 --role 2 --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			loaded, err := configfile.Inspect(a.paths, a.environ)
			if err != nil {
				return err
			}
			answer, err := request.Answer(loaded.Config, func() (state.Pairing, error) {
				return one(cmd, a, control.Pairing, struct{}{})
			})
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), answer)
			}
			cmd.Print(harmless(routeText(answer)))
			return nil
		},
	}
	set := cmd.Flags()
	set.StringVar(&request.Channel, "channel", "", "the channel")
	set.StringVar(&request.Account, "account", "", "the account that receives it (default \"default\")")
	set.StringVar(&request.Peer, "peer", "", "the conversation, as direct:ID, group:ID or channel:ID")
	set.StringVar(&request.ParentPeer, "parent-peer", "", "the conversation that holds the thread")
	set.StringVar(&request.Thread, "thread", "", "the thread, on a platform whose threads have sessions of their own")
	set.StringVar(&request.Guild, "guild", "", "the Discord guild")
	set.StringVar(&request.Team, "team", "", "the Slack team")
	set.StringArrayVar(&request.Roles, "role", nil, "one of the sender's Discord roles; may be repeated")
	set.BoolVar(&asJSON, "json", false, "print JSON")
	cmd.MarkFlagsOneRequired("channel")
	return cmd
}

func routeText(r control.RouteAnswer) string {
	text := fmt.Sprintf("Agent:      %s\nAccount:    %s\nSession:    %s\nMatched by: %s\n", r.AgentID, r.AccountID, r.SessionKey, r.MatchedBy)
	if r.Scope != "" {
		text += fmt.Sprintf("Key by:     %s\n", r.Scope)
	}
	for _, key := range r.Broadcast {
		text += fmt.Sprintf("Broadcast:  %s\n", key)
	}
	if len(r.Bindings) == 0 {
		return text + "\nNo binding names this channel.\n"
	}
	text += "\n"
	for _, candidate := range r.Bindings {
		text += fmt.Sprintf("bindings[%d] (%s, %s): %s\n", candidate.Binding, candidate.Agent, candidate.Tier, candidate.Why)
	}
	return text
}
