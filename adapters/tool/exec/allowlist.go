package exec

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/openclaw-go/openclaw/domain/config"
)

// listed reports whether a command is plain words, and an entry names its program and the first of its arguments.
// An entry with a slash is matched with the program's path. One without matches only a program found through PATH.
func listed(command string, allowlist []string, dir string, env []string) bool {
	syntax := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" _-./:=,+@%", r)
	}
	words := strings.Fields(command)
	// "=" there sets a variable, and ".." after a link leads elsewhere than it seems to.
	if strings.ContainsFunc(command, syntax) || strings.Contains(words[0], "=") || strings.Contains(words[0], "..") {
		return false
	}
	path := locate(words[0], dir, env)
	return path != "" && slices.ContainsFunc(allowlist, func(entry string) bool {
		wanted := strings.Fields(entry)
		if len(wanted) == 0 || len(wanted) > len(words) || !slices.Equal(wanted[1:], words[1:len(wanted)]) {
			return false
		}
		pattern, name := wanted[0], words[0]
		if rest, inHome := strings.CutPrefix(pattern, "~/"); inHome {
			pattern = filepath.Join(config.Getenv(env, "HOME"), rest)
		}
		if strings.Contains(wanted[0], "/") {
			name = path
		}
		matched, _ := filepath.Match(pattern, name) // a malformed glob matches nothing
		return matched
	})
}
