package json5

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tailscale/hujson"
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

// Scalar reads a literal of a parsed tree. A string comes unescaped. A number comes in
// decimal, a whole one digit for digit, or as NaN, +Inf or -Inf.
func Scalar(literal hujson.Literal) (Kind, string) {
	p := parser{text: literal}
	kind, text := p.scalar()
	return kind, string(text)
}

// Key reads the name of an object's member.
func Key(member *hujson.ObjectMember) string {
	p := parser{text: member.Name.Value.(hujson.Literal)}
	if text, quoted := p.quoted(); quoted {
		return string(text)
	}
	return string(p.identifier())
}

func (p *parser) scalar() (Kind, []byte) {
	if text, quoted := p.quoted(); quoted {
		return String, text
	}
	start := p.at
	p.skipWhile(func(r rune) bool { return isNamePart(r) || r == '+' || r == '-' || r == '.' })
	word := p.since(start)
	switch string(word) {
	case "":
		p.expected("a value")
	case "null":
	case "true", "false":
		return Bool, word
	default:
		if number, ok := decimal(string(word)); ok {
			return Number, []byte(number)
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

func (p *parser) quoted() (text []byte, found bool) {
	start := p.at
	if !p.take(`"`) && !p.take(`'`) {
		return nil, false
	}
	quote := rune(p.text[start])
	for {
		plain := p.at
		p.skipWhile(func(r rune) bool { return r != quote && r != '\\' && r != '\n' && r != '\r' })
		text = join(text, p.since(plain))
		switch {
		case p.take(string(quote)):
			return text, true
		case p.take(`\`):
			text = p.escape(text)
		default:
			p.fail(start, "this string is not closed on its line")
			return nil, true
		}
	}
}

// join appends, without a copy in the usual case of a text in one piece.
func join(text, piece []byte) []byte {
	if len(text) == 0 {
		return piece
	}
	return append(text, piece...)
}

func (p *parser) escape(text []byte) []byte {
	if p.take("\r\n") {
		return text
	}
	r, size := utf8.DecodeRune(p.text[p.at:])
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
	code, err := strconv.ParseUint(string(p.text[p.at:end]), 16, 16)
	if err != nil || end-p.at < length {
		p.expected(strconv.Itoa(length) + ` hex digits; write \\ for the backslash itself`)
		return 0
	}
	p.at = end
	return rune(code)
}

func (p *parser) identifier() (text []byte) {
	start := p.at
	for {
		plain := p.at
		p.skipWhile(isNamePart)
		text = join(text, p.since(plain))
		if !p.take(`\u`) {
			break
		}
		text = utf8.AppendRune(text, p.hex(4))
	}
	if !isIdentifier(string(text)) {
		p.at = start
		p.expected("a key (one that is not a plain word needs quotes)")
	}
	return text
}

func isIdentifier(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return isNameStart(first) && !strings.ContainsFunc(text, func(r rune) bool { return !isNamePart(r) })
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isNameStart(r rune) bool {
	return unicode.IsLetter(r) || r == '$' || r == '_' || r >= utf8.RuneSelf && unicode.Is(unicode.Nl, r)
}

func isNamePart(r rune) bool {
	return isNameStart(r) || isDigit(r) ||
		r >= utf8.RuneSelf && (r == '\u200c' || r == '\u200d' || unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc))
}
