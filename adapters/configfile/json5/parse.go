// Package json5 parses JSON5 into values that know where they are written, and edits the text at those places.
package json5

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits of a text.
const (
	MaxSize  = 8 << 20
	MaxDepth = 64
	// MaxValues bounds the tree, in which a value of two bytes takes a few hundred.
	MaxValues = 500_000
)

// Value is a part of a text.
type Value struct {
	Kind Kind
	// The byte offsets at which it starts with its key, if it has one, and starts and ends without.
	Head, Start, End int32
	Key              string
	// Text is a scalar: a string unescaped, a number in decimal, a whole one digit for digit, or as NaN, +Inf or -Inf.
	Text  string
	Items []Value
}

// SyntaxError says where a text stops being JSON5. It never quotes a value, which may be a secret.
type SyntaxError struct {
	Offset  int
	Message string
}

func (e *SyntaxError) Error() string { return e.Message }

// Position turns a byte offset into a line and a column in characters, both from 1.
func Position(text string, offset int) (line, column int) {
	before := text[:offset]
	start := strings.LastIndexByte(before, '\n') + 1
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[start:]) + 1
}

// Parse reads one value, which shares the text's memory. The error is a *SyntaxError.
func Parse(text string) (*Value, error) {
	if len(text) > MaxSize {
		return nil, &SyntaxError{Message: fmt.Sprintf("larger than %d MiB", MaxSize>>20)}
	}
	p := parser{text: text}
	p.gap()
	value := p.value(0)
	if p.at < len(text) {
		p.expected("the end of the text")
	}
	if p.err != nil {
		return nil, p.err
	}
	return &value, nil
}

// A parser keeps its first error and jumps to the end, which unwinds every loop.
type parser struct {
	text   string
	at     int
	err    *SyntaxError
	values int
	// open has the items of the objects and lists being read, so that each is allocated once, at its final size.
	open []Value
}

func (p *parser) fail(offset int, message string) {
	if p.err == nil {
		p.err = &SyntaxError{offset, message}
	}
	p.at = len(p.text)
}

func (p *parser) expected(what string) {
	if p.at == len(p.text) {
		what += ", but the text ends here"
	}
	p.fail(p.at, "expected "+what)
}

func (p *parser) take(prefix string) bool {
	found := strings.HasPrefix(p.text[p.at:], prefix)
	if found {
		p.at += len(prefix)
	}
	return found
}

// A class is a set of characters, with a table for ASCII.
type class struct {
	ascii [utf8.RuneSelf]bool
	has   func(rune) bool
}

func classOf(has func(rune) bool) *class {
	c := &class{has: has}
	for r := range c.ascii {
		c.ascii[r] = has(rune(r))
	}
	return c
}

var (
	spaces       = classOf(isSpace)
	commentParts = classOf(func(r rune) bool { return !isLineEnd(r) })
	nameParts    = classOf(isNamePart)
	wordParts    = classOf(func(r rune) bool { return isNamePart(r) || r == '+' || r == '-' || r == '.' })
	stringParts  = classOf(func(r rune) bool { return !strings.ContainsRune("\"'\\\n\r", r) })
)

func (p *parser) skip(c *class) {
	for p.at < len(p.text) {
		if b := p.text[p.at]; b < utf8.RuneSelf && c.ascii[b] {
			p.at++
		} else if r, size := utf8.DecodeRuneInString(p.text[p.at:]); b >= utf8.RuneSelf && c.has(r) {
			p.at += size
		} else {
			return
		}
	}
}

func (p *parser) since(start int) string { return p.text[start:p.at] }

// gap skips white space and comments.
func (p *parser) gap() {
	for {
		p.skip(spaces)
		switch {
		case p.take("//"):
			p.skip(commentParts)
		case p.take("/*"):
			length := strings.Index(p.text[p.at:], "*/")
			if length < 0 {
				p.fail(p.at-2, "this comment is never closed")
				continue
			}
			p.at += length + 2
		default:
			return
		}
	}
}

// value reads a value and the gap after it.
func (p *parser) value(depth int) Value {
	v := Value{Head: int32(p.at), Start: int32(p.at)}
	switch p.values++; {
	case p.values > MaxValues:
		p.fail(p.at, fmt.Sprintf("more than %d values", MaxValues))
	case depth > MaxDepth:
		p.fail(p.at, fmt.Sprintf("nested more than %d deep", MaxDepth))
	case p.take("{"):
		v.Kind, v.Items = Object, p.items("}", p.member, depth+1)
	case p.take("["):
		v.Kind, v.Items = Array, p.items("]", p.value, depth+1)
	default:
		v.Kind, v.Text = p.scalar()
	}
	v.End = int32(p.at)
	p.gap()
	return v
}

// items reads past the closing bracket.
func (p *parser) items(closing string, read func(depth int) Value, depth int) []Value {
	first := len(p.open)
	for p.gap(); p.err == nil && !p.take(closing); p.gap() {
		item := read(depth)
		if p.open = append(p.open, item); p.take(closing) {
			break
		}
		if !p.take(",") {
			p.expected(`"," or "` + closing + `"`)
		}
	}
	items := append([]Value(nil), p.open[first:]...)
	p.open = p.open[:first]
	return items
}

func (p *parser) member(depth int) Value {
	head := p.at
	key, quoted := p.quoted()
	if !quoted {
		key = p.identifier()
	}
	if p.gap(); !p.take(":") {
		p.expected(`":" after the key`)
	}
	p.gap()
	v := p.value(depth)
	v.Head, v.Key = int32(head), key
	return v
}

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029' }

func isSpace(r rune) bool { return r == '\ufeff' || r != '\u0085' && unicode.IsSpace(r) }
