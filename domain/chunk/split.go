// Package chunk cuts formatted text into messages that a platform accepts.
package chunk

import (
	"iter"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/openclaw-go/openclaw/domain/markup"
)

// Split cuts a text into chunks that fit, none of them blank. White space at a cut is dropped,
// except for the next line's indentation. A grapheme is cut only if it alone is over the limit,
// and a code point never.
func Split(t markup.Text, limits Limits) []markup.Text {
	return slices.Collect(chunks(t, limits))
}

// First is the first chunk, at a cost that does not depend on what follows it.
func First(t markup.Text, limits Limits) markup.Text {
	if limits.Size > 0 {
		start := max(strings.IndexFunc(t.Plain, visible), 0)
		t = t.Slice(0, min(len(t.Plain), start+(limits.Size+2)*utf8.UTFMax))
	}
	for chunk := range chunks(t, limits) {
		return chunk
	}
	return markup.Text{}
}

func chunks(t markup.Text, limits Limits) iter.Seq[markup.Text] {
	return func(yield func(markup.Text) bool) {
		// Each part of a link carries the whole address, so a long one would leave no room for text.
		t := t.SpellLinks(func(url string) bool { return limits.Size > 0 && limits.Unit.Count(url) > limits.Size/2 })
		s := splitter{Limits: limits, text: markup.Text{Plain: t.Plain, Spans: slices.Clone(t.Spans)}}
		s.end = len(strings.TrimRightFunc(t.Plain, isGap))
		for s.advance(0); s.start < s.end; {
			end := s.cut()
			chunk := s.upTo(end)
			parts := []markup.Text{chunk}
			if len(chunk.Spans) > 0 && !s.Fits(chunk) { // not even one character has room for its formatting
				parts = Split(chunk.Unformatted(), limits)
			}
			for _, part := range parts {
				if strings.ContainsFunc(part.Plain, visible) && !yield(part) {
					return
				}
			}
			s.advance(end)
		}
	}
}

// Platforms refuse a message of only zero-width or control characters as empty.
func visible(r rune) bool { return !unicode.IsSpace(r) && !unicode.In(r, unicode.Cf, unicode.Cc) }

type splitter struct {
	Limits
	text         markup.Text // without the spans that end before start
	start, end   int         // what is left of it
	midParagraph bool
}

func (s *splitter) upTo(end int) markup.Text { return s.text.Slice(s.start, end) }

// cut returns the end of the next chunk.
func (s *splitter) cut() int {
	rest := s.text.Plain[s.start:s.end]
	reach := s.reach(rest)
	if s.Paragraphs && s.midParagraph {
		reach = s.paragraphEnd(reach)
	}
	// Markers, escapes and addresses take room too, so what is within reach may still not fit.
	fits := func(length int) bool { return s.Fits(s.upTo(s.start + length)) }
	if reach == len(rest) && fits(reach) {
		return s.end
	}
	places := s.boundaries(reach)
	if fitting := leading(len(places), func(i int) bool { return fits(places[i].at) }); fitting > 0 {
		return s.start + places[fitting-1].at
	}
	if len(places) > 0 {
		reach = places[0].at - 1
	}
	reach = leading(reach, func(n int) bool { return fits(runeStart(rest, n+1)) })
	return s.start + s.inWord(runeStart(rest, reach))
}

// leading counts the indexes below n before the first that fails. It tries the last first, since that usually passes.
func leading(n int, passes func(i int) bool) int {
	if n == 0 || passes(n-1) {
		return n
	}
	return sort.Search(n-1, func(i int) bool { return !passes(i) })
}

func runeStart(s string, i int) int {
	for i > 0 && i < len(s) && !utf8.RuneStart(s[i]) {
		i--
	}
	return i
}

// advance moves past a chunk and the white space after it.
func (s *splitter) advance(end int) {
	gap := s.text.Plain[end:gapEnd(s.text.Plain, end)]
	s.start = end + len(gap)
	s.midParagraph = end > 0 && strings.Count(gap, "\n") < 2
	if newline := strings.LastIndexByte(gap, '\n'); newline >= 0 || end == 0 {
		if indent := len(gap) - newline - 1; s.start < s.end && (s.Size == 0 || indent <= s.Size/2) {
			s.start -= indent
		}
	}

	spans := s.text.Spans
	begun := sort.Search(len(spans), func(i int) bool { return spans[i].Start >= s.start })
	kept := begun
	for i := begun - 1; i >= 0; i-- {
		if spans[i].End > s.start {
			kept--
			spans[kept] = spans[i]
		}
	}
	s.text.Spans = spans[kept:]
}
