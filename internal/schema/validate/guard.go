package validate

import (
	"errors"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/mcpctl/mcpctl/internal/schema"
)

const (
	// maxFaults is how many failures are kept to explain a verdict. The library
	// would keep one for each element of an array, at a hundred times its size.
	maxFaults = 100
	// maxDepth keeps a long chain of references at every level of a value from overflowing the stack.
	maxDepth = 10_000
)

// errOmitted stands for the failures past [maxFaults]. The library only passes it on.
var errOmitted = &jsonschema.ValidationError{ErrorKind: &kind.FalseSchema{}}

// A role is what the verdict on a subschema means to the schema that holds it.
type role int

const (
	decisive    role = iota // if it fails, so does its parent
	alternative             // its parent may pass without it, but never fails because it passed
	condition               // its parent may fail because it passed
)

// A guard stands between a schema and one of its subschemas, whose verdict it passes on.
type guard struct {
	validator *Validator
	schema    *jsonschema.Schema
	role      role
}

// Validate implements [jsonschema.SchemaExt].
func (g *guard) Validate(ctx *jsonschema.ValidatorContext, value any) {
	r := &g.validator.run
	earlier := r.faults
	failure := g.withDefaults(ctx, value)
	if failure == nil {
		r.faults = earlier // whatever failed within it has been dropped
		return
	}
	r.faults++
	if earlier >= maxFaults {
		failure = errOmitted
	}
	ctx.AddErr(failure)

	if g.role != decisive || g.validator.dynamic {
		return
	}
	r.failures = append(r.failures, failure)
	if r.faults > maxFaults {
		// The parent has failed, and nothing more would be said of it. Its own guard recovers.
		r.stopping = true
		panic(errOmitted)
	}
}

// evaluate returns nil if the value fits the guarded schema.
func (g *guard) evaluate(ctx *jsonschema.ValidatorContext, value any) (failure *jsonschema.ValidationError) {
	r := &g.validator.run
	if r.depth == maxDepth {
		panic(exhausted{})
	}
	outer := r.failures
	r.failures = nil
	r.depth++
	defer func() {
		if r.stopping {
			_ = recover()
			r.stopping = false
			failure = &jsonschema.ValidationError{ErrorKind: &kind.Group{}, Causes: append(r.failures, errOmitted)}
		}
		r.failures = outer
		r.depth--
	}()
	failure, _ = errors.AsType[*jsonschema.ValidationError](ctx.Validate(g.schema, value, nil))
	return failure
}

// A guarding puts guards into a compiled schema.
type guarding struct {
	validator *Validator
	use       Use
	doc       *schema.Document
	blank     *jsonschema.Schema // has the private fields that the library needs in every schema
	done      map[*jsonschema.Schema]bool
}

// guard returns the schema that takes the place of s, which may be nil.
func (g *guarding) guard(s *jsonschema.Schema, r role) *jsonschema.Schema {
	if s == nil {
		return nil
	}
	g.within(s)
	standIn := *g.blank
	standIn.Bool = nil
	standIn.Location = s.Location
	standIn.Extensions = []jsonschema.SchemaExt{&guard{validator: g.validator, schema: s, role: r}}
	return &standIn
}

// within guards the subschemas of s, once.
func (g *guarding) within(s *jsonschema.Schema) {
	if s == nil || g.done[s] {
		return
	}
	g.done[s] = true
	if g.use == Input {
		g.relax(s)
	}

	for _, sub := range []**jsonschema.Schema{
		&s.Ref, &s.Then, &s.Else, &s.PropertyNames, &s.UnevaluatedProperties, &s.Items2020, &s.UnevaluatedItems,
	} {
		*sub = g.guard(*sub, decisive)
	}
	for _, sub := range []**jsonschema.Schema{&s.Not, &s.If, &s.Contains} {
		*sub = g.guard(*sub, condition)
	}
	g.list(s.AllOf, decisive)
	g.list(s.PrefixItems, decisive)
	g.list(s.AnyOf, alternative)
	g.list(s.OneOf, condition)
	guardMap(g, s.Properties)
	guardMap(g, s.PatternProperties)
	guardMap(g, s.DependentSchemas)
	s.Items = g.mixed(s.Items)
	s.AdditionalItems = g.mixed(s.AdditionalItems)
	s.AdditionalProperties = g.mixed(s.AdditionalProperties)
	for name, dependency := range s.Dependencies {
		s.Dependencies[name] = g.mixed(dependency)
	}

	// The library reads the anchors of these targets, so nothing may stand in for them.
	g.within(s.RecursiveRef)
	if s.DynamicRef != nil {
		g.validator.dynamic = true
		g.within(s.DynamicRef.Ref)
	}
}

func (g *guarding) list(schemas []*jsonschema.Schema, r role) {
	for i, s := range schemas {
		schemas[i] = g.guard(s, r)
	}
}

func guardMap[K comparable](g *guarding, schemas map[K]*jsonschema.Schema) {
	for key, s := range schemas {
		schemas[key] = g.guard(s, decisive)
	}
}

// mixed guards the value of a keyword that may be a schema, several, or something else.
func (g *guarding) mixed(value any) any {
	switch value := value.(type) {
	case *jsonschema.Schema:
		return g.guard(value, decisive)
	case []*jsonschema.Schema:
		g.list(value, decisive)
	}
	return value
}
