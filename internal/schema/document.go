package schema

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A Document is a schema in which local references can be followed. It remembers what it
// has looked up, because any number of references may lead to one large definition.
// It is not safe for concurrent use.
type Document struct {
	root     *exact.Node
	members  map[*exact.Node]map[string]*exact.Node
	ends     map[*exact.Node]*exact.Node // of the chain of references that starts at a schema
	defaults map[*exact.Node]*exact.Node
	types    map[*exact.Node][]string
}

// NewDocument returns the document whose references start at root.
func NewDocument(root *exact.Node) *Document {
	return &Document{
		root:     root,
		members:  make(map[*exact.Node]map[string]*exact.Node),
		ends:     make(map[*exact.Node]*exact.Node),
		defaults: make(map[*exact.Node]*exact.Node),
		types:    make(map[*exact.Node][]string),
	}
}

// Resolve returns what a local $ref points at, and its pointer.
// Any other reference gives nil: nothing is ever fetched.
func (d *Document) Resolve(ref string) (*exact.Node, string) {
	fragment, local := strings.CutPrefix(ref, "#")
	pointer, err := url.PathUnescape(fragment)
	if !local || err != nil {
		return nil, ""
	}
	if pointer != "" && !strings.HasPrefix(pointer, "/") {
		return nil, pointer // an anchor
	}
	target := d.root
	for token := range jsontext.Pointer(pointer).Tokens() {
		target = d.step(target, token)
	}
	return target, pointer
}

// step returns what one token of a pointer leads to.
func (d *Document) step(from *exact.Node, token string) *exact.Node {
	if from.Kind() == '[' {
		return from.At(exact.Join("", token))
	}
	return d.member(from, token)
}

// member is [exact.Node.Get] in constant time.
func (d *Document) member(object *exact.Node, name string) *exact.Node {
	const few = 16 // are quicker to search than to index
	if len(object.Members()) <= few {
		return object.Get(name)
	}
	index := d.members[object]
	if index == nil {
		index = make(map[string]*exact.Node, len(object.Children))
		for _, m := range object.Children {
			index[m.Name] = m
		}
		d.members[object] = index
	}
	return index[name]
}

// Target returns what the $ref of s points at, or nil.
func (d *Document) Target(s *exact.Node) *exact.Node {
	target, _ := d.Resolve(d.member(s, "$ref").Text())
	return target
}

// Follow returns the schema at which the references from s end, which is s if it has none.
// If they lead in a circle, the schema that it returns has a [Document.Target].
func (d *Document) Follow(s *exact.Node) *exact.Node {
	if end, known := d.ends[s]; known {
		return end
	}
	target := d.Target(s)
	if target == nil {
		return s
	}
	d.ends[s] = s // for a circle that comes back here
	end := d.Follow(target)
	d.ends[s] = end
	return end
}

// DefaultOf returns the default of a schema, or nil. It looks through a reference,
// and into the branches that make a parameter nullable.
func (d *Document) DefaultOf(s *exact.Node) *exact.Node {
	if own := s.Get("default"); own != nil {
		return own
	}
	s = d.Follow(s)
	found, known := d.defaults[s]
	if known {
		return found
	}
	found = s.Get("default")
	for _, branch := range slices.Concat(s.Get("anyOf").Elements(), s.Get("oneOf").Elements()) {
		found = cmp.Or(found, branch.Get("default"), d.member(d.Follow(branch), "default"))
	}
	d.defaults[s] = found
	return found
}

// typesOf returns the types that s or its alternatives name. Callers share the slice.
func (d *Document) typesOf(s *exact.Node) []string {
	s = d.Follow(s)
	types, known := d.types[s]
	if known {
		return types
	}
	d.types[s] = nil // a schema that is its own alternative adds nothing to itself
	types = texts(s.Get("type"))
	if types == nil {
		types = d.impliedTypes(s)
	}
	// More than all the names of types together is nonsense, which every reference would repeat.
	const longest = 100
	if len(strings.Join(types, "|")) > longest {
		types = nil
	}
	d.types[s] = types
	return types
}

func (d *Document) impliedTypes(s *exact.Node) []string {
	var types []string
	for _, value := range allowedValues(s) {
		types = append(types, typeOf(value))
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		for _, branch := range s.Get(keyword).Elements() {
			types = append(types, d.typesOf(branch)...)
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}
