package configfile

import (
	"slices"
	"strings"

	"github.com/openclaw-go/openclaw/adapters/configfile/json5"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/llm"
)

// A move renames a key. Where both spellings are set, ours wins.
type move struct{ from, to string }

var (
	topMoves = []move{
		{"session.typingMode", "agents.defaults.typingMode"},
		{"session.resetByType.dm", "session.resetByType.direct"},
	}
	accountMoves = []move{
		{"blockStreaming", "streaming.block.enabled"},
		{"blockStreamingCoalesce", "streaming.block.coalesce"},
		{"chunkMode", "streaming.chunkMode"},
		{"streamMode", "streaming.mode"},
		{"dm.policy", "dmPolicy"},
		{"dm.allowFrom", "allowFrom"},
	}
)

func (n *node) move(moves []move) {
	for _, m := range moves {
		n.fill(n.take(strings.Split(m.from, ".")...), strings.Split(m.to, ".")...)
	}
}

// respell rewrites the other ways to write a type of setting into the one that the type has.
func (l *loader) respell(n *node, target any) *node {
	switch target.(type) {
	case *config.ModelChoice:
		if n.is(json5.String) {
			return n.under("primary")
		}
	case *config.Toggle:
		return n.translated("true", "on", "false", "off")
	case *config.VisibleReplies:
		return n.translated("true", "automatic", "false", "message_tool")
	case *config.PreviewMode:
		return n.translated("true", "partial", "false", "off")
	case *config.QueueMode:
		return n.translated("queue", "steer", "steer-backlog", "followup", "steer+backlog", "followup")
	case *llm.Thinking:
		return n.translated("ultra", "max")
	case *config.AgentDefaults:
		l.respellModelPolicy(n)
	case *config.Agent:
		if limit := n.take("groupChat", "historyLimit"); limit != nil { // OpenClaw takes the key here, and never reads it
			l.ignore(limit)
		}
	case *config.Channel, *config.ChannelSettings:
		l.respellAccount(n)
	case *config.Group, *config.Guild:
		l.respellRoom(n)
	case *config.Exec:
		l.respellExec(n)
	case *config.Tools:
		l.respellTools(n)
	case *config.MCPServer:
		l.respellMCPServer(n)
	case *config.MCPTransport:
		return n.translated("http", "streamable-http")
	case *config.Unrecorded:
		return l.respellUnrecorded(n)
	case *config.Provider:
		respellProvider(n)
	}
	return n
}

// translated takes pairs of a spelling and its meaning.
func (n *node) translated(pairs ...string) *node {
	for pair := range slices.Chunk(pairs, 2) {
		if n.text == pair[0] {
			return n.saying(pair[1])
		}
	}
	return n
}

func (l *loader) respellAccount(n *node) {
	l.respellAllowBots(n)
	if n.get("ackReaction").is(json5.Object) { // WhatsApp's, with rules of its own for when to react
		l.ignore(n.take("ackReaction"))
	}
	if streaming := n.get("streaming"); streaming.is(json5.String) || streaming.is(json5.Bool) {
		n.fill(n.take("streaming"), "streaming", "mode")
	}
	l.respellPlatform(n)
	n.move(accountMoves)
	if enabled := n.take("dm", "enabled"); enabled.isFalse() {
		n.take("dmPolicy")
		n.fill(enabled.saying(string(config.DMDisabled)), "dmPolicy")
	}
	n.dropEmpty("dm")
}

// respellModelPolicy turns the newer list of allowed models into the keys of "models".
func (l *loader) respellModelPolicy(defaults *node) {
	allowed := defaults.take("modelPolicy").get("allow")
	if allowed == nil || !l.want(allowed, json5.Array) || len(allowed.members) == 0 {
		return
	}
	described := defaults.take("models")
	for _, ref := range allowed.all() {
		entry := member{ref.text, &node{kind: json5.Object}}
		for key, model := range described.all() {
			if key == ref.text || model.get("alias").str() == ref.text {
				entry = member{key, model}
			} else if prefix, wild := strings.CutSuffix(ref.text, "*"); wild && strings.HasPrefix(key, prefix) {
				defaults.fill(model, "models", key)
			}
		}
		defaults.fill(entry.node, "models", entry.key)
	}
}

func respellProvider(n *node) {
	if len(texts(n.get("models"))) == 0 {
		return
	}
	for _, key := range []string{"contextWindow", "maxTokens"} {
		shared := n.take(key)
		for _, model := range n.get("models").all() {
			model.fill(shared, key)
		}
	}
}
