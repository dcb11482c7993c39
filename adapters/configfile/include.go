package configfile

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/openclaw-go/openclaw/adapters/configfile/json5"
)

const (
	includeKey      = "$include"
	maxIncludeDepth = 10
	maxIncludes     = 1000
)

// readTree reads the config file and those that it includes.
func (l *loader) readTree() error {
	f, err := l.parseFile(l.paths.Config)
	if errors.Is(err, fs.ErrNotExist) {
		l.root = &node{kind: json5.Object}
		return nil
	}
	if invalid, ok := errors.AsType[Invalid](err); ok {
		return invalid
	}
	if err != nil {
		return Invalid{{File: l.paths.Config, Message: "cannot be read: " + err.Error()}}
	}
	top := f.tree()
	top.link()
	l.root = l.expand(top, []string{f.path})
	if len(l.errors) == 0 && l.root.kind != json5.Object {
		l.errors.add(l.root, "the config must be an object, not %s", l.root.kind)
	}
	if len(l.errors) > 0 {
		return Invalid(l.errors)
	}
	if l.includes > 0 {
		l.root.parent = nil
		l.root.link()
	}
	return nil
}

// expand replaces each $include below a node. The chain is the files that led here.
func (l *loader) expand(n *node, chain []string) *node {
	if n.kind == json5.Object {
		n.members = unite(n.members, func(_, later *node) *node {
			l.warnings.addAt(later.keyPlace(), later.path(), "is set twice in this object; only this later value counts")
			return later
		})
	}
	directive := n.take(includeKey)
	for i, m := range n.members {
		n.members[i].node = l.expand(m.node, chain)
	}
	if directive == nil {
		return n
	}
	names := []member{{node: directive}}
	if directive.kind == json5.Array {
		names = directive.members
	}
	var merged *node
	for _, name := range names {
		merged = merge(merged, l.include(name.node, n, chain))
	}
	if merged == nil {
		return n
	}
	if len(n.members) > 0 {
		if merged.kind != json5.Object {
			l.errors.add(directive, "gives %s, so no key can stand beside it", merged.kind)
		}
		merged = merge(merged, n)
	}
	merged.slot = n.slot
	return merged
}

func (l *loader) include(name, into *node, chain []string) *node {
	path := absolute(name.text, l.paths.Home, filepath.Dir(name.file.path))
	switch {
	case name.kind != json5.String:
		l.errors.add(name, "must be a path or a list of paths")
	case slices.Contains(chain, path):
		l.errors.add(name, "%s includes itself", path)
	case len(chain) > maxIncludeDepth:
		l.errors.add(name, "includes are nested more than %d deep", maxIncludeDepth)
	case l.values > json5.MaxValues: // reported at the file that passed the limit
	case l.includes >= maxIncludes || l.includedBytes > json5.MaxSize:
		l.errors.add(name, "more than %d files or %d MiB are included", maxIncludes, json5.MaxSize>>20)
	case !l.mayInclude(path):
		l.errors.add(name, "%s is outside the config's folder; add its folder to OPENCLAW_INCLUDE_ROOTS", path)
	default:
		l.includes++
		f, err := l.parseFile(path)
		if err == nil {
			l.includedBytes += len(f.text)
			top := f.tree()
			top.parent, top.step = into.parent, into.step
			top.link()
			return l.expand(top, append(slices.Clip(chain), path))
		}
		if invalid, ok := errors.AsType[Invalid](err); ok {
			l.errors = append(l.errors, invalid...)
		} else {
			l.errors.add(name, "cannot read %s: %v", path, err)
		}
	}
	return nil
}

// mayInclude reports whether a file, with links followed, is under the config's folder or one that the user added.
func (l *loader) mayInclude(path string) bool {
	roots := []string{filepath.Dir(l.paths.Config), filepath.Dir(realPath(l.paths.Config))}
	roots = append(roots, filepath.SplitList(l.getenv("OPENCLAW_INCLUDE_ROOTS"))...)
	return slices.ContainsFunc(roots, func(root string) bool { return within(l.paths.resolve(root), path) })
}

func within(folder, path string) bool {
	relative, err := filepath.Rel(realPath(folder), realPath(path))
	return err == nil && filepath.IsLocal(relative)
}

// merge joins objects deeply and lists end to end. Otherwise the later value wins.
func merge(earlier, later *node) *node {
	switch {
	case later == nil:
		return earlier
	case earlier.is(json5.Array) && later.is(json5.Array):
		later.members = append(earlier.members, later.members...)
	case earlier.is(json5.Object) && later.is(json5.Object):
		later.members = unite(append(earlier.members, later.members...), merge)
	}
	return later
}

// unite leaves one member of each key, where the key first stood.
func unite(members []member, choose func(earlier, later *node) *node) []member {
	first := make(map[string]int, len(members))
	united := members[:0]
	for _, m := range members {
		if i, seen := first[m.key]; seen {
			united[i].node = choose(united[i].node, m.node)
			continue
		}
		first[m.key] = len(united)
		united = append(united, m)
	}
	return united
}
