package configfile

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/openclaw-go/openclaw/domain/config"
)

// shortestCredential keeps placeholders such as "none" or "ollama" from being scrubbed out of every text.
const shortestCredential = 8

// urlCredentials returns the password and the keys in a text that is a URL, as written there.
func urlCredentials(text string) (found []string) {
	_, rest, isURL := strings.Cut(text, "://")
	if !isURL || strings.ContainsAny(text, " \n") {
		return nil
	}
	rest, query, _ := strings.Cut(rest, "?")
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		user, password, _ := strings.Cut(authority[:at], ":")
		found = append(found, cmp.Or(password, user))
	}
	for parameter := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(parameter, "="); config.NamesCredential(name) {
			found = append(found, value)
		}
	}
	return slices.DeleteFunc(found, func(value string) bool { return value == "" })
}

// noteCredential remembers a value if its name says that it is a credential, or else those in its URL.
func (l *loader) noteCredential(name, value string) {
	if len(value) >= shortestCredential && config.NamesCredential(name) {
		l.noteSecret(value)
	}
	for _, written := range urlCredentials(value) {
		l.noteSecret(written)
		if plain, err := url.PathUnescape(written); err == nil {
			l.noteSecret(plain)
		}
	}
}

func (l *loader) noteSecret(value string) {
	value = strings.TrimPrefix(strings.TrimSpace(value), "Bearer ")
	if len(value) >= shortestCredential && !reference.MatchString(value) && shorthand(value) == "" {
		l.secrets[value] = true
	}
}

// secretValues lists the longest first, so that scrubbing one leaves no part of another.
func (l *loader) secretValues() []string {
	return slices.SortedFunc(maps.Keys(l.secrets), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b))
	})
}
