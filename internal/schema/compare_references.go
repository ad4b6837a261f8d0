package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// inlineBoth is for a $ref that was added, removed or pointed elsewhere.
// It returns the two schemas with their targets in place of their references.
func (c *comparison) inlineBoth(before, after *exact.Node) (old, now *exact.Node, ok bool) {
	if exact.Equal(before.Get("$ref"), after.Get("$ref")) {
		return nil, nil, false
	}
	old, now = c.before.inline(before), c.after.inline(after)
	return old, now, old != nil && now != nil
}

// throughReference compares old and now, which are the referring schemas inlined.
func (c *comparison) throughReference(path *exact.Path, referring [2]*exact.Node, old, now *exact.Node) {
	if slices.Contains(c.inlining, referring) {
		return // it is being compared further up
	}
	const bytesPerStep = 256 // a target is read again for each reference to it
	c.steps -= (len(old.Raw) + len(now.Raw)) / bytesPerStep
	c.add(path.Member("$ref"), Structure, 0, referring[0].Get("$ref"), referring[1].Get("$ref"))
	c.inlining = append(c.inlining, referring)
	c.schemas(path, old, now)
	c.inlining = c.inlining[:len(c.inlining)-1]
}

// inline returns s with its $ref replaced by the target, or nil if that is not simple.
func (d *Document) inline(s *exact.Node) *exact.Node {
	if s.Get("$ref") == nil {
		return s
	}
	target := d.Target(s)
	siblings := s.With("$ref", nil)
	if target.Kind() != '{' || slices.ContainsFunc(siblings.Children, constrains) {
		return nil
	}
	if len(siblings.Children) == 0 {
		return target
	}
	var keywords []*exact.Node
	for _, p := range exact.Pairs(siblings, target) {
		keywords = append(keywords, cmp.Or(p.Before, p.After)) // a sibling overrides the target
	}
	return exact.Object(keywords...)
}

// followReferences accounts for what the comparison in place cannot see: a
// reference that stayed the same while its target changed.
func (c *comparison) followReferences(found []Difference) []Difference {
	if len(found) == 0 {
		return nil
	}
	old, now := c.references(c.before), c.references(c.after)
	if old.opaque || now.opaque {
		obscure(found)
	} else {
		c.markUnused(found)
	}
	recorded := directionOf(found)
	for _, ref := range old.refs {
		before, pointer := c.before.Resolve(ref)
		after, _ := c.after.Resolve(ref)
		if _, kept := now.unordered[ref]; !kept || exact.SameText(before.JSON(), after.JSON()) {
			continue
		}
		direction := Both
		if before != nil && after != nil {
			direction = c.direction(before, after)
		}
		if direction != 0 && (old.unordered[ref] || now.unordered[ref]) {
			direction = Both
			for i := range found {
				if d := &found[i]; d.Direction != 0 && isWithin(d.Path, pointer) {
					d.Direction = Both
					recorded = Both
				}
			}
		}
		if direction&^recorded != 0 {
			d := Difference{Path: pointer, Subject: Unknown, Direction: direction, Before: before, After: after}
			found = append(found, d)
			recorded |= direction
		}
	}
	return found
}

// obscure is for the differences of schemas in which a keyword acts at a distance: even a move may matter there.
func obscure(found []Difference) {
	for i := range found {
		d := &found[i]
		d.blur()
		if d.Subject == Structure {
			d.Subject = Unknown
			d.Direction = Both
		}
	}
}

// markUnused marks the differences within a definition that neither schema refers to.
func (c *comparison) markUnused(found []Difference) {
	wasUnused, isUnused := UnusedDefinitions(c.before.root), UnusedDefinitions(c.after.root)
	for i, d := range found {
		old, now := c.before.definitionAt(d.Path), c.after.definitionAt(d.Path)
		found[i].Unused = cmp.Or(old, now) != nil && (old == nil || wasUnused[old]) && (now == nil || isUnused[now])
	}
}

// directionOf returns what differences together do to the values that a schema accepts.
func directionOf(found []Difference) (all Direction) {
	for _, d := range found {
		if !d.Unused {
			all |= d.Direction
		}
	}
	return all
}

// isWithin reports whether a pointer is at or below another.
func isWithin(pointer, outer string) bool {
	rest, ok := strings.CutPrefix(pointer, outer)
	return ok && (rest == "" || rest[0] == '/')
}

// definitionAt returns the definition at the top of a document that a pointer leads to or into, or nil.
func (d *Document) definitionAt(pointer string) *exact.Node {
	steps := strings.SplitN(pointer, "/", 4)
	if len(steps) < 3 || steps[1] != "$defs" && steps[1] != "definitions" {
		return nil
	}
	return d.member(d.member(d.root, steps[1]), jsontext.Pointer("/"+steps[2]).LastToken())
}

// references are those that the root of a document leads to.
type references struct {
	refs      []string
	unordered map[string]bool // for each reference: is it reached through "not" or its like?
	opaque    bool            // the document has keywords that act at a distance
}

func (c *comparison) references(d *Document) references {
	r := references{unordered: make(map[string]bool)}
	var scan func(s *exact.Node, unordered bool)
	scan = func(s *exact.Node, unordered bool) {
		for _, keyword := range s.Members() {
			switch keyword.Name {
			case "$defs", "definitions":
				continue // reached through references, if at all
			case "unevaluatedProperties", "unevaluatedItems", "$dynamicRef", "$recursiveRef":
				r.opaque = true
			case "$id":
				r.opaque = r.opaque || s != d.root
			case "$ref":
				ref := keyword.Text()
				was, seen := r.unordered[ref]
				if !seen {
					r.refs = append(r.refs, ref)
				}
				if !seen || unordered && !was {
					r.unordered[ref] = unordered
					target, _ := d.Resolve(ref)
					r.opaque = r.opaque || target == nil
					scan(target, unordered)
				}
			}
			within := unordered || c.reverses(d, keyword)
			for _, sub := range subschemas(nil, keyword) {
				scan(sub, within)
			}
		}
	}
	scan(d.root, false)
	return r
}

// reverses reports whether widening a subschema of keyword can narrow the whole.
func (c *comparison) reverses(d *Document, keyword *exact.Node) bool {
	switch keyword.Name {
	case "not", "if", "contains":
		return true
	case "oneOf":
		return !c.disjoint(d, keyword.Elements())
	}
	return false
}
