package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/openclaw-go/openclaw/adapters/control"
	"github.com/openclaw-go/openclaw/domain/event"
)

func approvalsCommand(a *app) *cobra.Command {
	return group("approvals", "List, allow or deny the commands that wait for the owner",
		approvalsListCommand(a), approvalAnswerCommand(a, "allow", "Allowed."), approvalAnswerCommand(a, "deny", "Denied."))
}

func approvalsListCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"pending"},
		Short:   "Show the commands that wait",
		Example: "  openclaw approvals list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			waiting := []control.Approval{}
			err := stream(cmd, a, control.Approvals, struct{}{}, func(_ io.Writer, approval control.Approval) error {
				waiting = append(waiting, approval)
				return nil
			})
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(cmd.OutOrStdout(), waiting)
			case len(waiting) == 0:
				cmd.Println("No command waits for approval.")
			}
			for _, approval := range waiting {
				facts := []string{approval.ID, harmlessLine(approval.Session), "expires in " + time.Until(approval.Expires.In(time.UTC)).Round(time.Second).String()}
				if approval.Guest {
					facts = append(facts, "for a guest")
				}
				if approval.Sandboxed {
					facts = append(facts, "in the sandbox")
				}
				cmd.Printf("%s\n    %s\n", strings.Join(facts, "  "), strings.ReplaceAll(harmless(approval.Command), "\n", "\n    "))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func approvalAnswerCommand(a *app, verb, done string) *cobra.Command {
	return &cobra.Command{
		Use:     verb + " ID",
		Short:   strings.ToUpper(verb[:1]) + verb[1:] + " a command, this once",
		Example: "  openclaw approvals " + verb + " 3fa9c1",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := awaitTurn(cmd.Context(), cmd, a, control.AnswerApproval, event.ApprovalAnswered{Code: args[0], Allow: verb == "allow"})
			if err != nil {
				return err
			}
			if cmd.Println(done); result.Status == "" {
				return nil
			}
			return printAgentResult(cmd, result, false)
		},
	}
}

// awaitTurn runs an Op that waits for a turn, and shows each request for approval as it comes.
func awaitTurn[Request any](ctx context.Context, cmd *cobra.Command, a *app, op control.Op[Request, control.AgentResult], request Request) (last control.AgentResult, err error) {
	defer progress.start()()
	recorded := false
	err = op.Call(ctx, a.client(), request, control.Out[control.AgentResult]{Progress: func(int64, int64) { recorded = true }, Item: func(result control.AgentResult) error {
		if last = result; result.Status == control.AwaitsApproval {
			fmt.Fprintln(progress.beside(cmd.ErrOrStderr()), harmless(result.Summary))
		}
		return nil
	}})
	if ctx.Err() != nil && recorded {
		err = fmt.Errorf("%w; the message is in the log, and a gateway will answer it unless you send /stop", context.Cause(ctx))
	}
	return last, err
}
