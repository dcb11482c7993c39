package main

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/openclaw-go/openclaw/adapters/control"
	"github.com/openclaw-go/openclaw/eventlog"
)

func sessionsCommand(a *app) *cobra.Command {
	var (
		request control.SessionsRequest
		limit   string
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:     "sessions",
		Short:   "List sessions, newest first",
		Example: "  openclaw sessions\n  openclaw sessions --all-agents --active 60 --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if limit != "all" {
				if request.Limit, err = strconv.Atoi(limit); err != nil || request.Limit < 1 {
					return fmt.Errorf("--limit takes a positive number or all, not %q", limit)
				}
			}
			list, err := one(cmd, a, control.Sessions, request)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(cmd.OutOrStdout(), list)
			case list.Count == 0:
				cmd.Println("No sessions.")
				if _, err := os.Stat(*cmp.Or(list.Path, new(""))); err == nil && !eventlog.Exists(a.client().LogDir()) {
					cmd.Println("OpenClaw's are here, and are taken over at the first start, or by `openclaw import`.")
				}
				return nil
			}
			var rows [][]string
			for _, s := range list.Sessions {
				when := age(time.Duration(s.AgeMs)*time.Millisecond) + " ago"
				if s.Running {
					when = "running"
				}
				rows = append(rows, []string{s.Key, s.Kind, when, s.ModelProvider + "/" + s.Model, fmt.Sprintf("%d of %d", s.TotalTokens, s.ContextTokens)})
			}
			if err = printTable(cmd.OutOrStdout(), []string{"KEY", "KIND", "UPDATED", "MODEL", "TOKENS"}, rows); list.HasMore {
				cmd.Printf("%d of %d; --limit all lists the rest.\n", list.Count, list.TotalCount)
			}
			return err
		},
	}
	set := cmd.Flags()
	set.StringVar(&request.Agent, "agent", "", "the agent (default: the default agent)")
	set.BoolVar(&request.AllAgents, "all-agents", false, "list every agent's sessions")
	set.IntVar(&request.ActiveMinutes, "active", 0, "only those updated within so many minutes")
	set.StringVar(&limit, "limit", "100", "the most to list, or all")
	set.BoolVar(&asJSON, "json", false, "print JSON")
	cmd.MarkFlagsMutuallyExclusive("agent", "all-agents")
	return cmd
}
