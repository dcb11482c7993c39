package json5

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Kind is the type of a value.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// String names the kind as a message would.
func (k Kind) String() string {
	return [...]string{"null", "true or false", "a number", "a string", "a list", "an object"}[k]
}

// Quote writes a string as standard JSON.
func Quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string cannot fail
	return strings.TrimSuffix(quoted.String(), "\n")
}

func (p *parser) scalar() (Kind, string) {
	if text, quoted := p.quoted(); quoted {
		return String, text
	}
	start := p.at
	p.skip(wordParts)
	word := p.since(start)
	switch word {
	case "":
		p.expected("a value")
	case "null":
	case "true", "false":
		return Bool, word
	default:
		if number, ok := decimal(word); ok {
			return Number, number
		}
		p.fail(start, "expected a value; text needs quotes around it")
	}
	return Null, word
}

func decimal(word string) (string, bool) {
	digits, negative := strings.CutPrefix(word, "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	onlyOf := func(text, set string) bool { return text != "" && strings.Trim(text, set) == "" }
	sign := ""
	if negative {
		sign = "-"
	}
	switch lower := strings.ToLower(digits); {
	case digits == "NaN":
		return digits, true
	case digits == "Infinity":
	case strings.HasPrefix(lower, "0x") && onlyOf(lower[2:], "0123456789abcdef"):
		digits += "p0"
	case !onlyOf(lower, "0123456789.e+-"), !onlyOf(digits[:1], "0123456789."),
		len(digits) > 1 && digits[0] == '0' && onlyOf(digits[1:2], "0123456789"):
		return "", false
	case onlyOf(digits, "0123456789"):
		return sign + digits, true
	}
	number, err := strconv.ParseFloat(sign+digits, 64)
	return strconv.FormatFloat(number, 'f', -1, 64), err == nil || math.IsInf(number, 0)
}

func (p *parser) quoted() (text string, found bool) {
	start := p.at
	if !p.take(`"`) && !p.take(`'`) {
		return "", false
	}
	quote := p.since(start)
	var unescaped []byte
	for {
		plain := p.at
		p.skip(stringParts)
		switch piece := p.since(plain); {
		case p.take(quote):
			return string(unescaped) + piece, true
		case p.take(`"`), p.take(`'`):
			unescaped = append(unescaped, p.since(plain)...)
		case p.take(`\`):
			unescaped = p.escape(append(unescaped, piece...))
		default:
			p.fail(start, "this string is not closed on its line")
			return "", true
		}
	}
}

func (p *parser) escape(text []byte) []byte {
	if p.take("\r\n") {
		return text
	}
	r, size := utf8.DecodeRuneInString(p.text[p.at:])
	p.at += size
	switch simple := strings.IndexRune("bfnrtv0", r); {
	case isLineEnd(r):
		return text
	case r == 'x':
		r = p.hex(2)
	case r == 'u':
		r = p.hex(4)
		if next := p.at; utf16.IsSurrogate(r) && p.take(`\u`) {
			if r = utf16.DecodeRune(r, p.hex(4)); r == utf8.RuneError && p.err == nil {
				p.at = next
			}
		}
	case isDigit(r) && (r != '0' || p.at < len(p.text) && isDigit(rune(p.text[p.at]))):
		p.fail(p.at-2, `a digit cannot follow a backslash; write \\ for the backslash itself`)
	case simple >= 0:
		r = rune("\b\f\n\r\t\v\x00"[simple])
	}
	return utf8.AppendRune(text, r)
}

func (p *parser) hex(length int) rune {
	end := min(p.at+length, len(p.text))
	code, err := strconv.ParseUint(p.text[p.at:end], 16, 16)
	if err != nil || end-p.at < length {
		p.expected(strconv.Itoa(length) + ` hex digits; write \\ for the backslash itself`)
		return 0
	}
	p.at = end
	return rune(code)
}

func (p *parser) identifier() string {
	start := p.at
	var unescaped []byte
	for {
		plain := p.at
		p.skip(nameParts)
		piece := p.since(plain)
		if p.take(`\u`) {
			unescaped = utf8.AppendRune(append(unescaped, piece...), p.hex(4))
			continue
		}
		name := string(unescaped) + piece
		if !isIdentifier(name) {
			p.at = start
			p.expected("a key (one that is not a plain word needs quotes)")
		}
		return name
	}
}

func isIdentifier(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	p := parser{text: text}
	p.skip(nameParts)
	return isNameStart(first) && p.at == len(text)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isNameStart(r rune) bool {
	return unicode.IsLetter(r) || r == '$' || r == '_' || r >= utf8.RuneSelf && unicode.Is(unicode.Nl, r)
}

func isNamePart(r rune) bool {
	return isNameStart(r) || isDigit(r) ||
		r >= utf8.RuneSelf && (r == '\u200c' || r == '\u200d' || unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc))
}
