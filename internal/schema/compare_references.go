package schema

import (
	"cmp"
	"slices"
	"strings"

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
	old, now := c.usage(c.before), c.usage(c.after)
	opaque := old.opaque || now.opaque
	if opaque {
		for i := range found {
			if d := &found[i]; d.Subject == Structure {
				d.Subject = Unknown
				d.Direction = Both
			} else {
				d.blur()
			}
		}
	}
	var recorded Direction
	for i := range found {
		d := &found[i]
		if name := definitionOf(d.Path); name != "" && !opaque && !old.definitions[name] && !now.definitions[name] {
			d.Unused = true
		} else {
			recorded |= d.Direction
		}
	}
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

// isWithin reports whether a pointer is at or below another.
func isWithin(pointer, outer string) bool {
	rest, ok := strings.CutPrefix(pointer, outer)
	return ok && (rest == "" || rest[0] == '/')
}

// definitionOf returns /$defs/name for a pointer at or below it, and else "".
func definitionOf(pointer string) string {
	steps := strings.SplitN(pointer, "/", 4)
	if len(steps) >= 3 && (steps[1] == "$defs" || steps[1] == "definitions") {
		return strings.Join(steps[:3], "/")
	}
	return ""
}

// A usage tells how a document uses references.
type usage struct {
	refs        []string
	unordered   map[string]bool // for each reference: is it reached through "not" or its like?
	definitions map[string]bool // that are referred to
	opaque      bool            // the document has keywords that act at a distance
}

func (c *comparison) usage(d *Document) usage {
	u := usage{unordered: make(map[string]bool), definitions: make(map[string]bool)}
	var scan func(s *exact.Node, unordered bool)
	scan = func(s *exact.Node, unordered bool) {
		for _, keyword := range s.Members() {
			switch keyword.Name {
			case "$defs", "definitions":
				continue // reached through references, if at all
			case "unevaluatedProperties", "unevaluatedItems", "$dynamicRef", "$recursiveRef":
				u.opaque = true
			case "$id":
				u.opaque = u.opaque || s != d.root
			case "$ref":
				ref := keyword.Text()
				was, seen := u.unordered[ref]
				if !seen {
					u.refs = append(u.refs, ref)
				}
				if !seen || unordered && !was {
					u.unordered[ref] = unordered
					target, pointer := d.Resolve(ref)
					u.definitions[definitionOf(pointer)] = true
					u.opaque = u.opaque || target == nil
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
	return u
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
