package configfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/openclaw-go/openclaw/adapters/configfile/json5"
	"github.com/openclaw-go/openclaw/domain/config"
)

// EditOptions says how changes are made.
type EditOptions struct {
	Merge   bool // add to an object, or to a list of entries with ids, rather than replace it
	Replace bool // allow dropping agents, providers or models
	DryRun  bool
}

// Edited is the outcome of an edit.
type Edited struct {
	Files    []string // that were changed, or in a dry run would be
	Warnings []Issue  // that the edit brought in
}

// Edit makes changes in the files that hold the keys, and leaves all else in them as it is. It writes
// nothing if the changes bring in an error; one that was there before does not stand in the way.
func Edit(p Paths, environ []string, changes []Change, options EditOptions) (Edited, error) {
	if !options.DryRun {
		lock, err := lockFolder(filepath.Dir(p.Config))
		if err != nil {
			return Edited{}, err
		}
		defer lock.Close()
	}
	e := editor{EditOptions: options, paths: p, environ: environ, drafts: map[string][]byte{}}
	if _, err := os.Stat(p.Config); errors.Is(err, os.ErrNotExist) {
		e.drafts[p.Config] = []byte("{}\n")
	}
	if err := e.read(); err != nil {
		return Edited{}, err
	}
	for _, change := range changes {
		if err := e.apply(change); err != nil {
			return Edited{}, err
		}
	}
	warnings, err := e.validate()
	if err != nil {
		return Edited{}, err
	}
	edited := Edited{Files: slices.Sorted(maps.Keys(e.drafts)), Warnings: warnings}
	if options.DryRun {
		return edited, nil
	}
	for _, name := range edited.Files {
		if err := rewrite(name, e.drafts[name]); err != nil {
			return Edited{}, fmt.Errorf("cannot write %s: %w", name, err)
		}
	}
	return edited, nil
}

// An editor changes drafts of the files, and reads the whole config again after each step.
type editor struct {
	EditOptions
	paths   Paths
	environ []string
	drafts  map[string][]byte
	root    *node
}

func (e *editor) loader() *loader {
	l := newLoader(e.paths)
	l.drafts = e.drafts
	return l
}

func (e *editor) read() error {
	l := e.loader()
	err := l.read(e.environ)
	e.root = l.root
	return err
}

func (e *editor) save(f *file) error {
	e.drafts[f.path] = f.syntax.Pack()
	return e.read()
}

func (e *editor) apply(change Change) error {
	steps, err := splitPath(change.path)
	switch {
	case err != nil:
		return err
	case change.value == nil:
		return e.unset(change.path, steps)
	case strings.Contains(change.value.format(json5.Style{}), config.Redacted):
		return fmt.Errorf("the value holds %s, which would take the place of a real credential", config.Redacted)
	case e.Merge:
		return e.merge(steps, change.value)
	}
	if lost := lostEntries(steps, e.root.get(steps...), change.value); len(lost) > 0 && !e.Replace {
		return fmt.Errorf("this would drop %s from %s: use --merge to keep them, or --replace", strings.Join(lost, ", "), change.path)
	}
	return e.set(steps, change.value)
}

func (e *editor) unset(written string, steps []string) error {
	n := e.root.get(steps...)
	if n == nil {
		return notSet(written)
	}
	// Removing a key may uncover the same key in another file.
	for inList := n.parent.is(json5.Array); n != nil; n = e.root.get(steps...) {
		json5.Remove(n.slot.holder, n.slot.index)
		if err := e.save(n.slot.file); err != nil || inList {
			return err
		}
	}
	return nil
}

func (e *editor) merge(steps []string, value *node) error {
	existing := e.root.get(steps...)
	byID := value.is(json5.Array) && !slices.ContainsFunc(value.members, func(m member) bool { return m.get("id") == nil })
	if !existing.is(value.kind) || !value.is(json5.Object) && !byID {
		return e.set(steps, value)
	}
	for key, child := range value.all() {
		if byID {
			ids := append(entryNames(e.root.get(steps...)), child.get("id").text)
			key = strconv.Itoa(slices.Index(ids, child.get("id").text))
		}
		if err := e.merge(append(slices.Clip(steps), key), child); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) set(steps []string, value *node) error {
	n, missing := e.root.nearest(steps...)
	if len(missing) > 0 && n.is(json5.String) && typeAt(steps[:len(steps)-len(missing)]) == reflect.TypeFor[config.ModelChoice]() {
		if err := e.replace(n, n.under("primary")); err != nil {
			return err
		}
		return e.set(steps, value)
	}
	var err error
	switch {
	case len(missing) > 0:
		err = e.add(n, steps, missing, value)
	case !n.same(value):
		err = e.replace(n, value)
	}
	if got := e.root.get(steps...); err == nil && !got.same(value) && !strings.Contains(value.format(json5.Style{}), includeKey) {
		return fmt.Errorf("%s is merged from several files, so it cannot be set as a whole: set its parts, or unset it first", got.path())
	}
	return err
}

func (e *editor) replace(n, value *node) error {
	style := json5.Plain()
	if n.syntax != &n.file.syntax {
		style = json5.StyleIn(n.file.text, &n.file.syntax, holderOf(&n.file.syntax, n.syntax))
	}
	n.syntax.Value = hujson.Literal(value.format(style))
	return e.save(n.file)
}

// holderOf finds the object or list that a value is written in.
func holderOf(root, value *hujson.Value) (holder *hujson.Value) {
	for v := range root.All() {
		if v.StartOffset < value.StartOffset && value.EndOffset < v.EndOffset {
			holder = v
		}
	}
	return holder
}

// add writes the missing last steps of a path into the deepest value that exists.
func (e *editor) add(holder *node, steps, missing []string, value *node) error {
	for i := len(steps) - 1; i > len(steps)-len(missing); i-- {
		value = value.under(steps[i])
		if t := typeAt(steps[:i]); steps[i] == "0" && (t == nil || t.Kind() == reflect.Slice) {
			value.kind = json5.Array
		}
	}
	switch {
	case holder.is(json5.Array) && missing[0] != strconv.Itoa(len(holder.members)):
		return fmt.Errorf("%s is a list of %d, so a new entry is [%[2]d]", holder.path(), len(holder.members))
	case !holder.is(json5.Array) && !holder.is(json5.Object):
		return fmt.Errorf("%s is %s, so it has no key %q: set it as a whole", holder.path(), describe(holder), missing[0])
	}
	style := json5.StyleIn(holder.file.text, &holder.file.syntax, holder.syntax)
	json5.Append(holder.syntax, missing[0], value.format(style), style)
	return e.save(holder.file)
}

func (n *node) same(other *node) bool {
	return n.is(other.kind) && n.format(json5.Style{}) == other.format(json5.Style{})
}

// lostEntries lists what a new value leaves out of a collection that users build up entry by entry.
func lostEntries(steps []string, existing, value *node) []string {
	collection := slices.ContainsFunc([]string{
		"agents/list", "agents/entries", "agents/defaults/models", "models/providers", "models/providers/*/models", "plugins/entries", "auth/profiles",
	}, func(pattern string) bool {
		matched, _ := path.Match(pattern, strings.Join(steps, "/"))
		return matched
	})
	kept := entryNames(value)
	return slices.DeleteFunc(entryNames(existing), func(name string) bool { return !collection || slices.Contains(kept, name) })
}

func entryNames(collection *node) (names []string) {
	for key, entry := range collection.all() {
		names = append(names, cmp.Or(key, entry.get("id").str()))
	}
	return names
}

// validate loads the drafts and the files, and returns what only the drafts bring.
func (e *editor) validate() (warnings []Issue, err error) {
	before, after := newLoader(e.paths), e.loader()
	for _, l := range []*loader{before, after} {
		_, _ = l.load(e.environ) // both parse, and the loaders keep their issues
	}
	fresh := func(now, was []Issue) []Issue {
		return slices.DeleteFunc(now, func(i Issue) bool {
			return slices.ContainsFunc(was, func(old Issue) bool { return old.Path == i.Path && old.Message == i.Message })
		})
	}
	if broken := fresh(after.errors, before.errors); len(broken) > 0 {
		return nil, fmt.Errorf("nothing was written, since the config would be invalid:\n%w", Invalid(broken))
	}
	return fresh(append(after.warnings, after.inactive...), append(before.warnings, before.inactive...)), nil
}
