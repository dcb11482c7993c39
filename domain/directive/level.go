package directive

import (
	"strings"
	"unicode"

	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/llm"
)

// Level is a directive that takes one word. With nothing set, it asks for the current setting.
type Level[T ~string] struct {
	Value T // empty unless the word names a level
	// Reset removes the session's own setting.
	Reset bool
	// Invalid says that the word means nothing to us.
	Invalid bool
}

// arguments is the text after a directive's name. Reading an argument moves rest past it.
type arguments struct {
	rest    string
	leading bool // only directives came before
	short   bool // the name was one letter
	colon   bool // a colon followed the name
}

// peek returns the next word and what follows it. Another directive is no argument,
// nor is a word that opens a sentence on a later line.
func (a *arguments) peek() (word, after string, sameLine bool) {
	text := strings.TrimLeftFunc(a.rest, unicode.IsSpace)
	sameLine = !strings.Contains(a.rest[:len(a.rest)-len(text)], "\n")
	after = strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsSpace(r) })
	word = text[:len(text)-len(after)]
	next := strings.TrimLeftFunc(after, isBlank)
	opensSentence := !sameLine && next != "" && next[0] != '\n' && !strings.ContainsAny(word, ":=")
	if strings.HasPrefix(word, "/") || opensSentence {
		return "", a.rest, sameLine
	}
	return word, after, sameLine
}

// unknown deals with a directive that has no argument that we know. Amid prose it is prose
// too ("what does /think do?"); otherwise the word after it, if any, is a mistaken argument.
func (a *arguments) unknown() (word string, isDirective bool) {
	word, after, sameLine := a.peek()
	if word == "" || !sameLine {
		word, after = "", a.rest
	}
	if a.short {
		next, _, _ := cutName(strings.TrimSpace(after))
		isDirective = a.leading && (next != "" || strings.TrimSpace(after) == "")
	} else {
		isDirective = a.leading || word == "" || a.colon && !strings.HasPrefix(a.rest, " ")
	}
	a.rest = after
	return word, isDirective
}

func readLevel[T ~string](a *arguments, levelOf func(word string) T, resettable bool) (*Level[T], bool) {
	word, after, _ := a.peek()
	lower := strings.ToLower(strings.TrimRight(word, ".,;:!?"))
	level := &Level[T]{Value: levelOf(lower), Reset: resettable && (isReset(lower) || lower == "inherit")}
	if level.Value != "" || level.Reset {
		a.rest = after
		return level, true
	}
	word, isDirective := a.unknown()
	if !isDirective {
		return nil, false
	}
	return &Level[T]{Invalid: word != ""}, true
}

func isReset(word string) bool { return word == "default" || word == "reset" || word == "clear" }

func thinkLevel(word string) llm.Thinking {
	switch word {
	case "off", "minimal", "low", "medium", "high", "xhigh", "adaptive", "max":
		return llm.Thinking(word)
	case "min":
		return "minimal"
	case "on", "enable", "enabled":
		return "low"
	case "med", "mid":
		return "medium"
	case "ultra", "highest":
		return "high"
	case "extra-high", "extrahigh", "x-high":
		return "xhigh"
	case "auto":
		return "adaptive"
	}
	return ""
}

func verboseLevel(word string) config.Verbose {
	switch word {
	case "off", "no", "false":
		return config.VerboseOff
	case "on", "yes", "true":
		return config.VerboseOn
	case "full", "all":
		return config.VerboseFull
	}
	return ""
}

func reasoningLevel(word string) config.Reasoning {
	switch word {
	case "off", "no", "false", "hide":
		return config.ReasoningOff
	case "on", "yes", "true", "show":
		return config.ReasoningOn
	case "stream", "streaming", "live", "draft":
		return config.ReasoningStream
	}
	return ""
}
