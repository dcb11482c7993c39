package chunk_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/rivo/uniseg"
	"pgregory.net/rapid"

	"github.com/openclaw-go/openclaw/domain/chunk"
	"github.com/openclaw-go/openclaw/domain/internal/vectors"
	"github.com/openclaw-go/openclaw/domain/markup"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line overrides it
	os.Exit(m.Run())
}

const family = "👨‍👩‍👧‍👦"

func TestWhereItCuts(t *testing.T) {
	size := func(n int) chunk.Limits { return chunk.Limits{Size: n, Dialect: markup.TelegramHTML} }
	for _, c := range []struct {
		name, markdown string
		limits         chunk.Limits
		want           []string
	}{
		{"blank", " \n\u200b", size(10), nil},
		{"fits exactly", "one two", size(7), []string{"one two"}},
		{"paragraph", "a\n\nb\nc. d e f", size(10), []string{"a", "b\nc. d e f"}},
		{"line", "a\nb. c d e f", size(10), []string{"a", "b. c d e f"}},
		{"sentence", "Hi! c d e f g", size(10), []string{"Hi!", "c d e f g"}},
		{"not a list's number", "12. one two three", size(12), []string{"12. one two", "three"}},
		{"Chinese sentence", "你好。我是龙虾", size(5), []string{"你好。", "我是龙虾"}},
		{"no-break space", "a 10\u00a0kg", size(5), []string{"a", "10\u00a0kg"}},
		{"flags", "🇩🇪🇫🇷🇮🇹", size(7), []string{"🇩🇪", "🇫🇷", "🇮🇹"}},
		{"a limit below one code point", "🦞🦞", size(1), []string{"🦞", "🦞"}},
		{"bytes", "ééé", chunk.Limits{Size: 5, Unit: chunk.Bytes}, []string{"éé", "é"}},
		{"lines", "a\nb\nc", chunk.Limits{Lines: 2}, []string{"a\nb", "c"}},
		{"bold", "**one two**", size(4), []string{"<b>one</b>", "<b>two</b>"}},
		{"inline code stays whole", "a `b c d`", size(6), []string{"a", "<code>b c d</code>"}},
		{"a fence that fits stays whole", "a\n```\nb\n\nc\n```", size(5), []string{"a", "<pre>b\n\nc</pre>"}},
		{"a long fence keeps language and indentation", "```go\nif a {\n\tb\n```", chunk.Limits{Size: 17, Dialect: markup.DiscordMarkdown},
			[]string{"```go\nif a {\n```", "```go\n\tb\n```"}},
		{"link", "[one two three four](http://x.io)", size(24), []string{`<a href="http://x.io">one two</a>`, `<a href="http://x.io">three four</a>`}},
		{"a link too long to repeat", "[a](http://x.io/long)", size(12), []string{"a", "(http://x.io", "/long)"}},
		{"escapes count on Discord", "a * b * c", chunk.Limits{Size: 9, Dialect: markup.DiscordMarkdown}, []string{`a \* b \*`, "c"}},
		{"by length", "one two three\n\nx", size(10), []string{"one two", "three\n\nx"}},
		{"by paragraph", "one two three\n\nx\n\ny", chunk.Limits{Size: 10, Paragraphs: true}, []string{"one two", "three", "x\n\ny"}},
	} {
		var got []string
		for _, part := range chunk.Split(markup.Parse(c.markdown), c.limits) {
			got = append(got, c.limits.Dialect.Render(part))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestNoSpacesJoinsBackWithWholeGraphemes(t *testing.T) {
	text := strings.Repeat("龙虾🦞"+family+"🇩🇪e\u0301", 900)
	var joined string
	graphemes := 0
	for _, part := range check(t, markup.Literal(text), chunk.Limits{Size: 4096, Dialect: markup.TelegramHTML}) {
		joined += part.Plain
		graphemes += uniseg.GraphemeClusterCount(part.Plain)
	}
	if joined != text || graphemes != 900*6 {
		t.Errorf("%d bytes of %d, in %d graphemes", len(joined), len(text), graphemes)
	}
}

func TestTelegramGetsAHundredEntitiesAMessage(t *testing.T) {
	var counts []int
	for _, part := range check(t, markup.Parse(strings.Repeat("**a** ", 250)), chunk.Limits{Size: 4096, Dialect: markup.TelegramHTML}) {
		counts = append(counts, len(part.Spans))
	}
	if !slices.Equal(counts, []int{100, 100, 50}) {
		t.Error(counts)
	}
}

// The vectors' cut points are OpenClaw's; only their inputs bind.
func TestConformance(t *testing.T) {
	vectors.Run(t, vectors.Chunking, func(t *testing.T, v vectors.Case) {
		in := vectors.Decode[struct {
			Text, Mode      string
			Limit, MaxLines int
		}](t, v.Input)
		text, limits := markup.Parse(in.Text), chunk.Limits{Size: in.Limit, Lines: in.MaxLines, Paragraphs: in.Mode == "newline"}
		switch v.Op {
		case "text":
			text = markup.Literal(in.Text)
		case "markdown":
			limits.Dialect = markup.TelegramHTML
		case "discord":
			limits.Dialect = markup.DiscordMarkdown
		}
		check(t, text, limits)
	}, "text", "markdown", "discord")
}

func TestAnyTextAndLimits(t *testing.T) {
	pieces := []string{"word", "Ends. ", " ", " ", "\n", "\n\n", "\r\n", "    ", "**", "*", "`", "\n```go\n", "\n```\n", "\n> ", "\n- ",
		"[a label](http://x.io/a)", "龙虾。", family, "🇩🇪", "e\u0301", " \u0301", "\u00a0", "@everyone", "<&>", "_"}
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 150).Draw(t, "length")
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), n, n).Draw(t, "pieces"), "")
		text := markup.Literal(source)
		if rapid.Bool().Draw(t, "markdown") {
			text = markup.Parse(source)
		}
		limits := chunk.Limits{
			Size:       rapid.IntRange(4, 200).Draw(t, "size"),
			Unit:       rapid.SampledFrom([]chunk.Unit{chunk.UTF16, chunk.Bytes}).Draw(t, "unit"),
			Lines:      rapid.IntRange(0, 6).Draw(t, "lines"),
			Dialect:    rapid.SampledFrom([]markup.Dialect{markup.PlainText, markup.TelegramHTML, markup.DiscordMarkdown}).Draw(t, "dialect"),
			Paragraphs: rapid.Bool().Draw(t, "paragraphs"),
		}
		parts := check(t, text, limits)
		if limits.Size < 64 || limits.Lines == 1 || limits.Lines == 2 { // too tight for a family in a link, or for a fence
			return
		}
		var all []markup.Text
		for _, part := range parts {
			all = append(all, part, markup.Literal("\n"))
		}
		if diff := cmp.Diff(styledGraphemes(text), styledGraphemes(markup.Join(all...))); diff != "" {
			t.Fatal(diff)
		}
	})
}

// styledGraphemes lists what a reader sees, each grapheme with its formatting.
func styledGraphemes(text markup.Text) (seen []string) {
	for graphemes := uniseg.NewGraphemes(text.Plain); graphemes.Next(); {
		if description := graphemes.Str(); strings.TrimSpace(description) != "" {
			for _, span := range text.Slice(graphemes.Positions()).Spans {
				description += " " + string(span.Style) + span.Value
			}
			seen = append(seen, description)
		}
	}
	return seen
}

// check splits a text, and holds the chunks to what every platform needs.
func check(t rapid.TB, text markup.Text, limits chunk.Limits) []markup.Text {
	t.Helper()
	parts := chunk.Split(text, limits)
	var joined strings.Builder
	for _, part := range parts {
		joined.WriteString(part.Plain)
		if strings.TrimSpace(part.Plain) == "" || !utf8.ValidString(part.Plain) {
			t.Fatalf("chunk %q", part.Plain)
		}
		for _, form := range []markup.Text{part, part.Unformatted()} {
			sent := form.Plain
			if limits.Dialect != markup.TelegramHTML {
				sent = limits.Dialect.Render(form)
			}
			size := len(utf16.Encode([]rune(sent)))
			if limits.Unit == chunk.Bytes {
				size = len(sent)
			}
			over := limits.Size > 0 && size > limits.Size || limits.Lines > 0 && strings.Count(sent, "\n") >= limits.Lines
			if over && utf8.RuneCountInString(form.Plain) > 1 {
				t.Fatalf("%q is over %+v", sent, limits)
			}
		}
	}
	if got := ink(joined.String()); got != ink(text.Plain) && got != ink(text.Unformatted().Plain) && !spellsLinks(got, text) {
		t.Fatalf("%q became %+v", text.Plain, parts)
	}
	if first := chunk.First(text, limits); len(parts) > 0 && !cmp.Equal(first, parts[0]) {
		t.Fatalf("First is %+v, want %+v", first, parts[0])
	}
	return parts
}

// spellsLinks reports whether got is the text with only some of its links' targets added.
func spellsLinks(got string, text markup.Text) bool {
	for _, span := range text.Spans {
		if span.Style == markup.Link {
			got = strings.ReplaceAll(got, "("+span.Value+")", "")
		}
	}
	return got == ink(text.Plain)
}

func ink(s string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(s), ""), "\u200d", "")
}

func BenchmarkSplit(b *testing.B) {
	for _, shape := range []struct{ name, head, unit string }{
		{"prose", "", "Some words make a sentence. And then a few more follow it, until the paragraph ends.\n\n"},
		{"no-spaces", "", "龙虾🦞" + family},
		{"fence", "```go\n", "\tif a < b { return c }\n"},
		{"spans", "", "**a** `b` [c](http://x.io) "},
		{"blank", "```\nx", " "},
	} {
		for _, limits := range []chunk.Limits{{Size: 4096, Dialect: markup.TelegramHTML}, {Size: 2000, Lines: 17, Dialect: markup.DiscordMarkdown}} {
			for _, size := range []int{100 << 10, 1 << 20} {
				text := markup.Parse(shape.head + strings.Repeat(shape.unit, size/len(shape.unit)) + "x")
				b.Run(fmt.Sprintf("%s/%s/%dKB", shape.name, limits.Dialect, size>>10), func(b *testing.B) {
					for b.Loop() {
						chunk.Split(text, limits)
					}
				})
			}
		}
	}
}
