package reply

import (
	"cmp"
	"reflect"
	"strings"
	"testing"

	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/internal/vectors"
	"github.com/openclaw-go/openclaw/domain/llm"
	"github.com/openclaw-go/openclaw/domain/markup"
)

type vectorInput struct {
	Text, ResponsePrefix, CurrentMessageID string
	HasMedia                               bool
	SessionKey, Surface                    string
	ConversationType                       Conversation
	AgentID, Channel, AccountID            string
	Template, Model                        string
	Vars                                   struct{ Model, ModelFull, Provider, ThinkingLevel, IdentityName string }
}

type object = map[string]any

var ops = map[string]func(*config.Config, vectorInput) any{
	"isSilent": func(_ *config.Config, in vectorInput) any { return Read(in.Text).Silent },
	"deliver": func(_ *config.Config, in vectorInput) any {
		text := Prefixed(in.ResponsePrefix, markup.Literal(Read(in.Text).Text)).Plain
		if text == "" && !in.HasMedia {
			return nil
		}
		return object{"text": text, "hasMedia": in.HasMedia}
	},
	"streamPrefix": func(_ *config.Config, in vectorInput) any {
		var stream Stream
		stream.Write(in.Text)
		return in.Text != "" && stream.Draft().Text == ""
	},
	"policy": func(cfg *config.Config, in vectorInput) any {
		conversation := cmp.Or(in.ConversationType, conversationOf(in.SessionKey, in.Surface))
		return object{"conversationType": string(conversation), "policy": string(SilencePolicy(cfg, in.Surface, conversation))}
	},
	"replyTag": func(_ *config.Config, in vectorInput) any {
		parts := Read(in.Text)
		got := object{"text": parts.Text, "replyToId": nil, "hasTag": parts.ReplyTo != "" || parts.ReplyToCurrent}
		if id := cmp.Or(parts.ReplyTo, in.CurrentMessageID); id != "" && got["hasTag"] == true {
			got["replyToId"] = id
		}
		return got
	},
	"responsePrefix": func(cfg *config.Config, in vectorInput) any {
		return Prefix(cfg, in.AgentID, cfg.Account(in.Channel, config.AccountID(in.AccountID)), llm.Model{}, "")
	},
	"prefixTemplate": func(_ *config.Config, in vectorInput) any {
		return variables{in.Vars.Model, in.Vars.ModelFull, in.Vars.Provider, in.Vars.ThinkingLevel, in.Vars.IdentityName}.fill(in.Template)
	},
	"shortModel": func(_ *config.Config, in vectorInput) any { return shortModel(in.Model) },
}

func TestConformance(t *testing.T) {
	vectors.Run(t, vectors.Silent, checkVector)
	vectors.Run(t, vectors.Directives, checkVector, "replyTag", "responsePrefix", "prefixTemplate", "shortModel")
}

func checkVector(t *testing.T, v vectors.Case) {
	in, want := vectors.Decode[vectorInput](t, v.Input), vectors.Decode[any](t, v.Want)
	// We hold back more than OpenClaw: all that can still end as silence, from "N" on and in any case.
	if v.Op == "streamPrefix" && in.Text != "" && mayEndSilent(in.Text) {
		want = true
	}
	var cfg config.Config
	if v.Config != nil {
		cfg = vectors.Decode[config.Config](t, v.Config)
	}
	if got := ops[v.Op](cfg.Prepare(), in); !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, want %#v", v.Input, got, want)
	}
}

// conversationOf reads the kind of chat from a case that gives only a key. In the gateway every turn has its kind.
func conversationOf(sessionKey, surface string) Conversation {
	switch key := strings.ToLower(sessionKey); {
	case strings.Contains(key, ":group:") || strings.Contains(key, ":channel:"):
		return Group
	case strings.Contains(key, ":direct:") || strings.Contains(key, ":dm:") || surfaceID(surface) == "webchat":
		return Direct
	default:
		return Internal
	}
}

func mayEndSilent(text string) bool {
	text = strings.TrimLeft(strings.ToUpper(text), " \n")
	return strings.HasPrefix(Token, text) || strings.TrimSpace(text) == Token
}
