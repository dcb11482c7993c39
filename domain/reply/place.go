package reply

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/openclaw-go/openclaw/domain/chunk"
	"github.com/openclaw-go/openclaw/domain/markup"
)

// place is a point in an answer's Markdown, with all that is open there.
type place struct {
	at, size     int // read so far, in bytes and in UTF-16 units
	end, endSize int // the same without the white space read last
	newlines     int // in that white space
	indent       int // its size after the last of them

	fence    fence
	emphasis string // the open markers, outer first
	ticks    string // the backticks of open inline code
	link     linkPart
	parens   int // open in a link's target
	table    bool
	list     bool
	quote    bool
	textAt   int  // where the line's text starts, past the marks of a list, quote or heading
	opened   bool // the last thing read opened emphasis or code
}

type linkPart int

const (
	noLink linkPart = iota
	linkLabel
	linkTarget
	bareURL
)

func (p *place) startsLine() bool { return p.newlines > 0 || p.end == 0 }

// keptWhole reports whether no cut can be mended here.
func (p *place) keptWhole() bool {
	return p.link != noLink || p.table || p.opened || p.newlines == 0 && p.at <= p.textAt
}

func (p *place) readSpace(r rune) {
	p.at += utf8.RuneLen(r)
	p.size++
	if r == '\n' {
		p.newlines, p.indent = p.newlines+1, 0
	} else if p.newlines > 0 {
		p.indent++
	}
	if r == '\n' || p.link == bareURL {
		p.link = noLink
	}
	if p.newlines > 1 {
		p.emphasis, p.ticks, p.table = "", "", false
	}
}

func (p *place) read(piece string) {
	p.at += len(piece)
	p.size += chunk.UTF16.Count(piece)
	p.end, p.endSize, p.newlines, p.indent, p.opened = p.at, p.size, 0, 0, false
}

// beginLine notes what kind of line follows, given its start without the indentation.
func (p *place) beginLine(line string, indented bool) {
	item := isListItem(line)
	p.table, p.quote = line[0] == '|', line[0] == '>'
	p.textAt = p.at + len(line) - len(strings.TrimLeft(line, margins+"#"))
	p.list = item || p.list && indented
	if item || p.table || isHeading(line) {
		p.emphasis, p.ticks = "", ""
	}
}

// readInline reads a grapheme, an escape or a run of markers, outside a fence.
func (p *place) readInline(piece, before, after string) {
	p.read(piece)
	switch c := piece[0]; {
	case p.ticks != "":
		if piece == p.ticks {
			p.ticks = ""
		}
	case p.link == linkTarget:
		if p.parens += strings.Count(piece, "(") - strings.Count(piece, ")"); p.parens == 0 {
			p.link = noLink
		}
	case c == '`':
		p.ticks, p.opened = piece, true
	case c == '[':
		p.link = linkLabel
	case c == ']' && p.link == linkLabel:
		p.link, p.parens = noLink, 0
		if strings.HasPrefix(after, "(") {
			p.link = linkTarget
		}
	case c == '/' && p.link == noLink && strings.HasSuffix(before, ":/"):
		p.link = bareURL
	case isMarker(c):
		previous, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		p.readEmphasis(piece, previous, next)
	}
}

func isMarker(c byte) bool { return c == '*' || c == '_' || c == '~' || c == '`' }

// readEmphasis is stricter than Markdown about what opens, as it cannot see whether a closer follows.
func (p *place) readEmphasis(run string, previous, next rune) {
	const deepest = 6
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	operator := run[0] == '*' && markup.IsOperator(previous, len(run), next)
	switch {
	case operator && run == "*":
	case strings.HasSuffix(p.emphasis, run) && !isSpace(previous) && (run[0] != '_' || !inWord(next)):
		p.emphasis = strings.TrimSuffix(p.emphasis, run)
	case operator, isSpace(next), len(run) > 3, len(p.emphasis) >= deepest, p.link == bareURL:
	case run[0] == '~' && len(run) != 2, run[0] == '_' && inWord(previous), run == "*" && (inWord(previous) || !unicode.IsLetter(next)):
	default:
		p.emphasis, p.opened = p.emphasis+run, true
	}
}

// closer is what makes a block that ends here valid.
func (p *place) closer() string {
	if p.fence.isOpen() {
		return "\n" + p.fence.margin + p.fence.marker
	}
	markers := []byte(p.emphasis + p.ticks)
	slices.Reverse(markers)
	return string(markers)
}

// opener is what a block that starts here begins with.
func (p *place) opener() string {
	if !p.fence.isOpen() {
		return p.quoteMark() + p.emphasis + p.ticks
	}
	line := p.fence.margin + p.fence.marker + p.fence.info + "\n"
	if p.newlines == 0 {
		return line + p.fence.margin
	}
	return line
}

func (p *place) quoteMark() string {
	if p.quote && p.newlines == 0 {
		return "> "
	}
	return ""
}

// mending is the most that closer and opener add.
func (p *place) mending() (closer, opener int) {
	if !p.fence.isOpen() {
		closer = len(p.emphasis) + len(p.ticks)
		return closer, closer + len(p.quoteMark())
	}
	closer = 1 + len(p.fence.margin) + len(p.fence.marker)
	return closer, closer + len(p.fence.info) + len(p.fence.margin)
}

func sizeBetween(from, to place) int {
	_, opener := from.mending()
	closer, _ := to.mending()
	return opener + from.indent + to.endSize - from.size + closer
}

func markdownBetween(text string, from, to place) string {
	body := strings.TrimLeftFunc(text[from.end:to.end], isSpace)
	gap := text[from.end : to.end-len(body)]
	if newline := strings.LastIndexByte(gap, '\n'); newline >= 0 && from.emphasis+from.ticks == "" {
		body = text[from.end+newline+1 : to.end] // with its indentation
	}
	block := from.opener() + body + to.closer()
	if !from.list {
		return block
	}
	// Without the item above it, an indented line would read as code.
	if first, rest, found := strings.Cut(block, "\n"); found && from.newlines == 0 && !from.fence.isOpen() {
		return first + "\n" + outdent(rest)
	}
	return outdent(block)
}

// outdent takes the first line's indentation off each line, until one has less.
func outdent(block string) string {
	var out strings.Builder
	indent := len(block)
	for line := range strings.Lines(block) {
		own := len(line) - len(strings.TrimLeft(line, " \t"))
		if strings.TrimSpace(line) != "" {
			indent = min(indent, own)
		}
		out.WriteString(line[min(indent, own):])
	}
	return out.String()
}

func isHeading(line string) bool {
	return strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " ")
}

func isListItem(line string) bool {
	rest, markers := strings.TrimLeft(line, "0123456789"), "-+*"
	if len(rest) < len(line) {
		markers = ".)"
	}
	return len(rest) > 1 && strings.IndexByte(markers, rest[0]) >= 0 && rest[1] == ' '
}
