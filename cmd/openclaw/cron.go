package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/openclaw-go/openclaw/adapters/control"
	"github.com/openclaw-go/openclaw/adapters/schedule"
)

func cronCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := group("cron", "Schedule turns for later", cronAddCommand(a, &asJSON), cronListCommand(a, &asJSON), &cobra.Command{
		Use:     "run ID",
		Short:   "Run a job now, and leave its schedule as it is",
		Example: "  openclaw cron run 5c1e09ab42",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := awaitTurn(cmd.Context(), cmd, a, control.RunJob, args[0])
			if err != nil {
				return err
			}
			return printAgentResult(cmd, result, asJSON)
		},
	}, &cobra.Command{
		Use:     "rm ID",
		Aliases: []string{"remove", "delete"},
		Short:   "Remove a job",
		Example: "  openclaw cron rm 5c1e09ab42",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := one(cmd, a, control.RemoveJob, args[0]); err != nil {
				return err
			}
			if asJSON {
				cmd.Println(`{"ok":true,"removed":true}`)
			} else {
				cmd.Println("Removed.")
			}
			return nil
		},
	})
	cmd.PersistentFlags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func cronAddCommand(a *app, asJSON *bool) *cobra.Command {
	var request control.JobRequest
	cmd := &cobra.Command{
		Use:     "add [SCHEDULE [MESSAGE]]",
		Aliases: []string{"create"},
		Short:   "Add a job",
		Example: "  openclaw cron add --at 17:00 --message \"Remind me to call the garage\"\n" +
			"  openclaw cron add --cron \"0 7 * * 1-5\" --tz Europe/Berlin --session isolated --message \"Sum up the news\"",
		Args: cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := takeJobArguments(&request, args); err != nil {
				return err
			}
			added, err := one(cmd, a, control.AddJob, request)
			if err != nil {
				return err
			}
			if added.Unattended != "" {
				fmt.Fprintln(cmd.ErrOrStderr(), "No job fires while "+added.Unattended+".")
			}
			if *asJSON {
				return printJSON(cmd.OutOrStdout(), added)
			}
			cmd.Printf("Added %s: %s, next at %s.\n", added.ID, schedule.Describe(added.Repeat), added.Next.In(time.Local).Format(schedule.Layout))
			return nil
		},
	}
	set := cmd.Flags()
	set.StringVar(&request.When.At, "at", "", "once: 17:00, 2027-03-01T17:00, or 20m from now")
	set.StringVar(&request.When.Every, "every", "", "an interval, such as 2h or 1d")
	set.StringVar(&request.When.Cron, "cron", "", "a cron expression of 5 fields, or 6 with seconds")
	set.StringVar(&request.When.Zone, "tz", "", "the time zone (default: agents.defaults.userTimezone, else the machine's)")
	set.StringVar(&request.Name, "name", "", "a name for the list")
	set.StringVarP(&request.Text, "message", "m", "", "what the agent is told")
	set.StringVar(&request.Text, "system-event", "", "the same as --message")
	set.StringVar(&request.Agent, "agent", "", "the agent (default: the default agent)")
	set.StringVar(&request.Session, "session", "main", "main, isolated for an empty history each time, or a session's key")
	set.StringVar(&request.Settings.Model, "model", "", "the model for the job")
	set.Var(choice(&request.Settings.Thinking), "thinking", "how hard the model thinks")
	set.StringVar(&request.Target.To, "to", "", "the chat that gets the answer (default: the owner's)")
	set.StringVar(&request.Target.Channel, "channel", "", "the channel of --to")
	set.StringVar(&request.Target.Account, "account", "", "the account of --to")
	set.StringVar(&request.Target.Thread, "thread-id", "", "the thread or topic of --to")
	set.BoolVar(&request.Quiet, "no-deliver", false, "send the answer to no chat")
	set.Bool("announce", false, "accepted for OpenClaw's scripts: the answer is sent by default")
	set.Bool("delete-after-run", false, "accepted for OpenClaw's scripts: a job with --at always ends after its run")
	set.String("wake", "", "accepted for OpenClaw's scripts: a job always runs at its time")
	cmd.MarkFlagsMutuallyExclusive("message", "system-event")
	for _, delivery := range []string{"to", "channel", "announce"} {
		cmd.MarkFlagsMutuallyExclusive("no-deliver", delivery)
	}
	return cmd
}

// takeJobArguments reads a schedule and a message that were given without flags.
func takeJobArguments(request *control.JobRequest, args []string) error {
	if when := &request.When; len(args) > 0 && when.At+when.Every+when.Cron == "" {
		if every, is := strings.CutPrefix(args[0], "every "); is {
			when.Every = every
		} else if len(strings.Fields(args[0])) >= 5 || strings.HasPrefix(args[0], "@") {
			when.Cron = args[0]
		} else {
			when.At = args[0]
		}
		args = args[1:]
	}
	if len(args) == 1 && request.Text == "" {
		request.Text, args = args[0], nil
	}
	if len(args) > 0 {
		return errors.New("give the schedule and the message once each")
	}
	return nil
}

func cronListCommand(a *app, asJSON *bool) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the jobs, the soonest first",
		Example: "  openclaw cron list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			jobs, err := one(cmd, a, control.Jobs, struct{}{})
			switch {
			case err != nil:
				return err
			case *asJSON:
				return printJSON(cmd.OutOrStdout(), map[string][]schedule.Job{"jobs": jobs})
			case len(jobs) == 0:
				cmd.Println("There are no jobs.")
				return nil
			}
			var rows [][]string
			for _, job := range jobs {
				to := "the owner"
				if job.Quiet {
					to = "nobody"
				} else if job.To.Address.Channel != "" {
					to = addressText(job.To.Address)
				}
				rows = append(rows, []string{
					job.ID, job.Next.In(time.Local).Format(schedule.Layout), schedule.Describe(job.Repeat), job.Session, to,
					fmt.Sprintf("%.40s", cmp.Or(job.Name, job.Text, "(erased)")),
				})
			}
			return printTable(cmd.OutOrStdout(), []string{"ID", "NEXT", "REPEATS", "SESSION", "TO", "JOB"}, rows)
		},
	}
}
