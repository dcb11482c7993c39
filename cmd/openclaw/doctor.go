package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/openclaw-go/openclaw/adapters/doctor"
	"github.com/openclaw-go/openclaw/adapters/protocol"
	"github.com/openclaw-go/openclaw/projections/audit"
)

func doctorCommand(a *app) *cobra.Command {
	var (
		gateway connectFlags
		options doctor.Options
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Check the config, the log, the models and the channels, and say how to fix what is wrong",
		Long:    "Check the config, the log, the models and the channels, and say how to fix what is wrong.\nThe exit status is 1 after a warning, and 2 after an error.",
		Example: "  openclaw doctor\n  openclaw doctor --offline --json\n  openclaw doctor --fix",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.Client = a.client()
			options.Channels = func(context.Context) (protocol.ChannelsReport, error) {
				where, err := gateway.options(a)
				if err != nil {
					return protocol.ChannelsReport{}, err
				}
				return ask(cmd, &gateway, where, protocol.ChannelsStatus)
			}
			stop := progress.start()
			report := doctor.Examine(cmd.Context(), options)
			stop()
			if err := context.Cause(cmd.Context()); err != nil {
				return err
			}
			if !asJSON {
				printFindings(cmd, report.Findings)
			} else if err := printJSON(cmd.OutOrStdout(), report); err != nil {
				return err
			}
			switch report.Worst {
			case doctor.Error:
				os.Exit(2)
			case doctor.Warning:
				return errSilent
			}
			return nil
		},
	}
	gateway.add(cmd)
	set := cmd.Flags()
	set.BoolVar(&options.Offline, "offline", false, "call no model, platform or MCP server")
	set.BoolVar(&options.Fix, "fix", false, "close files that other users can read; nothing else is changed")
	set.Bool("non-interactive", false, "accepted for OpenClaw's scripts: nothing is ever asked")
	set.BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printFindings(cmd *cobra.Command, findings []doctor.Finding) {
	counts := map[doctor.Level]int{}
	for _, finding := range findings {
		counts[finding.Level]++
		cmd.Printf("%-8s %-12s %s\n", finding.Level, finding.Check, harmlessLine(finding.Message))
		if finding.Fix != "" {
			cmd.Printf("%-21s -> %s\n", "", harmlessLine(finding.Fix))
		}
	}
	cmd.Printf("\n%s, %s.\n", audit.Count(counts[doctor.Error], "error"), audit.Count(counts[doctor.Warning], "warning"))
}
