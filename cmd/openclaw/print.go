package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/openclaw-go/openclaw/adapters/control"
)

// harmless spells out the characters by which a text could move a terminal's cursor or reorder what it shows.
func harmless(text string) string {
	return escaped(text, func(r rune) bool { return r == '\n' || r == '\t' })
}

// harmlessLine is harmless for a text that must stay on its line.
func harmlessLine(text string) string { return escaped(text, func(rune) bool { return false }) }

func escaped(text string, keep func(rune) bool) string {
	harmful := func(r rune) bool {
		return !keep(r) && (unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
	}
	if text = strings.ToValidUTF8(text, "\uFFFD"); !strings.ContainsFunc(text, harmful) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		switch {
		case !harmful(r):
			safe.WriteRune(r)
		case r == '\n':
			safe.WriteString(`\n`)
		default:
			fmt.Fprintf(&safe, `\u%04x`, r)
		}
	}
	return safe.String()
}

func printJSON(w io.Writer, v any) error { return encodeJSON(w, v, "  ") }

func printJSONLine(w io.Writer, v any) error { return encodeJSON(w, v, "") }

// encodeJSON relies on harmless writing its escapes as JSON does.
func encodeJSON(w io.Writer, v any, indent string) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	_, err := io.WriteString(w, harmless(text.String()))
	return err
}

// printTable aligns rows under a heading.
func printTable(w io.Writer, heading []string, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{heading}, rows...) {
		for i := range row {
			row[i] = harmlessLine(row[i])
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

// age says roughly how long a time is.
func age(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", int(d.Seconds()))
	case d < time.Hour:
		return fmt.Sprintf("%dm", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", int(d.Hours()))
	default:
		return fmt.Sprintf("%dd", int(d.Hours()/24))
	}
}

// stream runs an Op and prints its items as they come, with its progress on a terminal if it takes long.
func stream[Request, Item any](cmd *cobra.Command, a *app, op control.Op[Request, Item], request Request, show func(io.Writer, Item) error) error {
	defer progress.start()()
	w := bufio.NewWriter(progress.beside(cmd.OutOrStdout()))
	err := op.Call(cmd.Context(), a.client(), request, control.Out[Item]{
		Item: func(item Item) error { return show(w, item) }, Progress: progress.set, Pause: w.Flush,
	})
	return errors.Join(err, w.Flush())
}

// one is stream for an Op that yields one item, which the caller prints.
func one[Request, Item any](cmd *cobra.Command, a *app, op control.Op[Request, Item], request Request) (only Item, err error) {
	err = stream(cmd, a, op, request, func(_ io.Writer, item Item) error { only = item; return nil })
	return only, err
}
