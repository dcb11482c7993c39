package configfile

import (
	"errors"
	"math"
	"net/url"
	"reflect"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/openclaw-go/openclaw/adapters/configfile/json5"
	"github.com/openclaw-go/openclaw/domain/config"
)

// largestNumber keeps any count of minutes, seconds or milliseconds within a time.Duration.
const largestNumber = 100_000_000

type chooser interface{ Choices() []string }

// decode fills a setting from a node, led by the setting's Go type. It reports false for a value to leave out.
func (l *loader) decode(n *node, v reflect.Value) bool {
	if v.Kind() == reflect.Pointer {
		target := reflect.New(v.Type().Elem())
		ok := l.decode(n, target.Elem())
		if ok {
			v.Set(target)
		}
		return ok
	}
	target := v.Addr().Interface()
	n = l.respell(n, target)
	switch target := target.(type) {
	case *config.Secret:
		*target = l.secret(n)
		return true
	case *config.Pattern:
		return l.want(n, json5.String) && l.pattern(n, target)
	case *config.ID:
		*target = config.ID(n.text)
		return n.kind == json5.Number || l.want(n, json5.String)
	}
	switch v.Kind() {
	case reflect.Struct:
		return l.want(n, json5.Object) && l.fields(n, v)
	case reflect.Map:
		return l.want(n, json5.Object) && l.entries(n, v)
	case reflect.Slice:
		return l.want(n, json5.Array) && l.elements(n, v)
	case reflect.String:
		return l.text(n, v)
	case reflect.Bool:
		v.SetBool(n.isTrue())
		return l.want(n, json5.Bool)
	default:
		return l.want(n, json5.Number) && l.number(n, v)
	}
}

func (l *loader) want(n *node, kind json5.Kind) bool {
	if n.kind != kind {
		l.errors.add(n, "must be %s, not %s", kind, describe(n))
	}
	return n.kind == kind
}

func describe(n *node) string {
	if n.kind == json5.Bool {
		return n.text
	}
	return n.kind.String()
}

// descend decodes a value one step down. The step is a field's key, or "*" for an entry or element.
func (l *loader) descend(step string, n *node, v reflect.Value) bool {
	l.shape = append(l.shape, step)
	ok := l.decode(n, v)
	l.shape = l.shape[:len(l.shape)-1]
	return ok
}

func (l *loader) fields(n *node, v reflect.Value) bool {
	known := l.ownFields(v.Type())
	var others []member
	for _, m := range n.members {
		if i := slices.IndexFunc(known, func(f field) bool { return f.key == m.key }); i >= 0 {
			l.descend(m.key, m.node, v.FieldByIndex(known[i].index))
		} else {
			others = append(others, m)
		}
	}
	for _, m := range others {
		if !l.restrict(v.Addr().Interface(), m) {
			l.untyped(m, known)
		}
	}
	for _, f := range known {
		if value := n.get(f.key); f.required && value == nil {
			l.errors.add(n, "needs the key %q", f.key)
		} else if f.required && value.is(json5.String) && strings.TrimSpace(value.text) == "" {
			l.errors.add(value, "must not be empty")
		}
	}
	return true
}

func (l *loader) entries(n *node, v reflect.Value) bool {
	v.Set(reflect.MakeMapWithSize(v.Type(), len(n.members)))
	for _, m := range n.members {
		entry, step := reflect.New(v.Type().Elem()).Elem(), "*"
		if entry.Type() == reflect.TypeFor[config.Channel]() {
			step = m.key // each platform has keys of its own
		}
		if l.descend(step, m.node, entry) {
			v.SetMapIndex(reflect.ValueOf(m.key).Convert(v.Type().Key()), entry)
		}
	}
	return true
}

func (l *loader) elements(n *node, v reflect.Value) bool {
	v.Set(reflect.MakeSlice(v.Type(), len(n.members), len(n.members)))
	kept := 0
	for _, m := range n.members {
		if l.descend("*", m.node, v.Index(kept)) {
			kept++
		}
	}
	v.SetLen(kept)
	return true
}

func (l *loader) text(n *node, v reflect.Value) bool {
	if closed, ok := v.Addr().Interface().(chooser); ok && (n.kind != json5.String || !slices.Contains(closed.Choices(), n.text)) {
		before := len(l.errors)
		l.errors.add(n, "must be one of %s", strings.Join(closed.Choices(), ", "))
		if before < maxIssues {
			l.errors[before].AllowedValues = closed.Choices()
		}
	} else if !l.want(n, json5.String) {
		return false
	}
	v.SetString(n.text)
	if n.text == "" {
		return true
	}
	switch target := v.Addr().Interface().(type) {
	case *config.Path:
		*target = config.Path(l.paths.resolve(n.text))
	case *config.Endpoint:
		*target = config.Endpoint(strings.TrimSpace(n.text))
		if u, err := url.Parse(string(*target)); (err != nil || u.Host == "") && !reference.MatchString(n.text) {
			l.errors.add(n, "must be a URL with a scheme and a host, such as http://127.0.0.1:8080")
		}
	}
	return true
}

func (l *loader) number(n *node, v reflect.Value) bool {
	switch number, _ := strconv.ParseFloat(n.text, 64); {
	case number < 0:
		l.errors.add(n, "must not be negative")
	case number > largestNumber || math.IsNaN(number):
		l.errors.add(n, "must be at most %d", largestNumber)
	case !v.CanFloat() && number != math.Trunc(number):
		l.errors.add(n, "must be a whole number")
	default:
		v.Set(reflect.ValueOf(number).Convert(v.Type()))
		return true
	}
	return false
}

func (l *loader) pattern(n *node, target *config.Pattern) bool {
	err := target.UnmarshalText([]byte(n.text))
	if failure, ok := errors.AsType[*syntax.Error](err); ok {
		javaScript := []syntax.ErrorCode{
			syntax.ErrInvalidPerlOp, syntax.ErrInvalidEscape, syntax.ErrInvalidNamedCapture, syntax.ErrInvalidRepeatSize,
		}
		if slices.Contains(javaScript, failure.Code) {
			l.warnings.add(n, "this pattern is left out: RE2 has no %s (look-around, back-references and \\u are JavaScript's)", failure.Expr)
		} else {
			l.errors.add(n, "is not a regular expression: %s", failure.Code)
		}
	}
	return err == nil
}
