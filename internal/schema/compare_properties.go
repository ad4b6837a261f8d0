package schema

import (
	"cmp"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/words"
)

// wellFormed reports whether properties and required have the shapes that they should.
func wellFormed(s *exact.Node) bool {
	properties := s.Get("properties")
	required := s.Get("required")
	names := texts(required)
	isNone := func(n *exact.Node) bool { return n == nil || n.Kind() == 'n' || n.IsEmpty() }
	return (isNone(properties) || properties.Kind() == '{') && (isNone(required) || required.Kind() == '[') &&
		len(set(names)) == len(names) && !slices.Contains(names, "")
}

// properties compares properties and required together, so that one new
// mandatory parameter, or one renamed, is one difference.
func (c *comparison) properties(path *exact.Path, before, after *exact.Node) {
	if !wellFormed(before) || !wellFormed(after) {
		return
	}
	wasRequired, isRequired := set(texts(before.Get("required"))), set(texts(after.Get("required")))
	at := func(property *exact.Node) *exact.Path { return path.Member("properties").Member(property.Name) }

	var removed, added []*exact.Node
	for _, p := range exact.Pairs(before.Get("properties"), after.Get("properties")) {
		switch {
		case p.After == nil:
			removed = append(removed, p.Before)
		case p.Before == nil:
			added = append(added, p.After)
		default:
			c.schemas(at(p.After), p.Before, p.After)
		}
	}

	accounted := make(map[string]bool) // names whose place in required needs no difference of its own
	former := c.renames(removed, added, wasRequired, isRequired)
	for _, now := range added {
		if old := former[now]; old != nil {
			removed = slices.DeleteFunc(removed, func(n *exact.Node) bool { return n == old })
			accounted[old.Name] = !isRequired[old.Name]
			accounted[now.Name] = !wasRequired[now.Name]
			c.add(at(now), Renamed, Both, exact.String(old.Name), exact.String(now.Name))
			c.schemas(at(now), old, now)
			continue
		}
		direction := c.addition(path, before, now, wasRequired[now.Name])
		accounted[now.Name] = isRequired[now.Name]
		if isRequired[now.Name] && !wasRequired[now.Name] {
			c.add(at(now), Required, direction|Narrower, nil, now)
		} else {
			c.add(at(now), Property, direction, nil, now)
		}
	}
	for _, old := range removed {
		accounted[old.Name] = !isRequired[old.Name]
		c.add(at(old), Property, Both, old, nil)
	}

	for i, name := range after.Get("required").Elements() {
		if !wasRequired[name.Text()] && !accounted[name.Text()] {
			c.add(path.Member("required").Element(i), Required, Narrower, nil, name)
		}
	}
	for i, name := range before.Get("required").Elements() {
		if !isRequired[name.Text()] && !accounted[name.Text()] {
			c.add(path.Member("required").Element(i), Required, Wider, name, nil)
		}
	}
}

// renames maps each added property to the removed one that it is under another name, likeliest pairs first.
func (c *comparison) renames(
	removed, added []*exact.Node, wasRequired, isRequired map[string]bool,
) map[*exact.Node]*exact.Node {
	type candidate struct {
		old, now *exact.Node
		score    float64
	}
	const mostPairs = 2500 // past that they are shown as removed and added
	if pairs := len(removed) * len(added); pairs == 0 || pairs > mostPairs {
		return nil
	}
	names := make(map[*exact.Node]words.Bag)
	descriptions := make(map[*exact.Node]words.Bag)
	for _, property := range slices.Concat(removed, added) {
		names[property] = words.NewBag(property.Name)
		descriptions[property] = words.NewBag(property.Get("description").Text())
	}
	var candidates []candidate
	for _, now := range added {
		for i := 0; i < len(removed) && c.steps > 0; i++ {
			old := removed[i]
			c.steps--
			if wasRequired[old.Name] != isRequired[now.Name] || !exact.Equal(old.Get("type"), now.Get("type")) {
				continue
			}
			description := descriptions[old].Similarity(descriptions[now])
			name := names[old].Similarity(names[now])
			if max(description, name) > 0.5 {
				candidates = append(candidates, candidate{old, now, description + name})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	former := make(map[*exact.Node]*exact.Node)
	taken := make(map[*exact.Node]bool)
	for _, pair := range candidates {
		if former[pair.now] == nil && !taken[pair.old] {
			former[pair.now] = pair.old
			taken[pair.old] = true
		}
	}
	return former
}

// addition is the direction of a new property, given what its object did with that name before.
func (c *comparison) addition(path *exact.Path, object, property *exact.Node, wasRequired bool) Direction {
	extras := c.before.member(object, "additionalProperties")
	switch {
	case c.before.member(object, "patternProperties") != nil:
		return Both
	case extras != nil:
		return Wider | c.direction(extras, property)
	case path != nil && c.before.member(object, "properties") == nil, // free-form: callers chose the names
		wasRequired,
		c.overlaid(path, object) && c.mentions(property.Name):
		return Wider | c.direction(nil, property)
	}
	return Wider
}

// overlaid reports whether other subschemas may describe the same object.
func (c *comparison) overlaid(path *exact.Path, object *exact.Node) bool {
	has := func(keyword string) bool { return c.before.member(object, keyword) != nil }
	return !has("type") && path != nil || path.Below("allOf") ||
		slices.ContainsFunc([]string{"allOf", "anyOf", "oneOf", "if", "$ref"}, has)
}

// mentions reports whether the old schema speaks of a property of that name anywhere.
func (c *comparison) mentions(name string) bool {
	if c.mentioned == nil {
		c.mentioned = make(map[string]bool)
		for _, s := range Walk(c.before.root) {
			for _, property := range s.Get("properties").Members() {
				c.mentioned[property.Name] = true
			}
			for _, required := range texts(s.Get("required")) {
				c.mentioned[required] = true
			}
		}
	}
	return c.mentioned[name]
}
