package json5

import (
	"cmp"
	"strings"
)

// Style is how a text is laid out at some place, so that what is added there looks like its neighbours.
type Style struct {
	Newline  string // empty where all stands on one line
	Indent   string // of the place
	Step     string // one more level of indentation
	BareKeys bool
}

// Plain is the style of indented standard JSON.
func Plain() Style { return Style{Newline: "\n", Step: "  "} }

// Deeper is the style one level in.
func (s Style) Deeper() Style {
	s.Indent += s.Step
	return s
}

// Break starts a new line, or gives a space in a style without lines.
func (s Style) Break() string {
	if s.Newline == "" {
		return " "
	}
	return s.Newline + s.Indent
}

// Key spells a key.
func (s Style) Key(key string) string {
	if s.BareKeys && isIdentifier(key) {
		return key
	}
	return Quote(key)
}

// StyleIn is the style of the items of an object or list, which was parsed from text and is part of root.
func StyleIn(text string, root, holder *Value) Style {
	style := Plain()
	if strings.Contains(text, "\r\n") {
		style.Newline = "\r\n"
	}
	if root.Kind == Object && len(root.Items) > 0 {
		style.BareKeys = text[root.Items[0].Head] != '"'
		style.Step = cmp.Or(indentAt(text, root.Items[0].Head), style.Step)
	}
	style.Indent = indentAt(text, holder.Start) + style.Step
	last := len(holder.Items) - 1
	switch closesBelow := strings.Contains(gapBefore(text, holder, last+1).text, "\n"); {
	case last >= 0 && (closesBelow || strings.Contains(gapBefore(text, holder, last).text, "\n")):
		style.Indent = indentAt(text, holder.Items[last].Head)
	case holder != root && !closesBelow, last >= 0:
		style.Newline = ""
	}
	return style
}

func indentAt(text string, offset int32) string {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// A gap is the white space and comments before an item or a closing bracket, from the comma on if there is one.
type gap struct {
	start, end int
	text       string
	comma      bool
	// beforeComma is what stands between the previous item and the comma.
	beforeComma string
}

// gapBefore takes the index after the last for the closing bracket.
func gapBefore(text string, holder *Value, index int) gap {
	g := gap{start: int(holder.Start) + 1, end: int(holder.End) - 1}
	if index < len(holder.Items) {
		g.end = int(holder.Items[index].Head)
	}
	if index > 0 {
		g.start = int(holder.Items[index-1].End)
		p := parser{text: text, at: g.start}
		if p.gap(); text[p.at] == ',' {
			g.start, g.comma, g.beforeComma = p.at+1, true, p.since(g.start)
		}
	}
	g.text = text[g.start:g.end]
	return g
}

// Replace writes something else in a value's place.
func Replace(text string, v *Value, written string) string {
	return text[:v.Start] + written + text[v.End:]
}

// Append adds a value, given as text, to an object or list. A comment after the last item stays with that item.
func Append(text string, holder *Value, key, written string, style Style) string {
	closing := gapBefore(text, holder, len(holder.Items))
	comments := strings.TrimRight(closing.text, " \t\r\n")
	before, after := comments+style.Break(), closing.text[len(comments):]
	switch {
	case style.Newline == "" && strings.Contains(comments, "//"):
		before = closing.text // only this ends the comment
	case len(holder.Items) == 0 && !strings.Contains(after, "\n"):
		after = Style{Newline: style.Newline}.Break()
	}
	if holder.Kind == Object {
		written = style.Key(key) + ": " + written
	}
	if closing.comma { // keep the trailing comma
		written += ","
	} else if len(holder.Items) > 0 {
		before = "," + before
	}
	return text[:closing.start] + before + written + after + text[closing.end:]
}

// Remove takes an item out, and keeps the comments around it.
func Remove(text string, holder *Value, index int) string {
	own, next := gapBefore(text, holder, index), gapBefore(text, holder, index+1)
	start, before := own.start, own.text+next.beforeComma
	if own.comma && !next.comma { // leave no trailing comma where there was none
		start, before = int(holder.Items[index-1].End), own.beforeComma+before
	}
	rest := strings.TrimLeft(next.text, " \t")
	endsLine := strings.HasPrefix(rest, "\n") || strings.HasPrefix(rest, "\r")
	if endsLine || index+1 == len(holder.Items) && strings.Trim(before, " ") == "" {
		before, rest = strings.TrimRight(before, " \t\r\n"), next.text
	}
	return text[:start] + before + rest + text[next.end:]
}
