package main

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/openclaw-go/openclaw/adapters/control"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/platform"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/projections/journal"
)

// pairingFlags say which accounts a pairing command is about.
type pairingFlags struct{ channel, account string }

// read takes the channel from the arguments if it is there, before those that the command needs for itself.
func (f *pairingFlags) read(args []string, own int) ([]string, error) {
	if len(args) > own {
		f.channel, args = args[0], args[1:]
	}
	if f.channel = platform.Name(f.channel); f.account != "" {
		f.account = config.AccountID(f.account)
	}
	if f.channel == "" && own > 0 {
		return nil, errors.New("name the channel too, as in `openclaw pairing approve telegram CODE`")
	}
	return args, nil
}

func (f *pairingFlags) cover(person event.Person) bool {
	return cmp.Or(f.channel, person.Channel) == person.Channel && cmp.Or(f.account, person.Account) == person.Account
}

func pairingCommand(a *app) *cobra.Command {
	var flags pairingFlags
	cmd := group("pairing", "Decide which strangers may write to your agents",
		pairingListCommand(a, &flags), pairingApproveCommand(a, &flags), pairingRevokeCommand(a, &flags))
	cmd.PersistentFlags().StringVar(&flags.channel, "channel", "", "the channel, in place of the argument")
	cmd.PersistentFlags().StringVar(&flags.account, "account", "", "only this account")
	return cmd
}

// pairingList is in the shape of OpenClaw's `pairing list --json`, with the approved senders added.
type pairingList struct {
	Channel  string               `json:"channel,omitzero"`
	Requests []pairingRequest     `json:"requests"`
	Approved []event.SenderPaired `json:"approved"`
}

type pairingRequest struct {
	ID        string `json:"id"`
	Channel   string `json:"channel"`
	Code      string `json:"code"`
	CreatedAt string `json:"createdAt"`
	ExpiresAt string `json:"expiresAt"`
	Meta      struct {
		AccountID string `json:"accountId"`
		Username  string `json:"username,omitzero"`
		FirstName string `json:"firstName,omitzero"`
	} `json:"meta"`
}

func pairingListCommand(a *app, flags *pairingFlags) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list [CHANNEL]",
		Short:   "List the waiting requests and the approved senders",
		Example: "  openclaw pairing list telegram",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := flags.read(args, 0)
			if err != nil {
				return err
			}
			return stream(cmd, a, control.Pairing, struct{}{}, func(w io.Writer, pairing state.Pairing) error {
				return printPairing(w, pairing, flags, asJSON)
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printPairing(w io.Writer, pairing state.Pairing, flags *pairingFlags, asJSON bool) error {
	list := pairingList{flags.channel, []pairingRequest{}, []event.SenderPaired{}}
	var rows [][]string
	for _, r := range pairing.Requests {
		if who := r.Person; flags.cover(who) {
			request := pairingRequest{ID: who.ID, Channel: who.Channel, Code: r.Code, CreatedAt: journal.Stamp(r.At), ExpiresAt: journal.Stamp(r.Expires)}
			request.Meta.AccountID, request.Meta.Username, request.Meta.FirstName = who.Account, r.Sender.Username, r.Sender.Name
			list.Requests = append(list.Requests, request)
			rows = append(rows, []string{who.Channel, who.Account, who.ID, "asked " + age(time.Since(r.At.In(time.UTC))) + " ago", r.Code, r.Sender.Name})
		}
	}
	for _, paired := range pairing.Approved {
		if who, standing := paired.Person, "approved"; flags.cover(who) {
			if list.Approved = append(list.Approved, paired); paired.Owner {
				standing = "approved, owner"
			}
			rows = append(rows, []string{who.Channel, who.Account, who.ID, standing})
		}
	}
	switch {
	case asJSON:
		return printJSON(w, list)
	case len(rows) == 0:
		_, err := io.WriteString(w, "Nobody is waiting, and nobody has been approved.\n")
		return err
	}
	return printTable(w, []string{"CHANNEL", "ACCOUNT", "SENDER", "STATE", "CODE", "NAME"}, rows)
}

func pairingApproveCommand(a *app, flags *pairingFlags) *cobra.Command {
	var notify bool
	cmd := &cobra.Command{
		Use:     "approve CHANNEL CODE",
		Short:   "Let in the sender who was given a code",
		Example: "  openclaw pairing approve telegram K7QM2XRP",
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			args, err := flags.read(args, 1)
			if err != nil {
				return err
			}
			approval := event.PairingApproved{Channel: flags.channel, Account: flags.account, Code: strings.TrimSpace(args[0]), Notify: notify}
			paired, err := one(cmd, a, control.Approve, approval)
			if err != nil {
				return err
			}
			if cmd.Printf("Approved %s on %s.\n", harmlessLine(paired.Person.ID), paired.Person.Channel); paired.Owner {
				cmd.Println("As the first to be paired, they are the owner, with the agent's files and tools. commands.ownerAllowFrom changes that.")
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&notify, "notify", false, "tell the sender")
	return cmd
}

func pairingRevokeCommand(a *app, flags *pairingFlags) *cobra.Command {
	return &cobra.Command{
		Use:     "revoke CHANNEL SENDER",
		Short:   "Withdraw a sender's approval",
		Example: "  openclaw pairing revoke telegram 123456",
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			args, err := flags.read(args, 1)
			if err != nil {
				return err
			}
			person := event.Person{Channel: flags.channel, Account: flags.account, ID: args[0]}
			if id, ok := platform.Of(person.Channel).SenderID(person.ID); ok {
				person.ID = id
			}
			if _, err = one(cmd, a, control.Revoke, event.PairingRevoked{Person: person}); err == nil {
				cmd.Printf("Revoked %s on %s.\n", harmlessLine(person.ID), person.Channel)
			}
			return err
		},
	}
}
