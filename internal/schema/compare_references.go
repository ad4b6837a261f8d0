package schema

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// inlined compares through a $ref that was added, removed or pointed elsewhere.
func (c *comparison) inlined(path string, before, after *exact.Node) bool {
	if exact.Equal(before.Get("$ref"), after.Get("$ref")) {
		return false
	}
	pair := [2]*exact.Node{before, after}
	if slices.Contains(c.inlining, pair) {
		return true
	}
	oldTarget, newTarget := c.before.inline(before), c.after.inline(after)
	if oldTarget == nil || newTarget == nil {
		return false
	}
	c.add(path+"/$ref", Structure, 0, before.Get("$ref"), after.Get("$ref"))
	c.inlining = append(c.inlining, pair)
	c.schemas(path, oldTarget, newTarget)
	c.inlining = c.inlining[:len(c.inlining)-1]
	return true
}

// inline returns s with its $ref replaced by the target, or nil if that is not simple.
func (d *Document) inline(s *exact.Node) *exact.Node {
	if s.Get("$ref") == nil {
		return s
	}
	target, _ := d.Resolve(s.Get("$ref").Text())
	siblings := s.With("$ref", nil).Children
	if target.Kind() != '{' || slices.ContainsFunc(siblings, constrains) {
		return nil
	}
	for _, sibling := range siblings {
		target = target.With(sibling.Name, sibling)
	}
	return target
}

// followReferences accounts for what the comparison in place cannot see: a
// reference that stayed the same while its target changed.
func (c *comparison) followReferences() {
	if len(c.found) == 0 {
		return
	}
	old, now := c.usage(&c.before), c.usage(&c.after)
	if old.opaque || now.opaque {
		for i := range c.found {
			if d := &c.found[i]; d.Subject == Structure {
				d.Subject, d.Direction = Unknown, Both
			} else {
				d.blur()
			}
		}
	}
	var recorded Direction
	for i := range c.found {
		d := &c.found[i]
		if name := definitionOf(d.Path); name != "" && !old.opaque && !now.opaque && !old.definitions[name] && !now.definitions[name] {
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
			for i := range c.found {
				if d := &c.found[i]; d.Direction != 0 && strings.HasPrefix(d.Path+"/", pointer+"/") {
					d.Direction, recorded = Both, Both
				}
			}
		}
		if direction&^recorded != 0 {
			c.add(pointer, Unknown, direction, before, after)
			recorded |= direction
		}
	}
}

// definitionOf returns /$defs/name for a pointer at or below it, and else "".
func definitionOf(pointer string) string {
	if steps := strings.SplitN(pointer, "/", 4); len(steps) >= 3 && (steps[1] == "$defs" || steps[1] == "definitions") {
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
			for _, sub := range subschemas("", keyword) {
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
