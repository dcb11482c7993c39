package configfile

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/openclaw-go/openclaw/adapters/configfile/json5"
	"github.com/openclaw-go/openclaw/domain/config"
)

// Get returns the value at a path as JSON: as the files spell it, with includes and variables filled in and credentials hidden.
func Get(p Paths, environ []string, path string) (json.RawMessage, error) {
	steps, err := splitPath(path)
	if err != nil {
		return nil, err
	}
	l := newLoader(p)
	if err := l.read(environ); err != nil {
		return nil, err
	}
	l.substituteAll()
	if l.root.get(steps...) == nil {
		return nil, notSet(path)
	}
	l.redact(l.root, reflect.TypeFor[config.Config](), false, l.secretValues())
	return json.RawMessage(l.root.get(steps...).format(json5.Plain())), nil
}

func notSet(path string) error { return fmt.Errorf("%s is not set", path) }

// redact hides the credentials below a node. A reference to one says only where it is, and stays.
func (l *loader) redact(n *node, t reflect.Type, hidden bool, secrets []string) {
	switch {
	case n.isReference():
	case hidden && (n.kind == json5.String || n.kind == json5.Number):
		n.kind, n.text = json5.String, config.Redacted
	case n.kind == json5.String:
		for _, secret := range secrets {
			n.text = strings.ReplaceAll(n.text, secret, config.Redacted)
		}
		for _, credential := range urlCredentials(n.text) {
			for _, around := range []string{":%s@", "/%s@", "=%s"} {
				n.text = strings.ReplaceAll(n.text, fmt.Sprintf(around, credential), fmt.Sprintf(around, config.Redacted))
			}
		}
		if flag, _, assigns := strings.Cut(n.text, "="); assigns && isCredentialFlag(flag) {
			n.text = flag + "=" + config.Redacted
		}
	default:
		for i, m := range n.members {
			below := typeBelow(t, m.step, l.fieldsOf)
			secret := config.NamesCredential(m.key) || m.key == "headers" || m.key == "env" ||
				i > 0 && n.kind == json5.Array && isCredentialFlag(n.members[i-1].text) ||
				below == reflect.TypeFor[config.Secret]()
			l.redact(m.node, below, hidden || secret, secrets)
		}
	}
}

func isCredentialFlag(text string) bool {
	return strings.HasPrefix(text, "-") && config.NamesCredential(text)
}

// format writes a value as JSON, or as JSON5 in a style with bare keys.
func (n *node) format(style json5.Style) string {
	switch n.kind {
	case json5.String:
		return string(hujson.String(n.text))
	case json5.Array, json5.Object:
	default:
		if !json.Valid([]byte(n.text)) {
			return "null" // JSON has no NaN or infinity
		}
		return n.text
	}
	items := make([]string, len(n.members))
	for i, m := range n.members {
		if items[i] = m.format(style.Deeper()); n.kind == json5.Object {
			items[i] = style.Key(m.key) + ": " + items[i]
		}
	}
	opening, closing := "{", "}"
	if n.kind == json5.Array {
		opening, closing = "[", "]"
	}
	if len(items) == 0 || n.kind == json5.Array && style.Newline == "" {
		return opening + strings.Join(items, ", ") + closing
	}
	gap := style.Deeper().Break()
	return opening + gap + strings.Join(items, ","+gap) + style.Break() + closing
}
