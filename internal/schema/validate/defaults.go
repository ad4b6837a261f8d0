package validate

import (
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// relax lets the required parameters of s that have a default be left out, unless the run is strict.
func (g *guarding) relax(s *jsonschema.Schema) {
	if len(s.Required) == 0 {
		return
	}
	source, _ := g.doc.Resolve(strings.TrimPrefix(s.Location, location))
	hasDefault := make(map[string]bool)
	for _, property := range source.Get("properties").Members() {
		hasDefault[property.Name] = g.doc.DefaultOf(property) != nil
	}
	optional := &defaulted{validator: g.validator}
	var required []string
	for _, name := range s.Required {
		if hasDefault[name] {
			optional.names = append(optional.names, name)
		} else {
			required = append(required, name)
		}
	}
	if optional.names != nil {
		s.Required = required
		s.Extensions = append(s.Extensions, optional)
	}
}

// defaulted is the keyword required, for the names that have a default.
type defaulted struct {
	validator *Validator
	names     []string
}

// Validate implements [jsonschema.SchemaExt].
func (d *defaulted) Validate(ctx *jsonschema.ValidatorContext, value any) {
	r := &d.validator.run
	object, isObject := value.(map[string]any)
	if !isObject || !r.strict {
		return
	}
	for _, name := range d.names {
		if _, present := object[name]; !present {
			r.withheld++
			ctx.AddError(&kind.Required{Missing: []string{name}})
			return
		}
	}
}

// withDefaults evaluates the guarded schema so that a default can only help.
//
// Within a condition it could harm: it might make a second branch of oneOf match, or the schema
// under not. So the conditions of a schema are first read strictly, as they are written, which passes
// all that the schema itself accepts. Only if that fails for want of a default do defaults count there too.
func (g *guard) withDefaults(ctx *jsonschema.ValidatorContext, value any) *jsonschema.ValidationError {
	r := &g.validator.run
	outer := *r
	defer func() {
		r.strict = outer.strict
		r.hopeful = outer.hopeful
	}()
	r.strict = outer.strict || g.role == condition && !outer.hopeful
	r.hopeful = false
	failure := g.evaluate(ctx, value)
	if r.strict {
		return failure
	}
	if failure != nil && r.withheld > outer.withheld {
		r.hopeful = true
		r.faults = outer.faults
		failure = g.evaluate(ctx, value)
	}
	r.withheld = outer.withheld // a second try further up would change nothing here
	return failure
}
