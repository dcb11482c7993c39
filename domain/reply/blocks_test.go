package reply

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/openclaw-go/openclaw/domain/chunk"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/internal/vectors"
	"github.com/openclaw-go/openclaw/domain/markup"
)

func texts(blocks []Block) (out []string) {
	for _, block := range blocks {
		out = append(out, block.Text)
	}
	return out
}

func allBlocks(settings BlockSettings, deltas []string) (out []string) {
	blocks := NewBlocks(settings)
	for _, delta := range deltas {
		out = append(out, texts(blocks.Write(delta))...)
	}
	return append(out, texts(blocks.Close())...)
}

func TestWhereBlocksEnd(t *testing.T) {
	sized := func(least, most int, at config.BreakPreference) BlockSettings {
		return BlockSettings{MinChars: least, MaxChars: most, Break: at}
	}
	for _, c := range []struct {
		name, raw string
		settings  BlockSettings
		want      []string
	}{
		{"silence", "NO_REPLY\n\n", sized(1, 4, ""), nil},
		{"paragraph", "a\n\nbb\ncc\n\ndd", sized(3, 50, ""), []string{"a\n\nbb\ncc", "dd"}},
		{"newline", "a. b\nc", sized(1, 50, config.AtNewline), []string{"a. b", "c"}},
		{"sentence", "Hi. **A b. C d.** 你好。再见", sized(1, 50, config.AtSentence), []string{"Hi.", "**A b. C d.**", "你好。", "再见"}},
		{"forced", "Hi you. one two three", sized(3, 13, ""), []string{"Hi you.", "one two three"}},
		{"graphemes", "🇩🇪🇫🇷🇮🇹", sized(1, 7, ""), []string{"🇩🇪", "🇫🇷", "🇮🇹"}},
		{"no list by accident", "aaa bbb - c", sized(1, 8, ""), []string{"aaa", "bbb - c"}},
		{"bold", "**one _two three_ four**", sized(1, 16, ""), []string{"**one _two_**", "**_three_ four**"}},
		{"powers", "2**3 and so on", sized(1, 8, ""), []string{"2**3 and", "so on"}},
		{"product in italics", "*is 2*3 or six*", sized(1, 10, ""), []string{"*is 2*3*", "*or six*"}},
		{"list marker", "10. aaaaaa", sized(1, 8, ""), []string{"10. aaaa", "aa"}},
		{"quote", "> one two", sized(1, 6, ""), []string{"> one", "> two"}},
		{"link", "a [b c d](http://x.io/e) f", sized(1, 8, ""), []string{"a", "[b c d](http://x.io/e)", "f"}},
		{"address", "http://x.io/a_b/c d", sized(1, 8, ""), []string{"http://x.io/a_b/c", "d"}},
		{"table", "|a|b|\n|-|-|\n|c|d|\n\ne", sized(1, 8, config.AtNewline), []string{"|a|b|\n|-|-|\n|c|d|", "e"}},
		{"fence that fits", "a\n```\nb\n\nc\n```\nd", sized(5, 12, ""), []string{"a", "```\nb\n\nc\n```", "d"}},
		{"long fence", "```go\nif a {\n\tb()\n}\n```", sized(1, 17, ""), []string{"```go\nif a {\n```", "```go\n\tb()\n}\n```"}},
		{"fence in a list", "10. a\n    ```\n    b\n    ```", sized(1, 50, config.AtNewline), []string{"10. a", "```\nb\n```"}},
		{"joined again", "```\naaaa\nbbbb\n```", BlockSettings{MaxChars: 12, CoalesceMin: 50, CoalesceMax: 50}, []string{"```\naaaa\nbbbb\n```"}},
	} {
		for _, deltas := range [][]string{{c.raw}, strings.Split(c.raw, "")} {
			if got := allBlocks(c.settings, deltas); !slices.Equal(got, c.want) {
				t.Errorf("%s in %d deltas: got %q, want %q", c.name, len(deltas), got, c.want)
			}
		}
	}
}

func TestWhenBlocksGo(t *testing.T) {
	expect := func(got []Block, want ...string) {
		t.Helper()
		if !slices.Equal(texts(got), want) {
			t.Errorf("got %q, want %q", texts(got), want)
		}
	}
	settings := BlockSettings{MinChars: 1, MaxChars: 20, CoalesceMin: 5, CoalesceMax: 20, Idle: time.Second}
	b := NewBlocks(settings)
	expect(b.Write("one\n\n"))
	expect(b.Idle())
	expect(b.Write("two\n\nthr"))
	expect(b.Idle(), "one\n\ntwo")
	expect(b.Write("ee four five\n\nsix seven\n\n"), "three four five")
	if !b.Waiting() {
		t.Error("nothing waits")
	}
	expect(b.Write("</think>"))
	expect(b.Idle())
	expect(b.Write("[[reply_to:4]] Answer NO_REPLY"))
	if got := b.Close(); !slices.Equal(got, []Block{{Text: "Answer", ReplyTo: "4"}}) || b.Waiting() {
		t.Errorf("%+v", got)
	}

	settings.AtEnd = true
	b = NewBlocks(settings)
	expect(b.Write("one two three\n\nfour five six\n\n"))
	expect(b.Idle())
	expect(b.Close(), "one two three", "four five six")
}

func TestBlockSettingsFor(t *testing.T) {
	for _, c := range []struct {
		config string
		limit  int
		want   BlockSettings
	}{
		{`{}`, 4000, BlockSettings{800, 1200, config.AtParagraph, false, 800, 1200, time.Second}},
		{`{}`, 350, BlockSettings{350, 350, config.AtParagraph, false, 350, 350, time.Second}},
		{`{"agents": {"defaults": {"blockStreamingBreak": "message_end", "blockStreamingChunk": {"minChars": 40, "maxChars": 200, "breakPreference": "sentence"},
			"blockStreamingCoalesce": {"minChars": 1, "idleMs": 50}}}, "channels": {"irc": {"streaming": {"block": {"coalesce": {"maxChars": 9000, "idleMs": 0}}}}}}`,
			4000, BlockSettings{40, 200, config.AtSentence, true, 1, 4000, 0}},
	} {
		cfg := new(vectors.Decode[config.Config](t, []byte(c.config))).Prepare()
		if got := BlockSettingsFor(cfg, cfg.Account("irc", "default"), c.limit); got != c.want {
			t.Errorf("got %+v, want %+v", got, c.want)
		}
	}
}

func anySettings(t *rapid.T, smallest int) BlockSettings {
	most := rapid.IntRange(smallest, 120).Draw(t, "max")
	return BlockSettings{
		MinChars:    rapid.IntRange(1, most).Draw(t, "min"),
		MaxChars:    most,
		Break:       rapid.SampledFrom([]config.BreakPreference{config.AtParagraph, config.AtNewline, config.AtSentence}).Draw(t, "break"),
		AtEnd:       rapid.Bool().Draw(t, "atEnd"),
		CoalesceMin: rapid.IntRange(1, most).Draw(t, "coalesceMin"),
		CoalesceMax: most,
		Idle:        time.Duration(rapid.IntRange(0, 1).Draw(t, "idle")),
	}
}

func TestBlocksHoldTheTextOfAnyAnswer(t *testing.T) {
	mending := strings.NewReplacer("*", "", "_", "", "~", "", "`", "", ">", "")
	ink := func(s string) string { return strings.Join(strings.Fields(mending.Replace(s)), "") }
	namedFence := regexp.MustCompile("(```|~~~).*[^`~\\s]")
	rapid.Check(t, func(t *rapid.T) {
		raw := anyAnswer(t)
		want := Read(raw).Text
		if namedFence.MatchString(want) {
			t.Skip("a fence's language is repeated on purpose")
		}
		blocks := NewBlocks(anySettings(t, 1))
		var got []string
		restarts := 0
		keep := func(released []Block) {
			if restarts != blocks.restarts { // what went out before was reasoning
				restarts, got = blocks.restarts, nil
			}
			got = append(got, texts(released)...)
		}
		for i, delta := range deltas(t, raw) {
			if keep(blocks.Write(delta)); i%3 == 0 {
				keep(blocks.Idle())
			}
		}
		keep(blocks.Close())
		if ink(strings.Join(got, "")) != ink(want) || slices.ContainsFunc(got, func(s string) bool { return strings.TrimSpace(s) == "" }) {
			t.Fatalf("%q\nblocks %q\n  want %q", raw, got, want)
		}
	})
}

func TestBlocksOfGoodMarkdownLookLikeTheWhole(t *testing.T) {
	word := regexp.MustCompile(`w\d+w|[*_~` + "`" + `\[\]]`)
	looks := func(markdown ...string) (seen []string) {
		for _, m := range markdown {
			text := markup.Parse(m)
			for _, at := range word.FindAllStringIndex(text.Plain, -1) {
				part := text.Slice(at[0], at[1])
				for _, span := range part.Spans {
					part.Plain += " " + string(span.Style) + span.Value
				}
				seen = append(seen, part.Plain)
			}
		}
		return seen
	}
	rapid.Check(t, func(t *rapid.T) {
		raw := answer(t, "**W W. W W W W W W W W W** ", "*W W* ", "~~W **W W W W W W W** W~~ ", "`W W W W W W W W W W` ", "[W W](http://x.io) ", "<think>W\n\nW</think>",
			"\n```go\nW W\n\n\tW W W W W W W W W W W\nW\n```\n", "\n\n- W\n    - W\n    - W\n\n", "\n\n1. W\n   ~~~\n   W W W W\n   W W W W\n   ~~~\n\n", "\n\n> W W W W W W W W W W\n\n", "\n\n> ```\n> W W W W\n> W W W W\n> ```\n\n")
		settings := anySettings(t, 40)
		got := allBlocks(settings, deltas(t, raw))
		if diff := cmp.Diff(looks(Read(raw).Text), looks(got...)); diff != "" {
			t.Fatalf("%s\n%q\nblocks %q", diff, raw, got)
		}
		for _, block := range got {
			if chunk.UTF16.Count(block) > settings.MaxChars && !strings.Contains(block, "](") {
				t.Fatalf("%q is over %d", block, settings.MaxChars)
			}
		}
	})
}
