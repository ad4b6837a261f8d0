package schema

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// rewrapped compares a schema that became one branch of anyOf or oneOf, or the
// reverse, by writing the plain side as a choice of one.
func (c *comparison) rewrapped(path string, before, after *exact.Node) bool {
	oldChoice, newChoice := choice(before), choice(after)
	start := len(c.found)
	switch {
	case oldChoice == nil && newChoice != nil && c.wrappable(&c.before, before, newChoice):
		c.schemas(path, wrap(before, after, newChoice.Name), after)
	case oldChoice != nil && newChoice == nil && c.wrappable(&c.after, after, oldChoice):
		c.schemas(path, before, wrap(after, before, oldChoice.Name))
	default:
		return false
	}
	if len(c.found) == start {
		c.add(path, Structure, 0, before, after)
	}
	return true
}

// choice returns the anyOf or oneOf of a schema that has no other constraint.
func choice(s *exact.Node) *exact.Node {
	keyword := cmp.Or(s.Get("anyOf"), s.Get("oneOf"))
	if len(keyword.Elements()) == 0 || slices.ContainsFunc(s.Children, func(k *exact.Node) bool { return k != keyword && constrains(k) }) {
		return nil
	}
	return keyword
}

// wrappable is false for a reference to a choice, which is better followed.
func (c *comparison) wrappable(d *Document, plain, keyword *exact.Node) bool {
	ref := plain.Get("$ref")
	isBranch := slices.ContainsFunc(keyword.Children, func(b *exact.Node) bool { return exact.Equal(b.Get("$ref"), ref) })
	return plain.Kind() == '{' && (ref == nil || isBranch || choice(d.Follow(plain)) == nil)
}

// wrap writes plain in the shape of model, with the same annotations left outside the branch.
func wrap(plain, model *exact.Node, keyword string) *exact.Node {
	var outer, inner []*exact.Node
	for _, k := range plain.Children {
		if !constrains(k) && (model.Get(k.Name) != nil || namesSchemas(k.Name) || k.Name == "$schema") {
			outer = append(outer, k)
		} else {
			inner = append(inner, k)
		}
	}
	return exact.Object(append(outer, exact.Array(exact.Object(inner...)).Named(keyword))...)
}

func (c *comparison) alternatives(path string, p exact.Pair) {
	before, after := p.Before.Elements(), p.After.Elements()
	switch {
	case len(before) == 0 || len(after) == 0:
		c.add(path, Alternatives, presence(p.Before != nil, p.After != nil), p.Before, p.After)
	case p.Name == "oneOf" && (!c.disjoint(&c.before, before) || !c.disjoint(&c.after, after)):
		// A value that fits two branches fails, so a wider branch may refuse more.
		c.unordered(func() { c.branches(path, before, after) })
	default:
		c.branches(path, before, after)
	}
}

// branches pairs each old branch with the new one most like it.
func (c *comparison) branches(path string, before, after []*exact.Node) {
	at := func(i int) string { return path + "/" + strconv.Itoa(i) }
	partner := make([]int, len(before))
	taken := make([]bool, len(after))
	for i := range partner {
		partner[i] = -1
	}
	for least := identical; least > unrelated; least-- {
		for i, old := range before {
			for j := 0; partner[i] < 0 && j < len(after) && c.steps > 0; j++ {
				if !taken[j] && c.likeness(old, after[j]) >= least {
					partner[i], taken[j] = j, true
				}
			}
		}
	}

	moved := false
	for i, j := range partner {
		if j < 0 {
			c.add(at(i), Alternatives, Narrower, before[i], nil)
			continue
		}
		moved = moved || i != j
		c.schemas(at(j), before[i], after[j])
	}
	for j, paired := range taken {
		if !paired {
			c.add(at(j), Alternatives, Wider, nil, after[j])
		}
	}
	if moved && len(before) == len(after) && !slices.Contains(taken, false) {
		c.add(path, Noise, 0, exact.Array(before...), exact.Array(after...))
	}
}

// Degrees of likeness between two branches.
const (
	unrelated = iota
	sameType
	compatible
	sameMeaning
	identical
)

func (c *comparison) likeness(before, after *exact.Node) int {
	c.steps--
	if exact.Equal(before, after) {
		return identical
	}
	if exclusive(c.before.Follow(before), c.after.Follow(after)) {
		return unrelated
	}
	switch c.direction(before, after) {
	case 0:
		return sameMeaning
	case Wider:
		return compatible
	}
	return sameType
}

// disjoint reports whether it is certain that no value fits two of the branches.
func (c *comparison) disjoint(d *Document, branches []*exact.Node) bool {
	for i, a := range branches {
		for _, b := range branches[:i] {
			if c.steps--; c.steps < 0 || !exclusive(d.Follow(a), d.Follow(b)) {
				return false
			}
		}
	}
	return true
}

// exclusive reports whether two schemas differ in type, in values, or in the
// values of a property that one of them requires.
func exclusive(a, b *exact.Node) bool {
	if differ(a, b) {
		return true
	}
	if a.Get("type").Text() != "object" || b.Get("type").Text() != "object" {
		return false
	}
	return slices.ContainsFunc(slices.Concat(texts(a.Get("required")), texts(b.Get("required"))), func(name string) bool {
		x, y := a.Get("properties").Get(name), b.Get("properties").Get(name)
		return x.Get("default") == nil && y.Get("default") == nil && differ(x, y)
	})
}

func differ(a, b *exact.Node) bool {
	apart := func(x, y []string) bool {
		other := set(y)
		return len(x) > 0 && len(y) > 0 && !slices.ContainsFunc(x, func(s string) bool { return other[s] })
	}
	types := func(s *exact.Node) []string {
		names := texts(s.Get("type"))
		if slices.Contains(names, "integer") {
			names = append(names, "number")
		}
		return names
	}
	return apart(types(a), types(b)) || apart(keys(allowedValues(a)), keys(allowedValues(b)))
}
