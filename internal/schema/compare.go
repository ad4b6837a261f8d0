package schema

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A Direction says what a difference does to the set of values that a schema accepts.
type Direction uint8

// A difference that is not understood is taken to go both ways.
const (
	Wider    Direction = 1 << iota // a value may now pass that did not
	Narrower                       // a value that passed may now fail
	Both     = Wider | Narrower
)

// A Subject is the aspect of a schema that differs.
type Subject int

// The subjects.
const (
	Unknown      Subject = iota // a constraint that is not understood
	Annotation                  // description, examples, a vendor's keyword
	Noise                       // says the same in other words
	Structure                   // moved into or out of $defs or anyOf
	Property                    // added or removed
	Renamed                     // a property, with Before and After its names
	Required                    // Before or After is the property's name
	Type                        // type, or a schema that is false
	Values                      // enum, const
	Bound                       // minimum, maxLength and their like
	Pattern                     // pattern, format
	Default                     // default
	Extras                      // additionalProperties
	Alternatives                // a branch of anyOf or oneOf
	HTTPHeader                  // x-mcp-header
)

// A Difference is one place at which two schemas differ.
type Difference struct {
	Path          string // in the new schema, or in the old one for what was removed
	Subject       Subject
	Direction     Direction
	Before, After *exact.Node
}

// Compare returns the differences between two schemas.
//
// If none is [Narrower], after accepts every value that before does, under two
// assumptions about callers: they send no property that an object's schema leaves
// unmentioned, and no integer beyond ±(2^53−1).
func Compare(before, after *exact.Node) []Difference {
	c := &comparison{
		before: document{root: before},
		after:  document{root: after},
		steps:  comparisonSteps + len(before.JSON()) + len(after.JSON()),
	}
	c.schemas("", before, after)
	c.followReferences()
	return c.found
}

// comparisonSteps bounds the work on references that multiply. What is left
// when it runs out is reported whole, as not understood.
const comparisonSteps = 2000

type comparison struct {
	before, after document
	found         []Difference
	inlining      [][2]*exact.Node // references being followed, to end recursion
	steps         int
	mentioned     map[string]bool // every property name in before
}

func (c *comparison) add(path string, subject Subject, direction Direction, before, after *exact.Node) {
	c.found = append(c.found, Difference{path, subject, direction, before, after})
}

// direction compares two subschemas for the verdict alone.
func (c *comparison) direction(before, after *exact.Node) (all Direction) {
	start := len(c.found)
	c.schemas("/", before, after)
	for _, d := range c.found[start:] {
		all |= d.Direction
	}
	c.found = c.found[:start]
	return all
}

// unordered runs compare in a context, such as "not", where a subschema that
// accepts more does not make the whole accept more.
func (c *comparison) unordered(compare func()) {
	start := len(c.found)
	compare()
	for i := start; i < len(c.found); i++ {
		c.found[i].blur()
	}
}

func (d *Difference) blur() {
	if d.Direction != 0 {
		d.Direction = Both
	}
}

func (c *comparison) schemas(path string, before, after *exact.Node) {
	c.steps--
	switch {
	case exact.SameText(before.JSON(), after.JSON()):
	case c.steps < 0 || !isSchema(before) || !isSchema(after):
		c.add(path, Unknown, Both, before, after)
	case before.Kind() == 'f':
		c.add(path, Type, Wider, before, after)
	case after.Kind() == 'f':
		c.add(path, Type, Narrower, before, after)
	case len(before.Members())+len(after.Members()) == 0:
		c.add(path, Noise, 0, before, after) // true, {} and nothing are one
	case c.rewrapped(path, before, after), c.inlined(path, before, after):
	default:
		c.properties(path, before, after)
		for _, pair := range exact.Pairs(before, after) {
			if !exact.Equal(pair.Before, pair.After) {
				c.keyword(exact.Join(path, pair.Name), pair, before, after)
			}
		}
	}
}

// isSchema takes an absent schema for one that accepts everything.
func isSchema(n *exact.Node) bool {
	return n == nil || n.Kind() == '{' || n.Kind() == 't' || n.Kind() == 'f'
}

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
func (d *document) inline(s *exact.Node) *exact.Node {
	if s.Get("$ref") == nil {
		return s
	}
	target, _ := d.resolve(s.Get("$ref").Text())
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
	for _, d := range c.found {
		recorded |= d.Direction
	}
	for _, ref := range old.refs {
		before, pointer := c.before.resolve(ref)
		after, _ := c.after.resolve(ref)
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

// A usage tells how a document uses references.
type usage struct {
	refs      []string
	unordered map[string]bool // for each reference: is it reached through "not" or its like?
	opaque    bool            // the document has keywords that act at a distance
}

func (c *comparison) usage(d *document) usage {
	u := usage{unordered: make(map[string]bool)}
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
					target, _ := d.resolve(ref)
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
func (c *comparison) reverses(d *document, keyword *exact.Node) bool {
	switch keyword.Name {
	case "not", "if", "contains":
		return true
	case "oneOf":
		return !c.disjoint(d, keyword.Elements())
	}
	return false
}
