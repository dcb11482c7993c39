package reply

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// visibleText is the answer without its tags. It follows the words as they come, to keep the
// silence token off both ends.
type visibleText struct {
	all  strings.Builder
	code codeTracker

	begun  bool
	start  int // past white space, and tokens glued to the first word
	end    int // of the last finished word that is not the token
	gapEnd int // of the white space after that
	word   int // where the unfinished word starts
	filled int // the length without the spaces and tabs at the end
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

func (v *visibleText) midWord() bool { return v.word < v.all.Len() }

func (v *visibleText) write(text string) {
	offset := v.all.Len()
	v.all.WriteString(text)
	all := v.all.String()
	if kept := strings.TrimRight(text, " \t"); kept != "" {
		v.filled = offset + len(kept)
	}
	for i, r := range text {
		at := offset + i
		switch {
		case r > ' ' && r < utf8.RuneSelf && v.end > 0:
		case isSpace(r):
			if v.word < at && !isToken(all[v.word:at]) {
				v.end, v.gapEnd = at, at
			}
			if v.word = at + utf8.RuneLen(r); v.gapEnd == at {
				v.gapEnd = v.word
			}
		case !v.begun:
			v.begun, v.start = true, at
		case v.end == 0 && isToken(all[v.word:at]) && startsWord(all[at-1], r):
			v.start, v.word = at, at
		}
	}
}

// startsWord tells "NO_REPLYHello" from "no_replying".
func startsWord(before byte, r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) && (before == 'Y' || !unicode.IsLower(r))
}

func (v *visibleText) settled(finished bool) (text, withGap string) {
	all := v.all.String()
	end, gapEnd := v.end, v.gapEnd
	if word := all[v.word:]; word != "" && !isToken(word) && (finished || !startsToken(word)) {
		end, gapEnd = len(all), len(all)
	}
	if end == 0 || isJSONToken(all[v.start:end], finished) {
		return "", ""
	}
	return all[v.start:end], all[v.start:gapEnd]
}
