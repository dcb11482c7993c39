package chunk

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/openclaw-go/openclaw/domain/markup"
)

// rank orders the places to cut, worst first.
type rank int

const (
	nowhere rank = iota
	spaceInCode
	lineInCode
	spaceInSpan // of a link or inline code
	space
	sentence
	line
	paragraph
)

// boundary is a place between words, counted from the chunk's start.
type boundary struct {
	at   int
	rank rank
}

// inWord returns the last place between graphemes within reach bytes of the start.
// It is past reach only when not one code point is within it.
func (s *splitter) inWord(reach int) (best int) {
	rest := s.text.Plain[s.start:]
	window := rest[:min(len(rest), reach+utf8.UTFMax)]
	for state := -1; window != ""; {
		var cluster string
		cluster, window, _, state = uniseg.FirstGraphemeClusterInString(window, state)
		if best+len(cluster) > reach {
			break
		}
		best += len(cluster)
	}
	if best > 0 {
		return best
	}
	_, width := utf8.DecodeRuneInString(rest)
	return max(reach, width)
}

// paragraphEnd shortens reach to the end of the first paragraph.
func (s *splitter) paragraphEnd(reach int) int {
	for _, b := range s.boundaries(reach) {
		if b.rank == paragraph {
			return b.at
		}
	}
	return reach
}

// boundaries lists those within reach bytes of the start that no earlier one outranks.
// So each is the best place to cut a chunk that has to end before the next.
func (s *splitter) boundaries(reach int) (found []boundary) {
	rest, spans := s.text.Plain[s.start:s.end], s.text.Spans
	var whole markup.Span // the last code or link to begin
	var before rune
	best := nowhere
	for at := 0; at <= reach && at < len(rest); {
		outranked := best >= line && rest[at] == ' ' && at+1 < len(rest) && isPlain(rest[at+1])
		if outranked || isPlain(rest[at]) && before < utf8.RuneSelf {
			at, before = at+1, rune(rest[at])
			continue
		}
		r, width := utf8.DecodeRuneInString(rest[at:])
		end := at
		if isGap(r) {
			end = gapEnd(rest, at)
		}
		if at > 0 && (end > at || isFullStop(before) && unicode.IsLetter(r)) && betweenGraphemes(rest, at) {
			for ; len(spans) > 0 && spans[0].Start < s.start+at; spans = spans[1:] {
				if span := spans[0]; span.End > whole.End && (span.Style.IsCode() || span.Style == markup.Link) {
					whole = span
				}
			}
			var within markup.Style
			if whole.End > s.start+end {
				within = whole.Style
			}
			if rank := rankOf(rest[:at], rest[at:end], within); rank >= best {
				found, best = append(found, boundary{at, rank}), rank
			}
		}
		at, before = max(end, at+width), r
	}
	return found
}

// isPlain reports whether a byte is a whole character, and no white space.
func isPlain(c byte) bool { return c > ' ' && c < utf8.RuneSelf }

func rankOf(before, gap string, within markup.Style) rank {
	newlines := strings.Count(gap, "\n")
	switch {
	case within == markup.CodeBlock && newlines > 0:
		return lineInCode
	case within == markup.CodeBlock:
		return spaceInCode
	case within != "":
		return spaceInSpan
	case newlines > 1:
		return paragraph
	case newlines == 1:
		return line
	case EndsSentence(before):
		return sentence
	default:
		return space
	}
}

// EndsSentence reports whether a space after the text would end a sentence.
func EndsSentence(text string) bool {
	const lookBack = 16
	tail := strings.TrimRight(text[max(len(text)-lookBack, 0):], `"')*_”’»`)
	last, width := utf8.DecodeLastRuneInString(tail)
	if last == '.' { // but not the number of a list item
		before := strings.TrimRight(tail[:len(tail)-width], "0123456789")
		before = strings.TrimRight(before, " ")
		return before != "" && !strings.HasSuffix(before, "\n")
	}
	return strings.ContainsRune("!?…؟।", last) || isFullStop(last)
}

// isFullStop reports whether r ends a sentence with no space after it.
func isFullStop(r rune) bool { return r == '。' || r == '！' || r == '？' }

// isGap reports whether r is white space that allows a break.
func isGap(r rune) bool { return unicode.IsSpace(r) && r != '\u00a0' && r != '\u2007' && r != '\u202f' }

// gapEnd skips white space, except for a space that carries a combining mark.
func gapEnd(s string, at int) int {
	end := len(s) - len(strings.TrimLeftFunc(s[at:], isGap))
	if end > at && !betweenGraphemes(s, end) {
		return runeStart(s, end-1)
	}
	return end
}

// betweenGraphemes looks only at the two code points around a place, which is enough beside
// white space and punctuation.
func betweenGraphemes(s string, at int) bool {
	if at == len(s) || s[at-1] < utf8.RuneSelf && s[at] < utf8.RuneSelf {
		return true
	}
	from := runeStart(s, at-1)
	_, width := utf8.DecodeRuneInString(s[at:])
	cluster, _, _, _ := uniseg.FirstGraphemeClusterInString(s[from:at+width], -1)
	return len(cluster) == at-from
}
