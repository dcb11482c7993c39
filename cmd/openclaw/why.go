package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/openclaw-go/openclaw/adapters/control"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/projections/audit"
)

func whyCommand(a *app) *cobra.Command {
	var (
		request        control.WhyRequest
		prompt, asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "why [CHANNEL:CHAT:MESSAGE_ID | EVENT]",
		Short: "Say what became of a message, and which rule or setting decided",
		Example: "  openclaw why telegram:-1001234567890:42\n  openclaw why --text \"anyone there\"\n" +
			"  openclaw why --session agent:main:main --prompt",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				request.Name = args[0]
			}
			if (request.Name == "") == (request.Session == "" && request.Text == "") {
				return errors.New("name the message in one way: as CHANNEL:CHAT:MESSAGE_ID, by an event's id or number, or with --session or --text")
			}
			if prompt {
				sent, err := one(cmd, a, control.Prompt, request)
				if err != nil {
					return err
				}
				return printSentRequest(cmd.OutOrStdout(), cmd.ErrOrStderr(), sent, asJSON)
			}
			gap := ""
			return stream(cmd, a, control.Why, request, func(w io.Writer, story audit.Story) error {
				if asJSON {
					return printJSONLine(w, story)
				}
				_, err := io.WriteString(w, gap+harmless(story.Text(time.Local)))
				gap = "\n"
				return err
			})
		},
	}
	set := cmd.Flags()
	set.StringVar(&request.Session, "session", "", "explain this session's newest message")
	set.StringVar(&request.Text, "text", "", "explain the newest message that holds these words")
	set.BoolVar(&prompt, "prompt", false, "print the request that the model got")
	set.BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// printSentRequest writes the very bytes to a file or a pipe, and to a terminal the same JSON made harmless.
func printSentRequest(w, notes io.Writer, sent control.SentRequest, asJSON bool) (err error) {
	switch {
	case asJSON:
		err = printJSONLine(w, struct {
			Call    event.Seq       `json:"call"`
			Calls   []event.Seq     `json:"calls"`
			SHA256  string          `json:"sha256"`
			Exact   bool            `json:"exact"`
			Request json.RawMessage `json:"request"`
		}{sent.Seq, sent.Calls, sent.Request.SHA256, sent.Exact, sent.Body})
	case term.IsTerminal(int(os.Stdout.Fd())):
		_, err = fmt.Fprintln(w, harmless(string(sent.Body)))
	default:
		_, err = w.Write(sent.Body)
	}
	if !sent.Exact {
		return fmt.Errorf("this is not quite the request of call #%d, whose SHA-256 was %s: "+
			"some of its words have been erased, or this version builds requests differently", sent.Seq, sent.Request.SHA256)
	}
	if !asJSON {
		fmt.Fprintf(notes, "The request of call #%d has its recorded SHA-256, %s.\n", sent.Seq, sent.Request.SHA256)
		if len(sent.Calls) > 1 {
			fmt.Fprintf(notes, "The calls for this message are %d. `openclaw why NUMBER --prompt` prints another.\n", sent.Calls)
		}
	}
	return err
}
