package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/openclaw-go/openclaw/adapters/configfile"
	"github.com/openclaw-go/openclaw/domain/access"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/event"
)

const (
	safety = "safety"
	// shortestToken is about 96 bits in hex.
	shortestToken = 24
)

func (e *exam) checkRisks(found *findings) {
	before := len(*found)
	e.checkExposure(found)
	for _, id := range e.config.AgentIDs() {
		e.checkAgent(found, e.config.Agent(id))
	}
	for _, account := range e.enabledAccounts() {
		e.checkAccess(found, account)
	}
	if len(*found) == before {
		found.ok(safety, "no risky setting was found")
	}
}

func (e *exam) checkExposure(found *findings) {
	g := e.config.Gateway
	// The binds that need a credential are those that other machines reach.
	if configfile.CheckExposure(config.Gateway{Bind: g.Bind, CustomBindHost: g.CustomBindHost}) != nil {
		found.add(safety, Warning, "Run `openclaw config set gateway.bind loopback`, and reach it through SSH or a TLS proxy.",
			"gateway.bind is %q, so other machines can reach the gateway, over plain HTTP", g.Bind)
	}
	short := func(key string, secret config.Secret) {
		if secret != "" && len(secret) < shortestToken {
			found.add(safety, Warning, "Replace it with the output of `openssl rand -hex 24`.", "%s has fewer than %d characters", key, shortestToken)
		}
	}
	short("gateway.auth.token", g.Auth.Token)
	short("gateway.auth.password", g.Auth.Password)
	if e.config.Hooks.Enabled {
		short("hooks.token", e.config.Hooks.Token)
	}
}

func (e *exam) toolbox(agent *config.Agent, kind chat.Kind, rights event.Rights) access.Toolbox {
	model, _ := e.config.Model(agent.Model.Primary)
	return access.ToolboxOf(e.config, agent, event.Terms{Kind: kind, Rights: rights}, model)
}

func (e *exam) checkAgent(found *findings, agent *config.Agent) {
	box, settings := e.toolbox(agent, chat.Direct, event.Rights{Owner: true}), e.config.Exec(agent)
	confined := agent.Sandbox.Mode == config.SandboxAll || settings.Host == config.OnSandbox
	if allowed, _ := box.Allows(access.ExecTool); allowed && !confined && settings.Security == config.ExecFull && settings.Ask != config.AskAlways {
		found.add(safety, Warning, "Set "+agent.ExecKey("security")+" to allowlist, or agents.defaults.sandbox.mode to all.",
			"agent %s runs any command without asking, so a page or a message that it reads can take over this account", agent.ID)
	}
	messages := e.config.Messages
	modes := []config.VisibleReplies{messages.VisibleReplies, cmp.Or(agent.GroupChat.VisibleReplies, messages.GroupChat.VisibleReplies)}
	if allowed, key := box.Allows(access.MessageTool); !allowed && slices.Contains(modes, config.RepliesMessageTool) {
		found.add(safety, Warning, `Allow "message" (`+cmp.Or(key, "the model's compat.supportsTools")+" keeps it out), or set visibleReplies to automatic.",
			"visibleReplies is message_tool, but agent %s has no message tool, so all its answers are sent", agent.ID)
	}
}

func (e *exam) checkAccess(found *findings, account *config.Account) {
	name, at := nameOf(account), chat.Address{Channel: account.Channel, Account: account.ID}
	gate := access.GateOf(e.config, at, e.paired)
	stranger := chat.Message{Place: chat.Place{Address: at, Peer: chat.Peer{Kind: chat.Direct}}}
	open := gate.Judge(stranger).Admitted

	if open {
		closing := "Set " + account.Key("dmPolicy") + ` to pairing, and take "*" out of ` + account.Key("allowFrom") + "."
		found.add(safety, Note, closing, "anyone can write to %s, at your cost", name)
		for _, id := range e.config.AgentIDs() {
			agent := e.config.Agent(id)
			granted := slices.DeleteFunc(e.toolbox(agent, chat.Direct, gate.Rights(stranger, agent, false, agent.Sandbox.Mode == config.SandboxAll)).Allowed(),
				func(name string) bool { tool, _ := access.ToolNamed(name); return !tool.Owners })
			if len(granted) > 0 {
				found.add(safety, Warning, `Remove the "*" entry of toolsBySender. Or: `+closing,
					"anyone who writes to %s gets these tools of agent %s: %s", name, id, strings.Join(granted, ", "))
			}
		}
	}
	if key := e.sharedBy(account); key != "" && account.DMPolicy != config.DMDisabled && (open || e.people(account) > 1) {
		found.add(safety, Warning, "Run `openclaw config unset "+key+"`.",
			"several people write to %s, and %s puts them in one session, where each can ask what the others said", name, key)
	}
	switch {
	case len(gate.Owners()) > 0:
	case gate.Ownerless() && account.DMPolicy == config.DMPairing && len(account.AllowFrom) == 0:
		found.add(safety, Note, "Write to the bot, and run `openclaw pairing approve "+account.Channel+" CODE`.", "%s has no owner yet", name)
	default:
		found.add(safety, Warning, "Add \""+account.Channel+":YOUR_ID\" to commands.ownerAllowFrom.",
			"%s has no owner, so nobody there has files or commands, or can approve one", name)
	}
}

// sharedBy names the setting that puts all of an account's direct chats in one session, or gives "".
func (e *exam) sharedBy(account *config.Account) string {
	if e.config.Session.Scope == config.ScopeGlobal {
		return "session.scope"
	}
	for i, binding := range e.config.Bindings {
		if binding.Session.DMScope == config.DMMain && binding.Match.Channel == account.Channel && binding.Match.Peer == nil {
			return fmt.Sprintf("bindings[%d].session.dmScope", i)
		}
	}
	if e.config.Session.DMScope == config.DMMain {
		return "session.dmScope"
	}
	return ""
}

// people counts those who may write to an account directly.
func (e *exam) people(account *config.Account) int {
	// With the account's list as the owners, the gate spells out its access groups.
	listed := *e.config
	listed.Commands.OwnerAllowFrom = account.AllowFrom
	ids := access.GateOf(&listed, chat.Address{Channel: account.Channel, Account: account.ID}, nil).Owners()
	for _, paired := range e.paired {
		if who := paired.Person; who.Channel == account.Channel && who.Account == account.ID && !slices.Contains(ids, who.ID) {
			ids = append(ids, who.ID)
		}
	}
	return len(ids)
}
