package directive

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/queue"
)

// QueueChange is a /queue directive. With nothing set, it asks for the current settings.
type QueueChange struct {
	queue.Override
	// Reset removes the session's own settings.
	Reset bool
	// Invalid lists the rejected parts, in the order mode, debounce, cap, drop.
	Invalid []string
}

var queueParts = []string{"mode", "debounce", "cap", "drop"}

func readQueue(a *arguments) (*QueueChange, bool) {
	change, read := &QueueChange{}, false
	for !change.Reset {
		word, after, _ := a.peek()
		if !change.take(strings.ToLower(word)) {
			break
		}
		a.rest, read = after, true
	}
	if !read {
		word, isDirective := a.unknown()
		if !isDirective {
			return nil, false
		}
		if word != "" {
			change.reject("mode")
		}
	}
	return change, true
}

// take applies a word, and reports whether it was an argument.
func (c *QueueChange) take(word string) bool {
	if mode := queueMode(word); mode != "" {
		c.Mode = mode
		return true
	}
	if isReset(word) {
		c.Reset = true
		return true
	}
	at := strings.IndexAny(word, ":=")
	if at < 0 {
		return false
	}
	option, value, valid := word[:at], word[at+1:], false
	switch option {
	case "debounce":
		c.DebounceMs = milliseconds(value)
		valid = c.DebounceMs != nil
	case "cap":
		c.Cap = 0
		if n, err := strconv.ParseInt(value, 10, 32); err == nil && n > 0 {
			c.Cap, valid = int(n), true
		}
	case "drop":
		c.Drop = dropRule(value)
		valid = c.Drop != ""
	default:
		return false
	}
	if !valid {
		c.reject(option)
	}
	return true
}

func (c *QueueChange) reject(part string) {
	c.Invalid = append(c.Invalid, part)
	slices.SortFunc(c.Invalid, func(a, b string) int { return slices.Index(queueParts, a) - slices.Index(queueParts, b) })
	c.Invalid = slices.Compact(c.Invalid)
}

func queueMode(word string) config.QueueMode {
	switch word {
	case "steer", "steering":
		return config.Steer
	case "followup", "followups", "follow-ups":
		return config.Followup
	case "collect", "coalesce":
		return config.Collect
	case "interrupt", "interrupts", "abort":
		return config.Interrupt
	}
	return ""
}

func dropRule(word string) config.DropRule {
	switch word {
	case "old", "oldest":
		return config.DropOld
	case "new", "newest":
		return config.DropNew
	case "summarize", "summary":
		return config.DropSummarize
	}
	return ""
}

// milliseconds reads a duration such as "250", "0.5s", "1m30s" or "1d". It is nil for anything else.
func milliseconds(written string) *int {
	duration, ok := config.ParseDuration(written, "ms")
	ms := duration.Round(time.Millisecond).Milliseconds()
	if !ok || strings.Trim(written, "0123456789.mshd") != "" || ms > math.MaxInt32 {
		return nil
	}
	return new(int(ms))
}
