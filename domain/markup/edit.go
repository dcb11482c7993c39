package markup

import (
	"iter"
	"slices"
	"sort"
	"strings"
)

// Literal is text shown exactly as it is written.
func Literal(s string) Text { return Text{Plain: strings.ToValidUTF8(s, "\uFFFD")} }

// Join puts texts end to end, with nothing between them.
func Join(texts ...Text) Text {
	var plain strings.Builder
	var spans []Span
	for _, t := range texts {
		for _, span := range t.Spans {
			span.Start += plain.Len()
			span.End += plain.Len()
			spans = append(spans, span)
		}
		plain.WriteString(t.Plain)
	}
	return Text{plain.String(), spans}
}

// Slice is Plain[from:to] with its formatting.
func (t Text) Slice(from, to int) Text {
	part := Text{Plain: t.Plain[from:to]}
	begun := sort.Search(len(t.Spans), func(i int) bool { return t.Spans[i].Start >= to })
	for i, span := range t.Spans[:begun] {
		span.Start, span.End = max(span.Start, from)-from, min(span.End, to)-from
		if span.Start < span.End {
			part.Spans = append(slices.Grow(part.Spans, begun-i), span)
		}
	}
	return part
}

// Styled is the whole text in a style.
func (t Text) Styled(style Style) Text {
	if t.Plain == "" {
		return t
	}
	if style.IsCode() {
		t = t.Unformatted()
	}
	spans := []Span{{End: len(t.Plain), Style: style}}
	for _, span := range t.Spans {
		if span.Style != style {
			spans = append(spans, span)
		}
	}
	return Text{t.Plain, spans}
}

// Unformatted is the text without spans. Each link's target follows its label, so none is lost.
func (t Text) Unformatted() Text {
	return Text{Plain: t.SpellLinks(everyLink).Plain}
}

// SpellLinks turns the links whose URL is chosen into ordinary text: the label, then the URL.
func (t Text) SpellLinks(chosen func(url string) bool) Text {
	spelled := func(span Span) bool { return span.Style == Link && chosen(span.Value) }
	found := false
	for _, span := range t.Spans {
		found = found || spelled(span)
	}
	if !found {
		return t
	}
	var b builder
	var open []Span
	closeTo := func(depth int) {
		for ; len(open) > depth; open = open[:len(open)-1] {
			if span := open[len(open)-1]; spelled(span) {
				b.write(target(t.Plain[span.Start:span.End], span.Value))
			} else {
				b.close()
			}
		}
	}
	for run, spans := range t.runs() {
		closeTo(shared(open, spans))
		for _, span := range spans[len(open):] {
			if open = append(open, span); !spelled(span) {
				b.open(span.Style, span.Value)
			}
		}
		b.write(run)
	}
	closeTo(0)
	return b.text()
}

// target is what follows a label where a link cannot be shown as one.
func target(label, url string) string {
	if url == "" || label == url || label == strings.TrimPrefix(url, "mailto:") {
		return ""
	}
	return " (" + url + ")"
}

// IsCode reports whether the style shows its text verbatim, with no formatting inside.
func (s Style) IsCode() bool { return s == Code || s == CodeBlock }

// runs yields each stretch of evenly formatted text with its spans, outer first. The slice is reused.
func (t Text) runs() iter.Seq2[string, []Span] {
	return func(yield func(string, []Span) bool) {
		var open []Span
		ahead := t.Spans
		for at := 0; at < len(t.Plain); {
			for len(open) > 0 && open[len(open)-1].End <= at {
				open = open[:len(open)-1]
			}
			for ; len(ahead) > 0 && ahead[0].Start <= at; ahead = ahead[1:] {
				if ahead[0].End > at {
					open = append(open, ahead[0])
				}
			}
			end := len(t.Plain)
			if len(open) > 0 {
				end = min(end, open[len(open)-1].End)
			}
			if len(ahead) > 0 {
				end = min(end, ahead[0].Start)
			}
			if !yield(t.Plain[at:end], open) {
				return
			}
			at = end
		}
	}
}

// shared counts the outer spans that two stacks have in common.
func shared(a, b []Span) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
