package reply

import (
	"strings"

	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/llm"
	"github.com/openclaw-go/openclaw/domain/markup"
)

// Prefixed puts the prefix before a text that is not empty and does not have it already.
func Prefixed(prefix string, text markup.Text) markup.Text {
	if text.Plain == "" || strings.HasPrefix(text.Plain, prefix) {
		return text
	}
	return markup.Join(markup.Literal(prefix+" "), text)
}

// Prefix is an account's responsePrefix with its variables filled in.
func Prefix(cfg *config.Config, agent string, account *config.Account, model llm.Model, thinking llm.Thinking) string {
	if account.ResponsePrefix == nil {
		return ""
	}
	vars := variables{
		model:         shortModel(model.ID),
		provider:      model.Provider,
		thinkingLevel: string(thinking),
		identityName:  strings.TrimSpace(cfg.Agent(agent).Identity.Name),
	}
	if model.ID != "" {
		vars.modelFull = model.Ref()
	}
	switch template := *account.ResponsePrefix; {
	case template != "auto":
		return vars.fill(template)
	case vars.identityName != "":
		return "[" + vars.identityName + "]"
	default:
		return ""
	}
}

type variables struct{ model, modelFull, provider, thinkingLevel, identityName string }

// fill replaces each {name} that has a value.
func (v variables) fill(template string) string {
	var out strings.Builder
	for piece := range strings.SplitAfterSeq(template, "}") {
		if open := strings.LastIndexByte(piece, '{'); open >= 0 {
			if value := v.value(piece[open:]); value != "" {
				piece = piece[:open] + value
			}
		}
		out.WriteString(piece)
	}
	return out.String()
}

func (v variables) value(written string) string {
	switch strings.ToLower(written) {
	case "{model}":
		return v.model
	case "{modelfull}":
		return v.modelFull
	case "{provider}":
		return v.provider
	case "{thinkinglevel}", "{think}":
		return v.thinkingLevel
	case "{identity.name}", "{identityname}":
		return v.identityName
	}
	return ""
}

// shortModel is a model's name without its path, date or "-latest".
func shortModel(id string) string {
	name := id[strings.LastIndexByte(id, '/')+1:]
	if undated := strings.TrimRight(name, "0123456789"); len(name)-len(undated) == len("20060102") && strings.HasSuffix(undated, "-") {
		name = undated[:len(undated)-1]
	}
	return strings.TrimSuffix(name, "-latest")
}
