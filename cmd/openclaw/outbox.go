package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/openclaw-go/openclaw/adapters/control"
	"github.com/openclaw-go/openclaw/domain/event"
)

func outboxCommand(a *app) *cobra.Command {
	var asJSON bool
	list := func(cmd *cobra.Command, _ []string) error {
		items := []control.OutboxItem{}
		err := stream(cmd, a, control.Outbox, struct{}{}, func(_ io.Writer, item control.OutboxItem) error {
			items = append(items, item)
			return nil
		})
		switch {
		case err != nil:
			return err
		case asJSON:
			return printJSON(cmd.OutOrStdout(), items)
		case len(items) == 0:
			cmd.Println("The outbox is empty.")
			return nil
		}
		var rows [][]string
		for _, item := range items {
			rows = append(rows, []string{
				fmt.Sprint(item.ID), string(item.State), addressText(item.To), age(time.Since(item.QueuedAt.In(time.UTC))),
				strconv.Itoa(item.Failures), fmt.Sprintf("%.40s", cmp.Or(item.Text, item.File, "("+string(item.Op)+")")), item.Error,
			})
		}
		return printTable(cmd.OutOrStdout(), []string{"ID", "STATE", "TO", "AGE", "FAILURES", "TEXT", "LAST ERROR"}, rows)
	}
	cmd := &cobra.Command{
		Use:     "outbox",
		Short:   "List the messages that wait to be sent or were given up",
		Example: "  openclaw outbox\n  openclaw outbox retry 1042",
		Args:    cobra.NoArgs,
		RunE:    list,
	}
	cmd.PersistentFlags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: cmd.Short, Example: "  openclaw outbox list --json", Args: cobra.NoArgs, RunE: list},
		outboxActionCommand(a, "retry", "Try chunks again now", "sent", control.RetryChunk, &asJSON),
		outboxActionCommand(a, "drop", "Take chunks out of the outbox unsent", "dropped", control.DropChunk, &asJSON),
	)
	return cmd
}

func outboxActionCommand(a *app, name, short, done string, op control.Op[event.Seq, struct{}], asJSON *bool) *cobra.Command {
	return &cobra.Command{
		Use:     name + " ID...",
		Short:   short,
		Example: "  openclaw outbox " + name + " 1042",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, arg := range args {
				id, err := strconv.ParseUint(arg, 10, 64)
				if err != nil {
					return fmt.Errorf("%q is not a chunk's id; `openclaw outbox` lists them", arg)
				}
				if _, err := one(cmd, a, op, event.Seq(id)); err != nil {
					return err
				}
				if *asJSON {
					cmd.Printf("{\"id\":%d,\"state\":%q}\n", id, done)
				} else {
					cmd.Printf("Chunk %d was %s.\n", id, done)
				}
			}
			return nil
		},
	}
}
