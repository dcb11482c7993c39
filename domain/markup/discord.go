package markup

import (
	"strings"
	"unicode"
)

const discordMarks = "\\*_~`|[]"

var discordURL = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "@everyone", "%40everyone", "@here", "%40here", "<", "%3C")

func discordMarkdown(t Text) string {
	t = t.SpellLinks(func(url string) bool { return !isWeb(url) }) // only these can have a label
	return syntax{markers: discordMarkers, escape: discordEscape, code: discordCode, codeBlock: discordBlock}.render(t)
}

func discordBlock(code, language string, quote bool) string {
	block := "```" + language + "\n" + code + "\n```"
	if quote {
		return "> " + strings.ReplaceAll(block, "\n", "\n> ")
	}
	return block
}

func discordCode(w *writer, code string) {
	if strings.Contains(code, "``") {
		code = strings.ReplaceAll(code, "`", "`"+invisible)
	}
	if strings.Contains(code, "`") {
		code = "` " + code + " `"
	}
	w.marker("`" + code + "`")
}

func discordMarkers(span Span) (start, end string) {
	switch span.Style {
	case Bold:
		return "**", "**"
	case Italic:
		return "*", "*"
	case Strike:
		return "~~", "~~"
	case Link:
		return "[", "](" + discordURL.Replace(span.Value) + ")"
	}
	return "", ""
}

func discordEscape(w *writer, words string) {
	if !w.midLine && strings.IndexByte("#>-", words[0]) >= 0 {
		w.out.WriteByte('\\')
	}
	if !strings.ContainsAny(words, discordMarks+"<@") {
		w.out.WriteString(words)
		return
	}
	inURL := false // Discord would take a backslash for part of the address
	for i, r := range words {
		switch {
		case r == 'h' && !has(w.open, Link) && isWeb(words[i:]):
			inURL = true
		case r == '<' && opensTag(words[i+1:]):
			w.out.WriteString("<" + invisible)
			inURL = false
			continue
		case r == '<' || unicode.IsSpace(r):
			inURL = false
		case r == '@' && mentionsMany(words[i+1:]):
			if inURL {
				w.out.WriteString("%40")
			} else {
				w.out.WriteString("@" + invisible)
			}
			continue
		case !inURL && strings.ContainsRune(discordMarks, r):
			w.out.WriteByte('\\')
		}
		w.out.WriteRune(r)
	}
}

// mentionsMany reports whether an @ before the text would call everyone, or a role.
func mentionsMany(text string) bool {
	return strings.HasPrefix(text, "everyone") || strings.HasPrefix(text, "here") || strings.HasPrefix(text, "&")
}

// opensTag reports whether a < before the text might start a tag: <t:1>, <:emoji:1>, </command:1>, <users/all>, <https://…>.
// The name of one person or channel on Discord, <@1> or <#1>, is left to show as such.
func opensTag(text string) bool {
	rest := strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
	return text == "" || rest != "" && strings.IndexByte(":/-", rest[0]) >= 0
}
