package json5

import (
	"bytes"
	"slices"

	"github.com/tailscale/hujson"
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
	return string(hujson.String(key))
}

// StyleIn is the style of the members of an object or list, which was parsed from text and is part of root.
func StyleIn(text []byte, root, holder *hujson.Value) Style {
	style := Plain()
	if bytes.Contains(text, []byte("\r\n")) {
		style.Newline = "\r\n"
	}
	if object, ok := root.Value.(*hujson.Object); ok && len(object.Members) > 0 {
		name := object.Members[0].Name
		style.BareKeys = text[name.StartOffset] != '"'
		if indent := indentAt(text, name.StartOffset); indent != "" {
			style.Step = indent
		}
	}
	items, closing := itemsOf(holder)
	style.Indent = indentAt(text, holder.StartOffset) + style.Step
	switch last := len(items) - 1; {
	case last >= 0 && (bytes.ContainsRune(items[last].head.BeforeExtra, '\n') || bytes.ContainsRune(*closing, '\n')):
		style.Indent = indentAt(text, items[last].head.StartOffset)
	case holder != root && !bytes.ContainsRune(*closing, '\n'), last >= 0:
		style.Newline = ""
	}
	return style
}

func indentAt(text []byte, offset int) string {
	line := text[bytes.LastIndexByte(text[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// An item is a member or an element. Its head is its name, if it has one.
type item struct{ head, value *hujson.Value }

func itemsOf(holder *hujson.Value) (items []item, closing *hujson.Extra) {
	if object, ok := holder.Value.(*hujson.Object); ok {
		for i := range object.Members {
			items = append(items, item{&object.Members[i].Name, &object.Members[i].Value})
		}
		return items, &object.AfterExtra
	}
	array := holder.Value.(*hujson.Array)
	for i := range array.Elements {
		items = append(items, item{&array.Elements[i], &array.Elements[i]})
	}
	return items, &array.AfterExtra
}

// Append adds a value, given as text, to an object or list. A comment after the last member stays with that member.
func Append(holder *hujson.Value, key, text string, style Style) {
	items, closing := itemsOf(holder)
	value := hujson.Value{Value: hujson.Literal(text)}
	if len(items) > 0 && items[len(items)-1].value.AfterExtra != nil {
		value.AfterExtra = hujson.Extra{} // keep the trailing comma
	}
	comments := bytes.TrimRight(*closing, " \t\r\n")
	before := slices.Concat(comments, []byte(style.Break()))
	switch *closing = (*closing)[len(comments):]; {
	case style.Newline == "" && bytes.Contains(comments, []byte("//")):
		before = slices.Concat(comments, *closing) // only this ends the comment
	case len(items) == 0 && !bytes.ContainsRune(*closing, '\n'):
		*closing = hujson.Extra(Style{Newline: style.Newline}.Break())
	}
	switch container := holder.Value.(type) {
	case *hujson.Object:
		value.BeforeExtra = hujson.Extra(" ")
		name := hujson.Value{BeforeExtra: before, Value: hujson.Literal(style.Key(key))}
		container.Members = append(container.Members, hujson.ObjectMember{Name: name, Value: value})
	case *hujson.Array:
		value.BeforeExtra = before
		container.Elements = append(container.Elements, value)
	}
}

// Remove takes a member or element out, and keeps the comments around it.
func Remove(holder *hujson.Value, index int) {
	items, next := itemsOf(holder)
	gone := items[index]
	before := slices.Concat(gone.head.BeforeExtra, gone.value.AfterExtra)
	if index+1 < len(items) {
		next = &items[index+1].head.BeforeExtra
	} else if index > 0 && gone.value.AfterExtra == nil { // leave no trailing comma where there was none
		previous := items[index-1].value
		before, previous.AfterExtra = slices.Concat(previous.AfterExtra, before), nil
	}
	rest := bytes.TrimLeft(*next, " \t")
	endsLine := bytes.HasPrefix(rest, []byte("\n")) || bytes.HasPrefix(rest, []byte("\r"))
	if endsLine || index+1 == len(items) && len(bytes.Trim(before, " ")) == 0 {
		*next = slices.Concat(bytes.TrimRight(before, " \t\r\n"), *next)
	} else {
		*next = slices.Concat(before, rest)
	}
	switch container := holder.Value.(type) {
	case *hujson.Object:
		container.Members = slices.Delete(container.Members, index, index+1)
	case *hujson.Array:
		container.Elements = slices.Delete(container.Elements, index, index+1)
	}
}
