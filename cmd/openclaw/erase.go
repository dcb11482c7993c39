package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/openclaw-go/openclaw/adapters/control"
	"github.com/openclaw-go/openclaw/domain/event"
)

func eraseCommand(a *app) *cobra.Command {
	var request control.EraseRequest
	var before string
	var yes, asJSON bool
	cmd := &cobra.Command{
		Use:     "erase",
		Short:   "Take words out of the log and the session files for good",
		Example: "  openclaw erase --session agent:main:main --dry-run\n  openclaw erase --sender telegram:5001 --yes\n  openclaw erase --before 2026-01-01",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if before != "" {
				if request.Before, err = readCutoff(before); err != nil {
					return err
				}
			}
			if !yes && !request.DryRun {
				if err := confirmErasure(cmd, a, request); err != nil {
					return err
				}
			}
			err = stream(cmd, a, control.Erase, request, func(w io.Writer, done control.Erased) error {
				return jsonOrLines(w, asJSON, done, erasedLines(done)...)
			})
			if cause := context.Cause(cmd.Context()); err != nil && cause != nil && !request.DryRun {
				return fmt.Errorf("%w; if the erasure had begun, it cannot be taken back, and `openclaw log verify` finishes it", cause)
			}
			return err
		},
	}
	set := cmd.Flags()
	set.StringVar(&request.Session, "session", "", "all that happened under a session `KEY`")
	set.StringVar(&request.Sender, "sender", "", "what the person `CHANNEL:ID` said, and their own sessions")
	set.StringVar(&request.Event, "event", "", "one message and its answer, by an event's `ID` or CHANNEL:CHAT:MESSAGE_ID")
	set.StringVar(&before, "before", "", "all that is older than a `DATE`")
	set.BoolVar(&request.DryRun, "dry-run", false, "count what would be erased")
	set.BoolVar(&request.Originals, "originals", false, "also delete, whole, the imported originals that --dry-run names")
	set.BoolVarP(&yes, "yes", "y", false, "do not ask")
	set.BoolVar(&asJSON, "json", false, "print JSON")
	cmd.MarkFlagsOneRequired("session", "sender", "event", "before")
	cmd.MarkFlagsMutuallyExclusive("session", "sender", "event", "before")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "originals")
	return cmd
}

func readCutoff(written string) (event.Time, error) {
	moment, err := readMoment(written, false, time.Now())
	if err != nil || moment.Time <= 0 {
		return 0, fmt.Errorf("--before takes a date such as 2026-01-31, a time, or an age such as 90d, and not %q", written)
	}
	return moment.Time, nil
}

func confirmErasure(cmd *cobra.Command, a *app, request control.EraseRequest) error {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("erasing cannot be undone, and there is no terminal to ask on: see what would go with --dry-run, then add --yes")
	}
	request.DryRun = true
	would, err := one(cmd, a, control.Erase, request)
	if err != nil || would.Events == 0 {
		return err
	}
	cmd.PrintErr(erasedLines(would)[0], "\nThis cannot be undone. Erase? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-cmd.Context().Done():
	}
	return errors.New("nothing was erased")
}

func erasedLines(done control.Erased) []string {
	if done.Events == 0 {
		return []string{"The log holds nothing of that to erase."}
	}
	verb := "Erased"
	if done.DryRun {
		verb = "Would erase"
	}
	lines := []string{fmt.Sprintf("%s %d events (messages: %d, whole sessions: %d).", verb, done.Events, done.Messages, done.Sessions), "Out of reach:"}
	if done.LaterTurns > 0 {
		lines = append(lines, fmt.Sprintf("  the answers of later turns that had the words in their history (%d); --session erases those too", done.LaterTurns))
	}
	for _, place := range done.Unreached {
		lines = append(lines, "  "+place)
	}
	return lines
}
