package web

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/openclaw-go/openclaw/adapters/tool"
)

const (
	// mostOutput stops a page that grows as it is rendered, as many links under a long base URL do.
	mostOutput  = 4 << 20
	deepestList = 8
)

// readable gives a page's title and main content, as Markdown or as plain text.
func readable(source io.Reader, base *url.URL, markdown bool) (string, error) {
	page, err := html.ParseWithOptions(source, html.ParseOptionEnableScripting(false))
	if err != nil {
		return "", fmt.Errorf("the page cannot be read: %w", err)
	}
	for _, n := range find(page, atom.Base) {
		if declared, err := base.Parse(attribute(n, "href")); err == nil {
			base = declared
		}
	}
	var text string
	for _, candidates := range [][]*html.Node{find(page, atom.Main), find(page, atom.Article), {page}} {
		if len(candidates) == 1 && text == "" {
			w := writer{base: base, markdown: markdown}
			w.children(candidates[0])
			text = w.out.String()
		}
	}
	for _, head := range find(page, atom.Head) {
		if titles := find(head, atom.Title); titles != nil {
			text = "Title: " + tool.Clip(strings.Join(strings.Fields(textOf(titles[0])), " "), longestLabel, "…") + "\n\n" + text
		}
	}
	return strings.TrimSpace(text), nil
}

// find lists the outermost elements of a kind that are not hidden.
func find(n *html.Node, kind atom.Atom) (found []*html.Node) {
	for child := range n.ChildNodes() {
		if child.DataAtom == kind && !hidden(child) {
			found = append(found, child)
		} else if !unwanted(child) || child.DataAtom == atom.Head {
			found = append(found, find(child, kind)...)
		}
	}
	return found
}

func attribute(n *html.Node, key string) string {
	if i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == key }); i >= 0 {
		return strings.TrimSpace(n.Attr[i].Val)
	}
	return ""
}

func textOf(n *html.Node) string {
	switch {
	case n.Type == html.TextNode:
		return n.Data
	case n.DataAtom == atom.Br:
		return "\n"
	}
	var text strings.Builder
	for child := range n.ChildNodes() {
		if !unwanted(child) {
			text.WriteString(textOf(child))
		}
	}
	return text.String()
}

func hidden(n *html.Node) bool {
	style := strings.ToLower(strings.ReplaceAll(attribute(n, "style"), " ", ""))
	return strings.Contains(style, "display:none") || strings.Contains(style, "visibility:hidden") || attribute(n, "aria-hidden") == "true" ||
		slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "hidden" })
}

// unwanted reports what a reader does not see, or skips.
func unwanted(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Template, atom.Svg, atom.Iframe, atom.Canvas,
		atom.Nav, atom.Footer, atom.Button, atom.Select, atom.Textarea, atom.Dialog:
		return true
	}
	return hidden(n) || slices.Contains([]string{"navigation", "banner", "contentinfo", "search"}, attribute(n, "role"))
}

// writer holds spaces, line breaks and opening marks back until a word follows, so that empty elements leave nothing.
type writer struct {
	base     *url.URL
	markdown bool
	out      strings.Builder

	breaks  int
	space   bool
	opening string
	indent  string // of each line, in a list or a quote
	lists   int
	inline  int // the depth of elements that must stay on one line
}

func (w *writer) word(text string) {
	switch {
	case w.out.Len() > mostOutput:
		return
	case w.out.Len() == 0:
		w.out.WriteString(w.indent)
	case w.breaks > 0:
		w.out.WriteString(strings.Repeat("\n", w.breaks) + w.indent)
	case w.space:
		w.out.WriteByte(' ')
	}
	w.out.WriteString(w.opening + text)
	w.breaks, w.space, w.opening = 0, false, ""
}

func (w *writer) text(text string) {
	w.space = w.space || strings.TrimLeftFunc(text, unicode.IsSpace) != text
	for word := range strings.FieldsSeq(text) {
		w.word(word)
		w.space = true
	}
	if strings.TrimRightFunc(text, unicode.IsSpace) == text && text != "" {
		w.space = false
	}
}

func (w *writer) lineBreak(count int) {
	switch {
	case w.inline > 0:
		w.space = true
	case w.lists > 0:
		w.breaks = max(w.breaks, 1)
	default:
		w.breaks = max(w.breaks, count)
	}
}

func (w *writer) children(n *html.Node) {
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode {
			w.text(child.Data)
		} else if child.Type == html.ElementNode && !unwanted(child) && w.out.Len() <= mostOutput {
			w.element(child)
		}
	}
}

// between writes an element's content between two marks, or nothing if it has none.
func (w *writer) between(n *html.Node, opening, closing string) {
	before, length := w.opening, w.out.Len()
	w.opening += opening
	if w.children(n); w.out.Len() == length {
		w.opening = before
	} else {
		w.out.WriteString(closing)
	}
}

// marked is between for marks of Markdown, which hold one line.
func (w *writer) marked(n *html.Node, opening, closing string) {
	w.inline++
	w.between(n, w.mark(opening), w.mark(closing))
	w.inline--
}

func (w *writer) mark(text string) string {
	if w.markdown {
		return text
	}
	return ""
}

func (w *writer) element(n *html.Node) {
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		w.lineBreak(2)
		w.marked(n, strings.Repeat("#", int(n.Data[1]-'0'))+" ", "")
		w.lineBreak(2)
	case atom.P, atom.Table, atom.Dl, atom.Figure, atom.Hr:
		w.block(n, 2)
	case atom.Div, atom.Section, atom.Article, atom.Main, atom.Header, atom.Aside, atom.Form, atom.Br, atom.Li, atom.Dt, atom.Dd,
		atom.Caption, atom.Figcaption, atom.Details, atom.Summary, atom.Address, atom.Center:
		w.block(n, 1)
	case atom.Blockquote:
		outer := w.indent
		w.indent = w.mark("> ")
		w.block(n, 2)
		w.indent = outer
	case atom.Ul, atom.Ol:
		w.list(n)
	case atom.Tr:
		w.row(n)
	case atom.Pre:
		if code := strings.Trim(textOf(n), "\n"); code != "" {
			w.lineBreak(2)
			w.word(w.mark("```\n") + code + w.mark("\n```"))
			w.lineBreak(2)
		}
	case atom.Code:
		w.between(n, w.mark("`"), w.mark("`"))
	case atom.A:
		w.link(n)
	case atom.Img:
		w.text(" " + attribute(n, "alt") + " ")
	default:
		w.children(n)
	}
}

func (w *writer) block(n *html.Node, breaks int) {
	w.lineBreak(breaks)
	w.children(n)
	w.lineBreak(breaks)
}

func (w *writer) link(n *html.Node) {
	href := attribute(n, "href")
	target, err := w.base.Parse(href)
	if err != nil || cmp.Or(href, "#")[0] == '#' || !slices.Contains([]string{"http", "https", "mailto"}, target.Scheme) {
		w.children(n)
		return
	}
	w.marked(n, "[", "]("+target.String()+")")
}

func (w *writer) list(n *html.Node) {
	w.lineBreak(2)
	outer, number := w.indent, 0
	if w.lists++; w.lists > 1 && w.lists <= deepestList {
		w.indent += "  "
	}
	for item := range n.ChildNodes() {
		switch {
		case item.Type != html.ElementNode || unwanted(item):
		case item.DataAtom != atom.Li:
			w.element(item)
		case n.DataAtom == atom.Ol:
			number++
			w.item(item, fmt.Sprintf("%d. ", number))
		default:
			w.item(item, "- ")
		}
	}
	w.indent, w.lists = outer, w.lists-1
	w.lineBreak(2)
}

func (w *writer) item(n *html.Node, marker string) {
	w.lineBreak(1)
	w.between(n, marker, "")
}

// row writes a row on one line with its empty cells, so that the columns still line up. A table that holds tables is only layout.
func (w *writer) row(n *html.Node) {
	if find(n, atom.Table) != nil {
		w.block(n, 1)
		return
	}
	w.lineBreak(1)
	w.inline++
	w.word("|")
	for cell := range n.ChildNodes() {
		if cell.Type == html.ElementNode && !unwanted(cell) {
			w.space = true
			w.children(cell)
			w.text(" |")
		}
	}
	w.inline--
	w.lineBreak(1)
}
