package exact

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// A Node is a parsed JSON value. Nodes are never modified, and a nil Node
// stands for a value that is absent, so lookups can be chained.
// Equal numbers in a long array may be one Node.
type Node struct {
	Name     string  // the member's name, in an object
	Raw      []byte  // the value as it was written
	Children []*Node // members or elements, in order
}

// Object returns an object of the given members. Nil members are left out.
func Object(members ...*Node) *Node { return container('{', '}', members) }

// Array returns an array of the given elements. Nil elements are left out.
func Array(elements ...*Node) *Node { return container('[', ']', elements) }

func container(open, end byte, children []*Node) *Node {
	present := slices.DeleteFunc(slices.Clone(children), func(c *Node) bool { return c == nil })
	size := len("{}")
	for _, c := range present {
		size += len(c.Raw) + len(",")
		if open == '{' {
			size += len(c.Name) + len(`"":`)
		}
	}
	n := &Node{Raw: append(make([]byte, 0, size), open), Children: present}
	for i, c := range n.Children {
		if i > 0 {
			n.Raw = append(n.Raw, ',')
		}
		if open == '{' {
			n.Raw = append(AppendQuote(n.Raw, c.Name), ':')
		}
		n.Raw = append(n.Raw, c.Raw...)
	}
	n.Raw = append(n.Raw, end)
	return n
}

// String returns a string node.
func String(s string) *Node { return &Node{Raw: AppendQuote(nil, s)} }

// Named returns n as a member called name.
func (n *Node) Named(name string) *Node {
	if n == nil {
		return nil
	}
	return &Node{Name: name, Raw: n.Raw, Children: n.Children}
}

// Kind returns the kind of the value, or 0 if it is absent.
func (n *Node) Kind() jsontext.Kind { return jsontext.Value(n.JSON()).Kind() }

// IsEmpty reports whether n is {} or []. PHP, Lua and R have one value for both.
func (n *Node) IsEmpty() bool { return (n.Kind() == '{' || n.Kind() == '[') && len(n.Children) == 0 }

// JSON returns the text of the value, or nil if it is absent.
func (n *Node) JSON() []byte {
	if n == nil {
		return nil
	}
	return n.Raw
}

// Text returns the value of a string, and "" for anything else.
func (n *Node) Text() string { return Text(n.JSON()) }

// Members returns the members of an object, and nil for anything else.
func (n *Node) Members() []*Node {
	if n.Kind() != '{' {
		return nil
	}
	return n.Children
}

// Elements returns the elements of an array, and nil for anything else.
func (n *Node) Elements() []*Node {
	if n.Kind() != '[' {
		return nil
	}
	return n.Children
}

// Get returns the named member.
func (n *Node) Get(name string) *Node {
	for _, m := range n.Members() {
		if m.Name == name {
			return m
		}
	}
	return nil
}

// With returns an object like n in which the named member is value, or is left out if value is nil.
func (n *Node) With(name string, value *Node) *Node {
	members := slices.Clone(n.Members())
	if i := slices.Index(members, n.Get(name)); i >= 0 {
		members[i] = value.Named(name)
		return Object(members...)
	}
	return Object(append(members, value.Named(name))...)
}

// At returns the value at a JSON pointer.
func (n *Node) At(pointer string) *Node {
	for token := range jsontext.Pointer(pointer).Tokens() {
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(n.Elements()) {
			n = n.Children[i]
		} else {
			n = n.Get(token)
		}
	}
	return n
}

// Replace returns n with value in place of old, which is a node within n.
func (n *Node) Replace(old, value *Node) *Node {
	if n == old {
		return value.Named(n.Name)
	}
	for i, c := range n.Children {
		if replaced := c.Replace(old, value); replaced != c {
			children := slices.Clone(n.Children)
			children[i] = replaced
			return container(n.Raw[0], n.Raw[len(n.Raw)-1], children).Named(n.Name)
		}
	}
	return n
}

// A Pair holds the members of one name in two objects. Either may be nil.
type Pair struct {
	Name          string
	Before, After *Node
}

// Pairs matches the members of two objects by name: those of after in its
// order, then those that only before has.
func Pairs(before, after *Node) []Pair {
	unmatched := make(map[string]*Node, len(before.Members()))
	for _, m := range before.Members() {
		unmatched[m.Name] = m
	}
	pairs := make([]Pair, 0, len(after.Members()))
	for _, m := range after.Members() {
		pairs = append(pairs, Pair{m.Name, unmatched[m.Name], m})
		delete(unmatched, m.Name)
	}
	for _, m := range before.Members() {
		if unmatched[m.Name] != nil {
			pairs = append(pairs, Pair{m.Name, m, nil})
		}
	}
	return pairs
}
