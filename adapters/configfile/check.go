package configfile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a container may have no zone files

	"github.com/openclaw-go/openclaw/adapters/configfile/json5"
	"github.com/openclaw-go/openclaw/domain/config"
)

// check looks at what no single value shows.
func (l *loader) check(c *config.Config) {
	l.checkAgents(c)
	l.checkAgentReferences(c)
	l.checkOwnership(c)
	l.checkHours()
	l.checkMCPServers(c)
	l.checkHeartbeats(c)
	for name, channel := range l.root.get("channels").all() {
		l.checkAccounts(c, name, channel)
	}
}

func (l *loader) userZone(name string) *time.Location {
	if name = strings.TrimSpace(name); name == "" {
		return nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		l.errors.add(l.root.get("agents", "defaults", "userTimezone"), `%q is not a time zone; write one like "Europe/Berlin"`, name)
	}
	return zone
}

// checkIDs refuses two agents or accounts that would share one normalised id.
func (l *loader) checkIDs(written []member, normal func(string) string) {
	first := map[string]*node{}
	for _, m := range written {
		id := normal(m.key)
		if first[id] != nil {
			l.errors.add(m.node, "the id %q is already taken by %s", id, first[id].path())
			continue
		}
		first[id] = m.node
	}
}

func (l *loader) checkAgents(c *config.Config) {
	var ids []member
	for _, agent := range l.root.get("agents", "list").all() {
		if id := agent.get("id"); id.is(json5.String) {
			ids = append(ids, member{id.text, id})
		}
	}
	l.checkIDs(ids, config.AgentID)
	if store := string(c.Session.Store); store != "" && len(c.AgentIDs()) > 1 && !strings.Contains(store, "{agentId}") {
		l.errors.add(l.root.get("session", "store"), "must hold {agentId}, or the agents would overwrite each other's sessions")
	}
}

func (l *loader) checkAgentReferences(c *config.Config) {
	refer := func(id *node) {
		if id.is(json5.String) && !c.HasAgent(config.AgentID(id.text)) {
			const listed = 20
			l.errors.add(id, "there is no agent %q; the agents are %s", id.text, strings.Join(c.AgentIDs()[:min(len(c.AgentIDs()), listed)], ", "))
		}
	}
	for _, binding := range l.root.get("bindings").all() {
		switch id := binding.get("agentId"); {
		case binding.get("type").str() == string(config.BindingACP):
		case id.str() == config.MainAgent && !c.HasAgent(config.MainAgent): // OpenClaw takes this one name unlisted
			l.warnings.add(id, "there is no agent %q, so the default agent %q answers", id.text, c.DefaultAgent())
		default:
			refer(id)
		}
	}
	for _, agents := range l.root.get("broadcast", "peers").all() {
		for _, id := range agents.all() {
			refer(id)
		}
	}
	referTopics := func(account *node) {
		for _, group := range account.get("groups").all() {
			for _, topic := range group.get("topics").all() {
				refer(topic.get("agentId"))
			}
		}
	}
	for _, channel := range l.root.get("channels").all() {
		referTopics(channel)
		for _, account := range channel.get("accounts").all() {
			referTopics(account)
		}
	}
}

// checkOwnership warns where OpenClaw would refuse a message for want of a binding, and we have a default agent.
func (l *loader) checkOwnership(c *config.Config) {
	ownership := l.root.get("agents", "ownership")
	if ownership.str() != "explicit" || len(c.AgentIDs()) < 2 {
		return
	}
	covered := map[[2]string]bool{}
	for _, b := range c.Bindings {
		if m := b.Match; m.Peer == nil && m.GuildID == "" && m.TeamID == "" && len(m.Roles) == 0 {
			covered[[2]string{m.Channel, cmp.Or(m.AccountID, config.MainAccount)}] = true
		}
	}
	for _, a := range c.Accounts() {
		if *a.Enabled && !covered[[2]string{a.Channel, "*"}] && !covered[[2]string{a.Channel, a.ID}] {
			l.warnings.add(ownership, "on %s account %q, a message that no binding matches goes to the agent %q", a.Channel, a.ID, c.DefaultAgent())
		}
	}
}

func (l *loader) checkHours() {
	check := func(reset *node) {
		if hour, _ := strconv.Atoi(reset.get("atHour").str()); hour > 23 {
			l.errors.add(reset.get("atHour"), "must be from 0 to 23")
		}
	}
	check(l.root.get("session", "reset"))
	for _, overrides := range []string{"resetByType", "resetByChannel"} {
		for _, reset := range l.root.get("session", overrides).all() {
			check(reset)
		}
	}
}

func (l *loader) checkAccounts(c *config.Config, name string, channel *node) {
	accounts := []member{{config.MainAccount, channel}}
	if listed := channel.get("accounts"); listed.is(json5.Object) {
		l.checkIDs(listed.members, config.AccountID)
		accounts = append(accounts, listed.members...)
	}
	for _, written := range accounts {
		account := c.Account(name, config.AccountID(written.key))
		if !account.Configured || !*account.Enabled {
			continue
		}
		if name == "slack" && account.Mode == config.SlackRelay {
			l.warnings.add(cmp.Or(written.get("mode"), channel.get("mode")), `"relay" is not supported, so account %q will not connect; use "socket" or "http"`, account.ID)
		}
		policy := cmp.Or(written.get("dmPolicy"), channel.get("dmPolicy"))
		switch {
		case account.DMPolicy == config.DMOpen && !slices.Contains(account.AllowFrom, "*"):
			l.warnings.add(policy, `"open" admits everyone only if allowFrom holds "*"; until then account %q drops other senders`, account.ID)
		case account.DMPolicy == config.DMAllowlist && len(account.AllowFrom) == 0:
			l.warnings.add(policy, "allowFrom is empty, so account %q drops every direct message", account.ID)
		}
	}
}
