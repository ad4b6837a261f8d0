package schema

import (
	"cmp"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// sameChoice is for a schema that became one branch of anyOf or oneOf, or the
// reverse. It returns the two with the plain side written as a choice of one.
func (c *comparison) sameChoice(before, after *exact.Node) (old, now *exact.Node, ok bool) {
	oldChoice, newChoice := choice(before), choice(after)
	switch {
	case oldChoice == nil && newChoice != nil && c.before.wrappable(before, newChoice):
		return wrap(before, after, newChoice.Name), after, true
	case oldChoice != nil && newChoice == nil && c.after.wrappable(after, oldChoice):
		return before, wrap(after, before, oldChoice.Name), true
	}
	return nil, nil, false
}

// choice returns the anyOf or oneOf of a schema that has no other constraint.
func choice(s *exact.Node) *exact.Node {
	keyword := cmp.Or(s.Get("anyOf"), s.Get("oneOf"))
	isOtherConstraint := func(k *exact.Node) bool { return k != keyword && constrains(k) }
	if len(keyword.Elements()) == 0 || slices.ContainsFunc(s.Children, isOtherConstraint) {
		return nil
	}
	return keyword
}

// wrappable is false for a reference to a choice, which is better followed.
func (d *Document) wrappable(plain, keyword *exact.Node) bool {
	ref := plain.Get("$ref")
	isBranch := slices.ContainsFunc(keyword.Children, func(branch *exact.Node) bool {
		return exact.Equal(branch.Get("$ref"), ref)
	})
	return plain.Kind() == '{' && (ref == nil || isBranch || choice(d.Follow(plain)) == nil)
}

// wrap writes plain in the shape of model, with the same annotations left outside the branch.
func wrap(plain, model *exact.Node, keyword string) *exact.Node {
	inModel := make(map[string]bool)
	for _, k := range model.Members() {
		inModel[k.Name] = true
	}
	var outer, inner []*exact.Node
	for _, k := range plain.Children {
		if !constrains(k) && (inModel[k.Name] || namesSchemas(k.Name) || k.Name == "$schema") {
			outer = append(outer, k)
		} else {
			inner = append(inner, k)
		}
	}
	return exact.Object(append(outer, exact.Array(exact.Object(inner...)).Named(keyword))...)
}

func (c *comparison) alternatives(path *exact.Path, p exact.Pair) {
	before, after := p.Before.Elements(), p.After.Elements()
	switch {
	case len(before) == 0 || len(after) == 0:
		c.add(path, Alternatives, presence(p.Before != nil, p.After != nil), p.Before, p.After)
	case p.Name == "oneOf":
		disjoint := c.disjoint(c.before, before) && c.disjoint(c.after, after)
		if disjoint {
			c.branches(path, before, after)
			return
		}
		// A value that fits two branches fails, so a wider branch may refuse more.
		c.unordered(func() { c.branches(path, before, after) })
	default:
		c.branches(path, before, after)
	}
}

// branches pairs each old branch with the new one most like it.
func (c *comparison) branches(path *exact.Path, before, after []*exact.Node) {
	partner := make([]int, len(before))
	taken := make([]bool, len(after))
	for i := range partner {
		partner[i] = -1
	}
	for least := identical; least > unrelated; least-- {
		for i, old := range before {
			for j := 0; partner[i] < 0 && j < len(after) && c.steps > 0; j++ {
				if taken[j] {
					continue
				}
				c.steps--
				if c.likeness(old, after[j]) >= least {
					partner[i] = j
					taken[j] = true
				}
			}
		}
	}

	moved := false
	for i, j := range partner {
		if j < 0 {
			c.add(path.Element(i), Alternatives, Narrower, before[i], nil)
			continue
		}
		moved = moved || i != j
		c.schemas(path.Element(j), before[i], after[j])
	}
	for j, paired := range taken {
		if !paired {
			c.add(path.Element(j), Alternatives, Wider, nil, after[j])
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
			c.steps--
			if c.steps < 0 || !exclusive(d.Follow(a), d.Follow(b)) {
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
	required := set(slices.Concat(texts(a.Get("required")), texts(b.Get("required"))))
	return slices.ContainsFunc(exact.Pairs(a.Get("properties"), b.Get("properties")), func(p exact.Pair) bool {
		hasDefault := p.Before.Get("default") != nil || p.After.Get("default") != nil
		return required[p.Name] && !hasDefault && differ(p.Before, p.After)
	})
}

// differ reports whether two schemas have no type, or no value, in common.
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
