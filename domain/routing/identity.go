package routing

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/platform"
)

// identities is session.identityLinks turned round: from "channel:id" or a bare id to a person's name.
type identities map[string]string

func indexLinks(cfg *config.Config) identities {
	links := identities{}
	for _, name := range slices.Sorted(maps.Keys(cfg.Session.IdentityLinks)) {
		for _, id := range cfg.Session.IdentityLinks[name] {
			if id = fold(id); id != "" {
				links[id] = cmp.Or(links[id], fold(name))
			}
		}
	}
	return links
}

// name is what stands for a direct peer in a key.
func (links identities) name(channel, peer string) string {
	peer = fold(peer)
	return cmp.Or(links[channel+":"+peer], links[peer], peer)
}

// PinnedOwner is the one sender whose direct messages may move the main session's last route, if there is one.
func PinnedOwner(profile *platform.Profile, allowFrom []config.ID) (string, bool) {
	owner := ""
	for _, entry := range allowFrom {
		id, concrete := profile.SenderID(string(entry))
		if strings.TrimSpace(string(entry)) == wildcard || concrete && owner != "" && id != owner {
			return "", false
		}
		owner = cmp.Or(owner, id)
	}
	return owner, owner != ""
}

// MovesLastRoute reports whether a sender's direct message may move the last route, given what PinnedOwner found.
func MovesLastRoute(owner, senderID string) bool {
	senderID = strings.TrimSpace(senderID)
	return owner == "" || senderID == "" || strings.EqualFold(owner, senderID)
}
