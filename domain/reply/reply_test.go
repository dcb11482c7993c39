package reply

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/llm"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line overrides it
	os.Exit(m.Run())
}

func TestRead(t *testing.T) {
	for raw, want := range map[string]Parts{
		"<think>a</think>\n\nHi":                    {Text: "Hi", Reasoning: "a"},
		"< Thinking id=\"1\">a</THINKING >Hi":       {Text: "Hi", Reasoning: "a"},
		"<think>a</think>Hi <thought>b</thought>yo": {Text: "Hi yo", Reasoning: "a\n\nb"},
		"<think>a<think>b</think>c</think>Hi":       {Text: "Hi", Reasoning: "abc"},
		"<think>on <think> tags</think>Hi":          {Text: "Hi", Reasoning: "on  tags"},
		"Hi\n <think>never closed":                  {Text: "Hi", Reasoning: "never closed"},
		"NO_REPLY <think>never closed":              {Reasoning: "never closed", Silent: true},
		"<think>a</think>A <think> tag.":            {Text: "A <think> tag.", Reasoning: "a"},
		"A <think> tag.\n<think>never closed":       {Text: "A <think> tag.", Reasoning: "never closed"},
		"Hi <think>\n```\nopen</think>you":          {Text: "Hi you", Reasoning: "```\nopen"},
		"So it is. </think> Hi":                     {Text: "Hi", Reasoning: "So it is."},
		"so it is </think>\nHi":                     {Text: "Hi", Reasoning: "so it is"},
		"<think>only this":                          {Reasoning: "only this"},
		"no opener</think>\nHi":                     {Text: "Hi", Reasoning: "no opener"},
		"no opener</think>NO_REPLY":                 {Reasoning: "no opener", Silent: true},
		"Hi</think>\n":                              {Text: "Hi"},
		"<think/><final>Hi</final>":                 {Text: "Hi"},
		"<think>`</think>` ends it</think>Hi":       {Text: "Hi", Reasoning: "`</think>` ends it"},
		"<think>```\n</think>\n```\nb</think>Hi":    {Text: "Hi", Reasoning: "```\n</think>\n```\nb"},
		"<think>```\nopen</think>Hi":                {Text: "Hi", Reasoning: "```\nopen"},
		"<think>```\nx\n```</think>Hi":              {Text: "Hi", Reasoning: "```\nx\n```"},
		"it`s <think>a</think>fine":                 {Text: "it`s fine", Reasoning: "a"},
		"<think>[[reply_to:1]]</think>Hi":           {Text: "Hi", Reasoning: "[[reply_to:1]]"},
		"a  b [[reply_to:9]] `c  d`\n  e":           {Text: "a b `c  d`\n  e", ReplyTo: "9"},
		"[[reply_to_current]] NO_REPLY":             {ReplyToCurrent: true, Silent: true},
		"{ \"action\": \"NO_REPLY\" }\n":            {Silent: true},
		"NO_REPLYNO_REPLY":                          {Silent: true},
		"Hi NO_REPLY NO_REPLY":                      {Text: "Hi"},
	} {
		if got := Read(raw); got != want {
			t.Errorf("%q: got %+v, want %+v", raw, got, want)
		}
	}
	for _, raw := range []string{
		"Use `<think>` and ``</think>``.", "```xml\n<think>\n[[reply_to:1]]\n```", "- ~~~\n  </think>\n  ~~~", "> ```\n> <think>\n> ```",
		"````\n```\n<think>\n````", "a < think twice > b", "<thinker>", "ends with <thi", "[[reply_to", "no_replying", "NO, it is on Friday", "say no",
		"R1 wraps it in a <think> tag. More text, and a <thought> too.", "Use a <think> tag:\n```\n<think>a</think>\n```\nDone.",
		"It ends at a </think> tag.", "It ends at </think>, or \"</think>\" (</think>).", "A <think> ends at `</think>`.",
	} {
		if got := Read(raw); got != (Parts{Text: raw}) {
			t.Errorf("%q: got %+v", raw, got)
		}
	}
}

func TestDraftHoldsBackWhatMayNotBeText(t *testing.T) {
	for _, steps := range [][]string{ // delta, draft, delta, draft…
		{"N", "", "O_RE", "", "PLY", "", "\n", ""},
		{"N", "", "O", "", ", it is", "NO, it is"},
		{"Done. NO_RE", "Done.", "PLY", "Done.", " means silence", "Done. NO_REPLY means silence"},
		{`{"act`, "", `ion": "NO_REPLY"}`, ""},
		{"<th", "", "ink>secret</th", "", "ink>Hi <", "Hi", "3", "Hi <3"},
		{"Hi [", "Hi", "[reply_to:4", "Hi", "2]] there", "Hi there"},
		{"`<think>", "`", "` is a tag", "`<think>` is a tag"},
		{"A <think> secret", "A", "</think> b", "A  b"},
		{"at a </think>", "at a", " tag", "at a </think> tag"},
		{"hmm", "hmm", "</think>", "", "Hi", "Hi"},
		{"a\xf0\x9f", "a", "\xa6\x9e", "a🦞"},
	} {
		var stream Stream
		for i := 0; i < len(steps); i += 2 {
			if stream.Write(steps[i]); stream.Draft().Text != steps[i+1] {
				t.Errorf("%q: step %d shows %q", steps, i/2, stream.Draft().Text)
			}
		}
	}
}

// answer draws a text from the pieces, with a numbered word for each "W".
func answer(t *rapid.T, pieces ...string) string {
	n := rapid.IntRange(0, 80).Draw(t, "length")
	drawn := rapid.SliceOfN(rapid.SampledFrom(append(pieces, "W ", "W ", "W. ", "\n", "\n\n")), n, n).Draw(t, "pieces")
	var text strings.Builder
	for i, part := range strings.Split(strings.Join(drawn, ""), "W") {
		if i > 0 {
			fmt.Fprintf(&text, "w%dw", i)
		}
		text.WriteString(part)
	}
	return text.String()
}

func anyAnswer(t *rapid.T) string {
	return answer(t, "<think>", "</think>", "<think>W</think>", "<", "[[", "[[reply_to:7]]", "[[reply_to_current]]", " NO_REPLY", "NO_", `"`, " ", "    ",
		"`", "\n```\n", "\n~~~\n", "**", "*", "_", "\\", "[", "](", ")", "\n- ", "\n> ", "\n|", "1.", "#", "龙。", "🦞", "\u0301", "\u00a0", "\r\n", "\xff")
}

// deltas splits a text anywhere, even within a character.
func deltas(t *rapid.T, text string) (out []string) {
	for longest := rapid.IntRange(1, 40).Draw(t, "longest"); text != ""; {
		n := rapid.IntRange(1, min(longest, len(text))).Draw(t, "delta")
		out, text = append(out, text[:n]), text[n:]
	}
	return out
}

func TestEveryDraftStartsTheFinalText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		raw := anyAnswer(t)
		var whole scanner
		whole.scan(raw, true)
		var stream Stream
		for _, delta := range deltas(t, raw) {
			stream.Write(delta)
			draft := stream.Draft().Text
			if stream.scanner.restarts == whole.restarts && !strings.HasPrefix(whole.parts().Text, draft) || utf8.ValidString(raw) && !utf8.ValidString(draft) {
				t.Fatalf("%q: draft %q, final %q", raw, draft, whole.parts().Text)
			}
		}
		if stream.scanner.scan("", true); stream.scanner.parts() != whole.parts() {
			t.Fatalf("%q: streamed %+v, whole %+v", raw, stream.scanner.parts(), whole.parts())
		}
	})
}

func TestPrefix(t *testing.T) {
	cfg := (&config.Config{Messages: config.Messages{ResponsePrefix: new("[{model} {modelFull} {think} {identity.name}]")}}).Prepare()
	got := Prefix(cfg, "main", cfg.Account("telegram", "default"), llm.Model{Provider: "acme", ID: "m-latest"}, "low")
	if got != "[m acme/m-latest low {identity.name}]" {
		t.Error(got)
	}
}

func BenchmarkRead(b *testing.B) {
	raw := strings.Repeat("An ordinary answer, with a [link](http://x.io) in it. ", 20)
	b.SetBytes(int64(len(raw)))
	for b.Loop() {
		Read(raw)
	}
}

// BenchmarkStreaming writes four bytes at a time, and takes a draft after each.
func BenchmarkStreaming(b *testing.B) {
	for _, shape := range []struct{ name, head, unit string }{
		{"prose", "", "Some **words** make a sentence. And then a few more follow it.\n\n"},
		{"no-spaces", "", "龙虾🦞"},
		{"fence", "```go\n", "\tif a < b { return c }\n"},
		{"reasoning", "<think>", "hmm "},
		{"tags", "", "`a <think></think>"},
		{"blank", "a\n", " "},
		{"only-tags", "a", " <final>"},
		{"tokens", "a", " NO_REPLY"},
		{"table", "", "|a|b|\n"},
	} {
		for _, size := range []int{100 << 10, 1 << 20} {
			raw := shape.head + strings.Repeat(shape.unit, size/len(shape.unit))
			b.Run(fmt.Sprintf("%s/%dKB", shape.name, size>>10), func(b *testing.B) {
				for b.Loop() {
					var stream Stream
					blocks := NewBlocks(BlockSettings{MinChars: 800, MaxChars: 1200})
					for at := 0; at < len(raw); at += 4 {
						delta := raw[at:min(at+4, len(raw))]
						stream.Write(delta)
						stream.Draft()
						blocks.Write(delta)
					}
					blocks.Close()
				}
			})
		}
	}
}
