// Package json5 parses JSON5 into hujson's syntax tree, and edits that tree.
//
// Comments and white space go into the tree's Extra fields and each literal keeps its spelling,
// so Pack gives the text back byte for byte. Read literals with Scalar and Key, not with
// hujson's own methods, which know only standard JSON.
package json5

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

// The limits of a text.
const (
	MaxSize  = 8 << 20
	MaxDepth = 64
	// MaxValues bounds the tree, in which a value of two bytes takes a few hundred.
	MaxValues = 500_000
)

// SyntaxError says where a text stops being JSON5. It never quotes a value, which may be a secret.
type SyntaxError struct {
	Offset  int
	Message string
}

func (e *SyntaxError) Error() string { return e.Message }

// Position turns a byte offset into a line and a column in characters, both from 1.
func Position(text []byte, offset int) (line, column int) {
	before := text[:offset]
	start := bytes.LastIndexByte(before, '\n') + 1
	return bytes.Count(before, []byte{'\n'}) + 1, utf8.RuneCount(before[start:]) + 1
}

// A Tally counts the values of texts that share MaxValues.
type Tally int

// Parse reads one value. The tree shares the text's memory. The error is a *SyntaxError.
func (t *Tally) Parse(text []byte) (hujson.Value, error) {
	if len(text) > MaxSize {
		return hujson.Value{}, &SyntaxError{Message: fmt.Sprintf("larger than %d MiB", MaxSize>>20)}
	}
	p := parser{text: text, values: t}
	value := p.value(p.extra(), 0)
	if p.at < len(text) {
		p.expected("the end of the text")
	}
	if p.err != nil {
		return hujson.Value{}, p.err
	}
	return value, nil
}

// A parser keeps its first error and jumps to the end, which unwinds every loop.
type parser struct {
	text   []byte
	at     int
	err    *SyntaxError
	values *Tally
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
	found := len(p.text)-p.at >= len(prefix) && string(p.text[p.at:p.at+len(prefix)]) == prefix
	if found {
		p.at += len(prefix)
	}
	return found
}

func (p *parser) skipWhile(accept func(rune) bool) {
	for p.at < len(p.text) {
		r, size := utf8.DecodeRune(p.text[p.at:])
		if !accept(r) {
			return
		}
		p.at += size
	}
}

func (p *parser) since(start int) []byte { return p.text[start:p.at:p.at] }

// extra reads white space and comments. It is never nil, which is how hujson marks a trailing comma.
func (p *parser) extra() hujson.Extra {
	start := p.at
	for {
		p.skipWhile(isSpace)
		switch {
		case p.take("//"):
			p.skipWhile(func(r rune) bool { return !isLineEnd(r) })
		case p.take("/*"):
			length := bytes.Index(p.text[p.at:], []byte("*/"))
			if length < 0 {
				p.fail(p.at-2, "this comment is never closed")
				continue
			}
			p.at += length + 2
		default:
			return p.since(start)
		}
	}
}

func (p *parser) value(before hujson.Extra, depth int) hujson.Value {
	v := hujson.Value{BeforeExtra: before, StartOffset: p.at}
	switch *p.values++; {
	case *p.values > MaxValues:
		p.fail(p.at, fmt.Sprintf("more than %d values", MaxValues))
	case depth > MaxDepth:
		p.fail(p.at, fmt.Sprintf("nested more than %d deep", MaxDepth))
	case p.take("{"):
		object := &hujson.Object{}
		object.AfterExtra = p.items("}", func(before hujson.Extra) *hujson.Value {
			name := p.name(before)
			if !p.take(":") {
				p.expected(`":" after the key`)
			}
			object.Members = append(object.Members, hujson.ObjectMember{Name: name, Value: p.value(p.extra(), depth+1)})
			return &object.Members[len(object.Members)-1].Value
		})
		v.Value = object
	case p.take("["):
		array := &hujson.Array{}
		array.AfterExtra = p.items("]", func(before hujson.Extra) *hujson.Value {
			array.Elements = append(array.Elements, p.value(before, depth+1))
			return &array.Elements[len(array.Elements)-1]
		})
		v.Value = array
	default:
		p.scalar()
		v.Value = hujson.Literal(p.since(v.StartOffset))
	}
	v.EndOffset = p.at
	v.AfterExtra = p.extra()
	return v
}

// items reads up to the closing bracket, and returns what stands just before it.
func (p *parser) items(closing string, item func(before hujson.Extra) *hujson.Value) (closingExtra hujson.Extra) {
	for p.err == nil {
		before := p.extra()
		if p.take(closing) {
			return before
		}
		last := item(before)
		if p.take(closing) {
			closingExtra, last.AfterExtra = last.AfterExtra, nil
			return closingExtra
		}
		if !p.take(",") {
			p.expected(`"," or "` + closing + `"`)
		}
	}
	return nil
}

func (p *parser) name(before hujson.Extra) hujson.Value {
	start := p.at
	if _, quoted := p.quoted(); !quoted {
		p.identifier()
	}
	name := hujson.Value{BeforeExtra: before, StartOffset: start, Value: hujson.Literal(p.since(start)), EndOffset: p.at}
	name.AfterExtra = p.extra()
	return name
}

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029' }

func isSpace(r rune) bool { return r == '\ufeff' || r != '\u0085' && unicode.IsSpace(r) }
