package configfile

import (
	"iter"
	"slices"
	"strconv"

	"github.com/tailscale/hujson"

	"github.com/openclaw-go/openclaw/adapters/configfile/json5"
)

// A node is a value of the config, with includes merged in. The methods that only read take a nil node as "not set".
type node struct {
	kind    json5.Kind
	text    string   // of a scalar
	members []member // of an object, or without keys of a list
	origin
}

type member struct {
	key string
	*node
}

// An origin is where the user wrote a value. It stays the same when a spelling rule moves the value.
type origin struct {
	file   *file
	syntax *hujson.Value
	slot   slot
	parent *node
	step   string // the key or index in the parent
}

// A slot is the member or element that holds a value. For an included value it is in the including file.
type slot struct {
	file   *file
	holder *hujson.Value
	index  int
}

type place struct {
	file   *file
	offset int
}

func (n *node) place() place {
	if n == nil || n.syntax == nil {
		return place{}
	}
	return place{n.file, n.syntax.StartOffset}
}

func (n *node) keyPlace() place {
	if n.slot.holder != nil {
		if object, ok := n.slot.holder.Value.(*hujson.Object); ok {
			return place{n.slot.file, object.Members[n.slot.index].Name.StartOffset}
		}
	}
	return n.place()
}

// path is the node's key as `config get` takes it.
func (n *node) path() string {
	switch {
	case n == nil || n.parent == nil:
		return ""
	case n.parent.kind == json5.Array:
		return n.parent.path() + "[" + n.step + "]"
	default:
		return joinPath(n.parent.path(), n.step)
	}
}

// link tells each value below a node its parent.
func (n *node) link() {
	for i, m := range n.members {
		m.parent, m.step = n, m.key
		if n.kind == json5.Array {
			m.step = strconv.Itoa(i)
		}
		m.link()
	}
}

func (n *node) is(kind json5.Kind) bool { return n != nil && n.kind == kind }

func (n *node) isFalse() bool { return n.is(json5.Bool) && n.text == "false" }

func (n *node) isTrue() bool { return n.is(json5.Bool) && n.text == "true" }

func (n *node) str() string {
	if n == nil {
		return ""
	}
	return n.text
}

func (n *node) all() iter.Seq2[string, *node] {
	return func(yield func(string, *node) bool) {
		for i := 0; n != nil && i < len(n.members); i++ {
			if !yield(n.members[i].key, n.members[i].node) {
				return
			}
		}
	}
}

// get follows keys and list indexes.
func (n *node) get(path ...string) *node {
	for _, step := range path {
		i := n.index(step)
		if i < 0 {
			return nil
		}
		n = n.members[i].node
	}
	return n
}

func (n *node) index(step string) int {
	if n.is(json5.Object) {
		return slices.IndexFunc(n.members, func(m member) bool { return m.key == step })
	}
	if n.is(json5.Array) {
		if i, err := strconv.Atoi(step); err == nil && i < len(n.members) {
			return i
		}
	}
	return -1
}

// nearest follows a path as far as it exists, and returns the steps that are left.
func (n *node) nearest(path ...string) (*node, []string) {
	for len(path) > 0 && n.get(path[0]) != nil {
		n, path = n.get(path[0]), path[1:]
	}
	return n, path
}

// take removes the value at a path, and returns it.
func (n *node) take(path ...string) *node {
	holder, key := n.get(path[:len(path)-1]...), path[len(path)-1]
	value := holder.get(key)
	if value != nil {
		i := holder.index(key)
		holder.members = slices.Delete(slices.Clone(holder.members), i, i+1)
	}
	return value
}

// fill sets a path to a value, unless the path is set or the value is not.
func (n *node) fill(value *node, path ...string) {
	holder, missing := n.nearest(path...)
	if value == nil || len(missing) == 0 || !holder.is(json5.Object) {
		return
	}
	for _, key := range slices.Backward(missing[1:]) {
		value = value.under(key)
	}
	holder.members = append(holder.members, member{missing[0], value})
}

// under returns an object whose only member is the node.
func (n *node) under(key string) *node {
	return &node{kind: json5.Object, members: []member{{key, n}}, origin: n.origin}
}

// dropEmpty removes an object whose members have all been moved.
func (n *node) dropEmpty(key string) {
	if object := n.get(key); object.is(json5.Object) && len(object.members) == 0 {
		n.take(key)
	}
}

// being returns a boolean that stands where the node was written.
func (n *node) being(value bool) *node {
	return &node{kind: json5.Bool, text: strconv.FormatBool(value), origin: n.origin}
}

// saying returns a string that stands where the node was written.
func (n *node) saying(text string) *node {
	return &node{kind: json5.String, text: text, origin: n.origin}
}
