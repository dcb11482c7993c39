package routing

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/internal/vectors"
	"github.com/openclaw-go/openclaw/domain/platform"
)

func configOf(t testing.TB, text string) *config.Config {
	t.Helper()
	return vectors.Decode[*config.Config](t, []byte(text)).Prepare()
}

// expect compares with what a case wants, where null reads as the zero value.
func expect[T comparable](t *testing.T, v vectors.Case, got T) {
	t.Helper()
	if want := vectors.Decode[T](t, v.Want); got != want {
		t.Errorf("%s\n got %+v\nwant %+v", v.Input, got, want)
	}
}

func TestRoutingVectors(t *testing.T) {
	vectors.Run(t, vectors.Routing, func(t *testing.T, v vectors.Case) {
		in := vectors.Decode[struct {
			Channel, AccountID string
			Peer, ParentPeer   config.MatchPeer
			GuildID, TeamID    config.ID
			MemberRoleIDs      []string
		}](t, v.Input)
		place := chat.Place{
			Address: chat.Address{Channel: in.Channel, Account: in.AccountID},
			Peer:    chat.Peer{Kind: chat.Kind(in.Peer.Kind), ID: string(in.Peer.ID)},
			Parent:  chat.Peer{Kind: chat.Kind(in.ParentPeer.Kind), ID: string(in.ParentPeer.ID)},
			Guild:   string(in.GuildID), Team: string(in.TeamID), Roles: in.MemberRoleIDs,
		}
		router := NewRouter(configOf(t, string(v.Config)))
		route := router.Route(place, Options{})
		// OpenClaw's router gives its keys before session.mainKey is applied.
		plain := configOf(t, string(v.Config))
		plain.Session.MainKey = ""
		expect(t, v, struct {
			AgentID, AccountID                   string
			MatchedBy                            Tier
			SessionKey, MainSessionKey, StoreKey Key
		}{route.Agent, route.Account, route.Tier, NewRouter(plain).Route(place, Options{}).Key, MainKey(plain, route.Agent), route.Key})
		checkExplanation(t, router, place)
	})
}

func TestSessionKeyVectors(t *testing.T) {
	vectors.Run(t, vectors.SessionKeys, func(t *testing.T, v vectors.Case) {
		if v.Op == "duplicate" {
			t.Skip("dedup is the gateway's")
		}
		in := vectors.Decode[struct {
			Config                                config.Config
			ID, AgentID, AccountID, MainKey       string
			ThreadID, Channel                     string
			ChatID, SenderID                      config.ID
			Key, BaseSessionKey, SessionKey       Key
			ChatType                              chat.Kind
			IsGroup, IsForum, BotHasTopicsEnabled bool
			MessageThreadID                       int
		}](t, v.Input)
		in.Config.Session.MainKey = cmp.Or(in.MainKey, in.Config.Session.MainKey)
		cfg := in.Config.Prepare()
		switch v.Op {
		case "agentId":
			expect(t, v, config.AgentID(in.ID))
		case "accountId":
			expect(t, v, config.AccountID(in.ID))
		case "mainKey":
			expect(t, v, MainKey(cfg, in.AgentID))
		case "threadKey":
			expect(t, v, in.BaseSessionKey.WithThread(in.ThreadID))
		case "parseKey":
			key, _ := ParseKey(string(in.Key))
			expect(t, v, struct{ AgentID, Rest string }{key.Agent(), key.Rest()})
		case "splitThread":
			base, thread := in.Key.SplitThread()
			expect(t, v, struct{ BaseSessionKey, ThreadID string }{string(base), thread})
		case "qualifyKey":
			expect(t, v, withAgent(cfg, in.AgentID, string(in.Key)))
		case "mainAlias":
			expect(t, v, unalias(cfg, in.AgentID, in.Key))
		case "telegramKey":
			id, err := strconv.ParseInt(string(in.ChatID), 10, 64)
			if err != nil {
				t.Fatal(err)
			}
			place := platform.TelegramPlace(in.AccountID, platform.TelegramChat{
				ID: id, Group: in.IsGroup, Forum: in.IsForum, Thread: in.MessageThreadID, BotHasTopics: in.BotHasTopicsEnabled,
			})
			route := NewRouter(cfg).Route(place, Options{Sender: string(in.SenderID)})
			expect(t, v, struct{ AgentID, MatchedBy, SessionKey string }{route.Agent, string(route.Tier), string(route.Key)})
		case "policyKey":
			place := chat.Place{Address: chat.Address{Channel: in.Channel, Account: in.AccountID}, Peer: chat.Peer{Kind: in.ChatType}}
			expect(t, v, PolicyKey(cfg, in.SessionKey, place, string(in.SenderID)))
		default:
			t.Fatal("unknown op")
		}
	})
}

func TestOwnerVectors(t *testing.T) {
	vectors.Run(t, vectors.DMOwner, func(t *testing.T, v vectors.Case) {
		in := vectors.Decode[struct {
			Channel, Sender string
			DMScope         config.DMScope
			AllowFrom       []config.ID
		}](t, v.Input)
		// Only the main session has a pinned route, and the scope decides whether a direct message goes there.
		cfg, owner := (&config.Config{Session: config.Session{DMScope: cmp.Or(in.DMScope, config.DMMain)}}).Prepare(), ""
		place := chat.Place{Address: chat.Address{Channel: in.Channel}, Peer: chat.Peer{Kind: chat.Direct, ID: in.Sender}}
		if route := NewRouter(cfg).Route(place, Options{}); route.Key == MainKey(cfg, route.Agent) {
			owner, _ = PinnedOwner(platform.Of(in.Channel), in.AllowFrom)
		}
		expect(t, v, struct {
			Owner            string
			UpdatesLastRoute bool
		}{owner, MovesLastRoute(owner, in.Sender)})
	})
}

func TestTargetVectors(t *testing.T) {
	type route struct {
		Channel, To, AccountID string
		ThreadID               config.ID
	}
	vectors.Run(t, vectors.Targets, func(t *testing.T, v vectors.Case) {
		in := vectors.Decode[struct {
			route
			LastRoute     route
			ChannelConfig config.Channel
		}](t, v.Input)
		owner, prefix := platform.ByPrefix(in.To)
		if owner != nil && !slices.Contains(vectors.Decode[map[string][]string](t, v.Config)[owner.Name], prefix) {
			t.Skip("recorded without a platform that we always have")
		}
		last := chat.Address{Channel: in.LastRoute.Channel, Account: in.LastRoute.AccountID, Chat: in.LastRoute.To, Thread: string(in.LastRoute.ThreadID)}
		target, refusal := Target{in.Channel, in.AccountID, in.To, string(in.ThreadID)}.complete(last)
		switch v.Op {
		case "prefixChannel":
			expect(t, v, cmp.Or(owner, &platform.Profile{}).Name)
		case "checkPrefix":
			var sentence string
			if refusal != nil {
				sentence = strings.ToUpper(refusal.Error()[:1]) + refusal.Error()[1:] + "."
			}
			expect(t, v, struct{ Error string }{sentence})
		case "delivery":
			expect(t, v, route{target.Channel, target.To, target.Account, config.ID(target.Thread)})
		case "telegramTarget":
			place, err := platform.Of("telegram").Target(in.To)
			if err != nil {
				t.Fatal(err)
			}
			expect(t, v, struct {
				ChatID, ThreadID config.ID
				ChatType         chat.Kind
			}{config.ID(place.Address.Chat), config.ID(place.Address.Thread), cmp.Or(place.Peer.Kind, "unknown")})
		case "defaultAccount":
			cfg := config.Config{Channels: map[string]config.Channel{"slack": in.ChannelConfig}}
			place, err := Deliver(cfg.Prepare(), Target{To: "slack:channel:C1"}, chat.Address{})
			if err != nil {
				t.Fatal(err)
			}
			expect(t, v, place.Address.Account)
		default:
			t.Fatal("unknown op")
		}
	})
}
