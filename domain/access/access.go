// Package access decides who is heard, who is the owner, and what they may use.
package access

import (
	"cmp"
	"slices"
	"strings"

	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/platform"
)

// Gate is the access rules of one account.
type Gate struct {
	config  *config.Config
	account *config.Account
	profile *platform.Profile
	paired  []event.SenderPaired
}

// GateOf returns the gate of the account at an address. paired lists the approvals of all accounts.
func GateOf(cfg *config.Config, at chat.Address, paired []event.SenderPaired) Gate {
	return Gate{cfg, cfg.Account(at.Channel, at.Account), platform.Of(at.Channel), paired}
}

// Verdict says whether a message gets in, and by which rule.
type Verdict struct {
	Admitted bool
	Rule     event.Rule
}

func admit(name event.RuleName, key string) Verdict {
	return Verdict{true, event.Rule{Name: name, Key: key}}
}

func refuse(name event.RuleName, key string) Verdict {
	return Verdict{false, event.Rule{Name: name, Key: key}}
}

// Judge applies the account's policy to a message. A refusal by NotPaired calls for a pairing code.
func (g Gate) Judge(m chat.Message) Verdict {
	switch {
	case m.Self != "" && m.Sender.ID == m.Self:
		return refuse(event.OwnEcho, "")
	case !*g.account.Enabled:
		return refuse(event.Disabled, g.account.Key("enabled"))
	case m.Place.Peer.Kind != chat.Direct:
		return g.judgeGroup(m)
	case m.Sender.Bot && !isSet(g.account.AllowBots):
		return refuse(event.FromBot, g.account.Key("allowBots"))
	default:
		return g.judgeDirect(m.Sender)
	}
}

func (g Gate) judgeDirect(sender chat.Sender) Verdict {
	policy, allowFrom := g.account.DMPolicy, g.account.AllowFrom
	switch {
	case policy == config.DMDisabled:
		return refuse(event.Disabled, g.account.Key("dmPolicy"))
	case g.names(allowFrom, sender):
		return admit(event.Listed, g.account.Key("allowFrom"))
	case g.open():
		return admit(event.OpenToAll, g.account.Key("allowFrom"))
	case policy != config.DMPairing:
		return refuse(event.SenderNotListed, g.account.Key("allowFrom"))
	case g.isPaired(sender):
		return admit(event.Paired, g.account.Key("dmPolicy"))
	default:
		return refuse(event.NotPaired, g.account.Key("dmPolicy"))
	}
}

// open reports whether anyone may write directly. A channel that names its senders is not opened by one account's "*".
func (g Gate) open() bool {
	shared := g.config.Channels[g.account.Channel].AllowFrom
	return hasWildcard(g.account.AllowFrom) && (len(shared) == 0 || hasWildcard(shared))
}

// IsOwner reports whether a sender is among the Owners.
func (g Gate) IsOwner(sender chat.Sender) bool { return g.among(g.Owners(), sender) }

// Owners lists the account's owners: commands.ownerAllowFrom, else its single named sender, else the first sender paired.
func (g Gate) Owners() (ids []string) {
	if owners := g.config.Commands.OwnerAllowFrom; len(owners) > 0 {
		return g.concrete(owners) // "*" would hand everyone the main session and the host
	}
	if named := g.concrete(g.account.AllowFrom); len(named) == 1 {
		return named
	}
	for _, p := range g.paired {
		if p.Owner && g.holds(p) {
			ids = append(ids, p.Person.ID)
		}
	}
	return ids
}

// Ownerless reports whether the next sender to be paired here becomes the owner.
func (g Gate) Ownerless() bool {
	return len(g.config.Commands.OwnerAllowFrom) == 0 && len(g.concrete(g.account.AllowFrom)) != 1 && len(g.paired) == 0
}

// MayCommand reports whether an admitted sender may give chat commands, and names the list that says so.
func (g Gate) MayCommand(m chat.Message) (allowed bool, key string) {
	for _, name := range []string{g.account.Channel, "*"} {
		if list, set := g.config.Commands.AllowFrom[name]; set {
			return g.allows(list, m.Sender), "commands.allowFrom." + name
		}
	}
	if len(g.config.Commands.AllowFrom) > 0 {
		return false, "commands.allowFrom"
	}
	if m.Place.Peer.Kind == chat.Direct || g.IsOwner(m.Sender) {
		return true, ""
	}
	return g.listedIn(g.groupOf(m), m)
}

// Person is how pairing names a sender.
func (g Gate) Person(sender chat.Sender) event.Person {
	return event.Person{Channel: g.account.Channel, Account: g.account.ID, ID: g.IDs(sender)[0]}
}

func (g Gate) isPaired(sender chat.Sender) bool {
	ids := g.IDs(sender)
	return slices.ContainsFunc(g.paired, func(p event.SenderPaired) bool { return g.holds(p) && slices.Contains(ids, p.Person.ID) })
}

// holds reports whether an approval is for this account.
func (g Gate) holds(p event.SenderPaired) bool {
	return p.Person.Channel == g.account.Channel && p.Person.Account == g.account.ID
}

// IDs lists the normalised ids that the platform vouches for, the usual one first.
func (g Gate) IDs(sender chat.Sender) []string {
	ids := []string{sender.ID}
	if id, ok := g.profile.SenderID(sender.ID); ok {
		ids[0] = id
	}
	if id, ok := g.profile.SenderID(sender.AltID); ok {
		ids = append(ids, id)
	}
	return ids
}

func (g Gate) allows(list []config.ID, sender chat.Sender) bool {
	return hasWildcard(list) || g.names(list, sender)
}

// names matches by id alone: a username can be given up and taken by someone else.
func (g Gate) names(list []config.ID, sender chat.Sender) bool {
	return g.among(g.concrete(list), sender)
}

func (g Gate) among(ids []string, sender chat.Sender) bool {
	return slices.ContainsFunc(g.IDs(sender), func(id string) bool { return slices.Contains(ids, id) })
}

// concrete lists the distinct sender ids of an allowlist, its access groups included.
func (g Gate) concrete(list []config.ID) (ids []string) {
	add := func(entries ...config.ID) {
		for _, entry := range entries {
			if id, ok := g.profile.SenderID(string(entry)); ok {
				ids = append(ids, id)
			}
		}
	}
	for _, entry := range list {
		if name, isGroup := strings.CutPrefix(strings.TrimSpace(string(entry)), "accessGroup:"); !isGroup {
			add(entry)
		} else if group := g.config.AccessGroups[name]; cmp.Or(group.Type, senderGroup) == senderGroup {
			add(group.Members["*"]...)
			add(group.Members[g.account.Channel]...)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// senderGroup is the only type of access group that needs no call to a platform.
const senderGroup = "message.senders"

func hasWildcard(list []config.ID) bool {
	return slices.ContainsFunc(list, func(entry config.ID) bool { return strings.TrimSpace(string(entry)) == "*" })
}

func isSet(flag *bool) bool { return flag != nil && *flag }
