package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// column is one contender, or one size.
type column struct {
	name    string
	figures []figure
}

// figure is a cell. Its name, with the unit, is its row's.
type figure struct {
	name  string
	value float64
}

func ms(name string, d time.Duration) figure { return figure{name + ", ms", d.Seconds() * 1000} }

// table is Markdown in which each figure has its ratio to the first of its row.
func table(columns []column) string {
	var text strings.Builder
	var rows []string
	text.WriteString("| |")
	for _, c := range columns {
		fmt.Fprintf(&text, " %s |", c.name)
		for _, f := range c.figures {
			if !slices.Contains(rows, f.name) {
				rows = append(rows, f.name)
			}
		}
	}
	fmt.Fprintf(&text, "\n| --- |%s\n", strings.Repeat(" ---: |", len(columns)))
	for _, row := range rows {
		fmt.Fprintf(&text, "| %s |", row)
		var base float64
		for i, c := range columns {
			if at := slices.IndexFunc(c.figures, func(f figure) bool { return f.name == row }); at >= 0 {
				v := c.figures[at].value
				fmt.Fprintf(&text, " %s", rounded(v))
				if i == 0 {
					base = v
				} else if base >= smallest {
					fmt.Fprintf(&text, " (%s×)", rounded(v/base))
				}
			}
			text.WriteString(" |")
		}
		text.WriteString("\n")
	}
	return text.String()
}

// list is Markdown with a line for each column, and no ratios. All columns have the same figures.
func list(columns []column) string {
	var text strings.Builder
	text.WriteString("| |")
	for _, f := range columns[0].figures {
		fmt.Fprintf(&text, " %s |", f.name)
	}
	fmt.Fprintf(&text, "\n| --- |%s\n", strings.Repeat(" ---: |", len(columns[0].figures)))
	for _, c := range columns {
		fmt.Fprintf(&text, "| %s |", c.name)
		for _, f := range c.figures {
			fmt.Fprintf(&text, " %s |", rounded(f.value))
		}
		text.WriteString("\n")
	}
	return text.String()
}

// smallest is the least figure that is told from nothing.
const smallest = 0.0005

// rounded keeps two digits, and all those before the point.
func rounded(v float64) string {
	if math.Abs(v) < smallest {
		return "0"
	}
	return strconv.FormatFloat(v, 'f', max(0, 1-int(math.Floor(math.Log10(math.Abs(v))))), 64)
}

func percentile(times []time.Duration, p int) time.Duration {
	slices.Sort(times)
	return times[(len(times)-1)*p/100]
}

// median measures so many times.
func median(times int, measure func() time.Duration) time.Duration {
	var took []time.Duration
	for range times {
		took = append(took, measure())
	}
	return percentile(took, 50)
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}
