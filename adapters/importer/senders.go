package importer

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/openclaw-go/openclaw/domain/access"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/platform"
)

const allowListSuffix = "-allowFrom.json"

func (s Source) allowLists() (paths []string) {
	folder := filepath.Join(s.dir, "credentials")
	entries, _ := os.ReadDir(folder) // there may be none
	for _, entry := range entries {
		if entry.Type().IsRegular() && strings.HasSuffix(entry.Name(), allowListSuffix) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// accountOf reads "<channel>-<account>", or the older "<channel>". A channel's own name may have a hyphen.
func accountOf(cfg *config.Config, name string) (channel, account string) {
	channel, _, _ = strings.Cut(name, "-")
	for configured := range cfg.Channels {
		if len(configured) > len(channel) && strings.HasPrefix(name+"-", configured+"-") {
			channel = configured
		}
	}
	return channel, strings.TrimPrefix(name[len(channel):], "-")
}

// readSenders lists those whom OpenClaw's operator approved. One who was ever paired here is left out, so a revocation holds.
func (r *run) readSenders(ctx context.Context) (people []event.Person, err error) {
	add := func(file, channel, account, written string) {
		id, ok := platform.Of(channel).SenderID(written)
		person := event.Person{Channel: platform.Name(channel), Account: config.AccountID(account), ID: id}
		if !ok {
			r.note(file, 0, "%.80q was not approved: it is not one sender's id on %s", written, channel)
		} else if !r.approved[person] {
			r.approved[person], people = true, append(people, person)
		}
	}
	for _, path := range r.source.allowLists() {
		text, err := readDocument(path)
		if err != nil {
			return nil, err
		}
		var list struct {
			AllowFrom []config.ID `json:"allowFrom"`
		}
		if json.Unmarshal(text, &list) != nil {
			r.note(path, 0, "damaged JSON: its senders were not approved")
			continue
		}
		channel, account := accountOf(r.Config, strings.TrimSuffix(filepath.Base(path), allowListSuffix))
		for _, written := range list.AllowFrom {
			add(path, channel, account, string(written))
		}
	}
	for _, shared := range r.source.sharedDatabase().find(r.ignored) {
		err = withDatabase(shared.path, func(db database) error {
			var channel, account, written string
			return db.each(ctx, query{"channel_key, account_id, entry", "channel_pairing_allow_entries", "ORDER BY 1, 2, sort_order"}, nil,
				[]any{&channel, &account, &written}, func() error { add(db.path, channel, account, written); return nil })
		})
	}
	return people, err
}

func (r *run) pair(people []event.Person) error {
	for some := range slices.Chunk(people, batchInputs) {
		var inputs []event.Event
		for _, person := range some {
			inputs = append(inputs, event.Event{Body: &event.SenderImported{Person: person}})
		}
		if _, err := r.commit(inputs); err != nil {
			return err
		}
		r.tally.Senders += len(some)
	}

	r.explainGuests(people)
	return nil
}

// explainGuests says so if someone will not find the conversation that they had, which OpenClaw kept in the main session.
func (r *run) explainGuests(people []event.Person) {
	gate := func(p event.Person) access.Gate {
		return access.GateOf(r.Config, chat.Address{Channel: p.Channel, Account: p.Account}, nil)
	}
	if i := slices.IndexFunc(people, func(p event.Person) bool { return gate(p).Ownerless() }); i >= 0 {
		r.note("", 0, "No imported sender becomes the owner. Name yourself with `openclaw config set commands.ownerAllowFrom '[\"%s:YOUR_ID\"]'`.", people[i].Channel)
	}
	if r.Config.Session.DMScope == "" && slices.ContainsFunc(people, func(p event.Person) bool { return !gate(p).IsOwner(chat.Sender{ID: p.ID}) }) {
		r.note("", 0, "Only the owner carries on in the main session, and anyone else starts an empty one of their own. "+
			"Set session.dmScope to \"main\" to have them share it, as in OpenClaw.")
	}
}
