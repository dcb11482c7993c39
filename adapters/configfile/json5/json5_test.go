package json5

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

var scalars = map[string]string{
	`'it\'s "so"'`: `it's "so"`, `"\x41\u00e9\v\0\q"`: "Aé\v\x00q", `"\ud83d\ude00"`: "😀", `"\ud83d\u0041"`: "\ufffdA",
	"'a\\\nb\\\r\nc'": "abc", "'\t'": "\t", `''`: "",
	`0xFF`: "255", `-0x10`: "-16", `+1`: "1", `.5`: "0.5", `5.`: "5", `2e5`: "200000", `1E-2`: "0.01",
	`-100000000000000000001`: "-100000000000000000001", `Infinity`: "+Inf", `-Infinity`: "-Inf", `NaN`: "NaN", `1e999`: "+Inf",
	`true`: "true", `null`: "null",
}

func TestScalars(t *testing.T) {
	for written, want := range scalars {
		value, err := new(Tally).Parse([]byte(written))
		if err != nil {
			t.Errorf("%s: %v", written, err)
		} else if _, got := Scalar(value.Value.(hujson.Literal)); got != want {
			t.Errorf("%s reads as %q, want %q", written, got, want)
		}
	}
}

func TestKeys(t *testing.T) {
	for written, want := range map[string]string{`$include`: "$include", `größe`: "größe", `\u0061b`: "ab", `'a b'`: "a b", `null`: "null"} {
		value, err := new(Tally).Parse([]byte("{" + written + ":1}"))
		if err != nil {
			t.Errorf("%s: %v", written, err)
		} else if got := Key(&value.Value.(*hujson.Object).Members[0]); got != want {
			t.Errorf("%s reads as %q, want %q", written, got, want)
		}
	}
}

func TestSyntaxErrorsSayWhere(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "1:1: expected a value, but the text ends here",
		"// only this":                 "1:13: expected a value",
		"{\r\n é: 1\r\n b: 2}":         `3:2: expected "," or "}"`,
		"{é: open}":                    "1:5: expected a value; text needs quotes",
		"{a: 'x\n}":                    "1:5: this string is not closed",
		"{a: 1 /* x":                   "1:7: this comment is never closed",
		"{a-b: 1}":                     `1:3: expected ":"`,
		"{1: 1}":                       "1:2: expected a key",
		"[1,,]":                        "1:4: expected a value",
		"{} {}":                        "1:4: expected the end",
		`'C:\users'`:                   "1:6: expected 4 hex digits",
		`'\1'`:                         "1:2: a digit cannot",
		`'\`:                           "1:1: this string is not closed",
		"007":                          "1:1: expected a value",
		"+-1":                          "1:1: expected a value",
		"1_0":                          "1:1: expected a value",
		"1.2.3":                        "1:1: expected a value",
		"-":                            "1:1: expected a value",
		strings.Repeat("[", 100_000):   "1:66: nested more than 64 deep",
		strings.Repeat(" ", MaxSize+1): "1:1: larger than 8 MiB",

		"[" + strings.Repeat("0,", MaxValues): "1:1000000: more than 500000 values",
	} {
		_, err := new(Tally).Parse([]byte(text))
		failure, ok := errors.AsType[*SyntaxError](err)
		if !ok {
			t.Errorf("%.20q: got %v, want %s", text, err, want)
			continue
		}
		line, column := Position([]byte(text), failure.Offset)
		if got := fmt.Sprintf("%d:%d: %v", line, column, err); !strings.HasPrefix(got, want) {
			t.Errorf("%.20q: got %s, want %s", text, got, want)
		}
	}
}

// FuzzParse holds that a text packs to itself, that standard JSON reads as the standard library
// reads it, and that an edit leaves JSON5 with one item more or less.
func FuzzParse(f *testing.F) {
	for written := range scalars {
		f.Add([]byte(written))
	}
	for _, seed := range []string{"{a:1 /*x*/ , 'b' : [1,2,], // y\r\n}//z", "[ // c\n]", "[1 // a\n,2 // b\n]", `{"a":{}}`, "[1, // a\r2]"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		value, err := new(Tally).Parse(text)
		if err != nil {
			if json.Valid(text) && len(text) < MaxDepth {
				t.Fatalf("refused JSON: %v", err)
			}
			return
		}
		if packed := value.Pack(); string(packed) != string(text) {
			t.Fatalf("packs as %q", packed)
		}
		if literal, ok := value.Value.(hujson.Literal); ok {
			var want string
			if kind, got := Scalar(literal); kind == String && utf8.Valid(text) && json.Unmarshal(text, &want) == nil && got != want {
				t.Fatalf("reads as %q, want %q", got, want)
			}
			return
		}
		items, _ := itemsOf(&value)
		for index := -1; index < len(items); index++ {
			edited, _ := new(Tally).Parse(text)
			want := len(items) - 1
			if index < 0 {
				Append(&edited, "k", "1", StyleIn(text, &edited, &edited))
				want += 2
			} else {
				Remove(&edited, index)
			}
			again, err := new(Tally).Parse(edited.Pack())
			if err != nil {
				t.Fatalf("edit %d gives %q: %v", index, edited.Pack(), err)
			}
			if got, _ := itemsOf(&again); len(got) != want {
				t.Fatalf("edit %d gives %q", index, edited.Pack())
			}
		}
	})
}
