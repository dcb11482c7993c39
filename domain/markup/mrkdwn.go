package markup

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Slack, WhatsApp and Google Chat share *bold*, _italic_, ~strike~ and backticks, and have no escape for them.
// A marker acts only at the edge of a word, so a soft hyphen, which does not show, takes that edge away.
const inert = "\u00ad"

var (
	slackEntities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	bracketedURL  = strings.NewReplacer("<", "%3C", ">", "%3E", "|", "%7C", " ", "%20", "\n", "%0A", "`", "%60")
)

func slackMrkdwn(t Text) string {
	return mrkdwn(t.SpellLinks(func(url string) bool { return !isWeb(url) }), slackEntities.Replace)
}

func whatsAppText(t Text) string {
	return mrkdwn(t.SpellLinks(everyLink), func(s string) string { return s })
}

func googleChatText(t Text) string {
	// With no entities, nothing could keep a bracket in a label from ending its link.
	bracketed := slices.ContainsFunc(t.Spans, func(s Span) bool { return s.Style == Link && strings.ContainsAny(t.Plain[s.Start:s.End], "<>") })
	return mrkdwn(t.SpellLinks(func(url string) bool { return bracketed || !isWeb(url) }), partTags)
}

func partTags(text string) string {
	parts := strings.Split(text, "<")
	for i := 1; i < len(parts); i++ {
		if opensTag(parts[i]) && (parts[i] != "" || i == len(parts)-1) {
			parts[i] = invisible + parts[i]
		}
	}
	return strings.Join(parts, "<")
}

// mrkdwn renders a text. guard disarms what the platform reads even inside code.
func mrkdwn(t Text, guard func(string) string) string {
	live := liveMarkers(t)
	escape := func(w *writer, words string) {
		if !w.midLine && (words[0] == '>' || strings.HasPrefix(words, "* ") || strings.HasPrefix(words, "- ")) {
			w.out.WriteString(inert) // a quote or a list
		}
		w.out.WriteString(guard(disarm(words, live)))
	}
	return syntax{
		wholeWords: true,
		escape:     escape,
		code: func(w *writer, code string) {
			if strings.Contains(code, "`") { // it cannot be code here
				escape(w, code)
				return
			}
			w.marker("`" + guard(code) + "`")
			w.closed = w.out.Len()
		},
		codeBlock: func(code, _ string, _ bool) string { return "```\n" + guard(code) + "\n```" },
		markers: func(span Span) (start, end string) {
			if span.Style == Link {
				return "<" + guard(bracketedURL.Replace(span.Value)) + "|", ">"
			}
			return mrkdwnMarker(span.Style), mrkdwnMarker(span.Style)
		},
	}.render(t)
}

func mrkdwnMarker(style Style) string {
	switch style {
	case Bold:
		return "*"
	case Italic:
		return "_"
	case Strike:
		return "~"
	case Code, CodeBlock:
		return "`"
	}
	return ""
}

// liveMarkers lists those that could find a partner. Any other is left alone, so that most text can be copied unchanged.
func liveMarkers(t Text) (live string) {
	for _, marker := range []string{"*", "_", "~", "`"} {
		if strings.Count(t.Plain, marker) > 1 || slices.ContainsFunc(t.Spans, func(s Span) bool { return mrkdwnMarker(s.Style) == marker }) {
			live += marker
		}
	}
	return live
}

func disarm(words, live string) string {
	if !strings.ContainsAny(words, live) {
		return words
	}
	var out strings.Builder
	before, inURL := utf8.RuneError, false // an address has to stay as it is
	for i, r := range words {
		inURL = r == 'h' && isWeb(words[i:]) || inURL && !unicode.IsSpace(r) && r != '`'
		after, _ := utf8.DecodeRuneInString(words[i+1:]) // a marker is one byte
		harmless := r != '`' && (inWord(before) && inWord(after) || unicode.IsSpace(before) && unicode.IsSpace(after))
		if !inURL && !harmless && strings.ContainsRune(live, r) {
			out.WriteString(inert + string(r) + inert)
		} else {
			out.WriteRune(r)
		}
		before = r
	}
	return out.String()
}
