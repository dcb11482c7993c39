package configfile

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/openclaw-go/openclaw/adapters/configfile/json5"
	"github.com/openclaw-go/openclaw/domain/config"
)

// A Change sets or removes the value at one path.
type Change struct {
	path  string
	value *node // nil removes
}

// Set is a change to a value as typed on a command line. Unless it must be strictly JSON5,
// it is text if it does not parse, or if the setting takes text.
func Set(path, written string, strict bool) (Change, error) {
	f, err := parse("the value", []byte(written), new(json5.Tally))
	asText := Change{path, &node{kind: json5.String, text: written}}
	steps, _ := splitPath(path) // Edit reports a bad path
	t := typeAt(steps)
	isText := t != nil && t.Kind() == reflect.String && !t.Implements(reflect.TypeFor[chooser]())
	switch {
	case err != nil && (strict || !isText && strings.IndexAny(written, "{[") == 0):
		return Change{}, err
	case f == nil:
		return asText, nil
	}
	value := f.tree()
	if !strict && isText && !value.is(json5.String) && (t != reflect.TypeFor[config.Secret]() || !value.is(json5.Object)) {
		return asText, nil
	}
	return Change{path, value}, nil
}

// SetReference is a change to a reference to a secret.
func SetReference(path, source, provider, id string) Change {
	reference := &node{kind: json5.Object}
	reference.fill(reference.saying(source), "source")
	reference.fill(reference.saying(provider), "provider")
	reference.fill(reference.saying(id), "id")
	return Change{path, reference}
}

// SetBatch reads a list of {path, value}, {path, ref} or {path, provider}.
func SetBatch(written string) ([]Change, error) {
	f, err := parse("the batch", []byte(written), new(json5.Tally))
	if err != nil {
		return nil, err
	}
	batch := f.tree()
	if !batch.is(json5.Array) || len(batch.members) == 0 {
		return nil, errors.New(`the batch must be a list such as [{"path": "gateway.port", "value": 18790}]`)
	}
	changes := make([]Change, len(batch.members))
	for i, entry := range batch.members {
		changes[i] = Change{entry.get("path").str(), cmp.Or(entry.get("value"), entry.get("ref"), entry.get("provider"))}
		if changes[i].path == "" || changes[i].value == nil {
			return nil, fmt.Errorf("entry %d of the batch needs a path, and a value or a ref", i+1)
		}
	}
	return changes, nil
}

// Unset is a change that removes a value.
func Unset(path string) Change { return Change{path: path} }
