package schema

import (
	"sync"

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
	Labels                      // an enum whose values have moved beside their labels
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
	// Unused is true within a definition that nothing refers to, where no value is affected.
	Unused bool
}

// Compare returns the differences between two schemas.
//
// If none is [Narrower], after accepts every value that before does once both are repaired, under two
// assumptions about callers: they send no property that an object's schema leaves
// unmentioned, and no integer beyond ±(2^53−1).
//
// Differences that would take far more space than the schemas are given as one, at the root.
func Compare(before, after *exact.Node) []Difference {
	return withRepaired(compareAsWritten(before, after), before, after)
}

func compareAsWritten(before, after *exact.Node) []Difference {
	c := &comparison{
		before:      NewDocument(before),
		after:       NewDocument(after),
		steps:       comparisonSteps + len(before.JSON()) + len(after.JSON()),
		dialectFree: sync.OnceValue(func() bool { return dialectFree(before, after) }),
	}
	c.schemas(nil, before, after)
	if !c.affordable() {
		return []Difference{{Subject: Unknown, Direction: Both, Before: before, After: after}}
	}
	found := make([]Difference, len(c.found))
	for i, d := range c.found {
		found[i] = d.Difference
		found[i].Path = d.path.String()
	}
	return c.followReferences(found)
}

// affordable reports whether the differences can be listed in a space that is in line with
// the size of the schemas. Many under one long name cannot, nor a large one at every reference to it.
func (c *comparison) affordable() bool {
	const repeats = 16 // of each part of the schemas
	size := 0
	for _, d := range c.found {
		size += d.path.Len() + len(d.Before.JSON()) + len(d.After.JSON())
	}
	return size <= exact.PointerBudget(len(c.found))+repeats*(len(c.before.root.JSON())+len(c.after.root.JSON()))
}

// comparisonSteps bounds the work on references that multiply. What is left
// when it runs out is reported whole, as not understood.
const comparisonSteps = 2000

type comparison struct {
	before, after *Document
	found         []located
	inlining      [][2]*exact.Node // references being followed, to end recursion
	steps         int
	mentioned     map[string]bool // every property name in before
	dialectFree   func() bool
}

// A located difference has yet to have its path written out.
type located struct {
	Difference
	path *exact.Path
}

func (c *comparison) add(path *exact.Path, subject Subject, direction Direction, before, after *exact.Node) {
	d := Difference{Subject: subject, Direction: direction, Before: before, After: after}
	c.found = append(c.found, located{d, path})
}

// direction compares two subschemas for the verdict alone.
func (c *comparison) direction(before, after *exact.Node) (all Direction) {
	start := len(c.found)
	var root *exact.Path
	c.schemas(root.Member(""), before, after) // anywhere but at the root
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

// blur forgets which way a difference goes.
func (d *Difference) blur() {
	if d.Direction != 0 {
		d.Direction = Both
	}
}

func (c *comparison) schemas(path *exact.Path, before, after *exact.Node) {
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
	default:
		c.objects(path, before, after)
	}
}

// objects compares two schemas by their keywords, once they have been brought into the same shape.
func (c *comparison) objects(path *exact.Path, before, after *exact.Node) {
	if old, now, ok := c.sameChoice(before, after); ok {
		start := len(c.found)
		c.schemas(path, old, now)
		if len(c.found) == start {
			c.add(path, Structure, 0, before, after)
		}
		return
	}
	if old, now, ok := c.inlineBoth(before, after); ok {
		c.throughReference(path, [2]*exact.Node{before, after}, old, now)
		return
	}
	c.properties(path, before, after)
	for _, pair := range exact.Pairs(before, after) {
		if !exact.Equal(pair.Before, pair.After) {
			c.keyword(path.Member(pair.Name), pair, before, after)
		}
	}
}

// isSchema takes an absent schema for one that accepts everything.
func isSchema(n *exact.Node) bool {
	return n == nil || n.Kind() == '{' || n.Kind() == 't' || n.Kind() == 'f'
}
