package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/openclaw-go/openclaw/adapters/control"
	"github.com/openclaw-go/openclaw/domain/chat"
)

func messageCommand(a *app) *cobra.Command {
	var (
		request        control.SendRequest
		dryRun, asJSON bool
	)
	send := &cobra.Command{
		Use:     "send -t TARGET -m TEXT",
		Short:   "Send a message of your own to a chat",
		Example: "  openclaw message send -t telegram:123456 -m \"Back at **five**\"\n  openclaw message send --channel telegram -t -1001234567890:topic:42 --media plan.pdf",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if strings.TrimSpace(request.Text) == "" && len(request.Media) == 0 {
				return errors.New("there is nothing to send: give --message or --media")
			}
			for i, path := range request.Media {
				if strings.Contains(path, "://") {
					return fmt.Errorf("--media takes a file on this machine: download %s first", path)
				}
				if request.Media[i], err = filepath.Abs(path); err != nil {
					return err
				}
			}
			op := control.Send
			if dryRun {
				op = control.PlanSend
			}
			result, err := one(cmd, a, op, request)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(cmd.OutOrStdout(), result)
			case dryRun:
				cmd.Printf("Would send to %s.\n", harmlessLine(addressText(result.To)))
			case result.MessageID == "":
				cmd.Printf("Sent to %s.\n", harmlessLine(addressText(result.To)))
			default:
				cmd.Printf("Sent to %s as message %s.\n", harmlessLine(addressText(result.To)), harmlessLine(result.MessageID))
			}
			return nil
		},
	}
	set := send.Flags()
	set.StringVarP(&request.Target.To, "target", "t", "", "the chat, with or without a prefix such as telegram:")
	set.StringVar(&request.Target.Channel, "channel", "", "the channel, or last for the main session's last route")
	set.StringVar(&request.Target.Account, "account", "", "the account (default: the channel's default account)")
	set.StringVar(&request.Target.Thread, "thread-id", "", "the thread or topic")
	set.StringVarP(&request.Text, "message", "m", "", "the text, in Markdown")
	set.StringArrayVar(&request.Media, "media", nil, "a file to send; may be repeated")
	set.StringVar(&request.ReplyTo, "reply-to", "", "the id of a message to reply to")
	set.BoolVar(&request.Quiet, "silent", false, "send without a notification")
	set.BoolVar(&dryRun, "dry-run", false, "say where it would go, and send nothing")
	set.BoolVar(&asJSON, "json", false, "print JSON")
	send.MarkFlagsOneRequired("target", "channel")
	return group("message", "Send to a chat", send)
}

func addressText(at chat.Address) string {
	text := at.Channel + ":" + at.Chat
	if at.Thread != "" {
		text += " thread " + at.Thread
	}
	return text + " (account " + at.Account + ")"
}
