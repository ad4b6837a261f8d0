package hclconfig

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

// A body reads the attributes of one block. Each reader reports its own problem,
// and then says that the attribute is not set.
type body struct {
	*loader
	block   *hcl.Block
	content *hcl.BodyContent
	scope   *hcl.EvalContext
	schema  *hcl.BodySchema
}

// open checks a block against its attributes, of which those that end in ! are required.
func (l *loader) open(
	block *hcl.Block, scope *hcl.EvalContext, attributes []string, blocks ...hcl.BlockHeaderSchema,
) *body {
	schema := &hcl.BodySchema{Attributes: make([]hcl.AttributeSchema, len(attributes)), Blocks: blocks}
	for i, attribute := range attributes {
		name, required := strings.CutSuffix(attribute, "!")
		schema.Attributes[i] = hcl.AttributeSchema{Name: name, Required: required}
	}
	l.at = block.DefRange
	l.spend(blockSteps + textSteps(len(strings.Join(block.Labels, ""))))
	content, diags := block.Body.Content(schema)
	l.report(diags...)
	return &body{l, block, content, scope, schema}
}

// child returns the nested block of a type that may occur once, or nil.
func (b *body) child(blockType string) *hcl.Block {
	if blocks := b.unique(b.content.Blocks.OfType(blockType)); len(blocks) > 0 {
		return blocks[0]
	}
	return nil
}

func (b *body) has(name string) bool { return b.content.Attributes[name] != nil }

// rangeOf returns where an attribute is, or else where its block is.
func (b *body) rangeOf(name string) hcl.Range {
	if b.has(name) {
		return b.content.Attributes[name].Expr.Range()
	}
	return b.block.DefRange
}

// blockError reports a problem of the block as a whole.
func (b *body) blockError(summary, detail string, args ...any) {
	b.errorAt(b.block.DefRange, summary, detail, args...)
}

// errorf reports a problem of one attribute.
func (b *body) errorf(name, summary, detail string, args ...any) {
	b.errorAt(b.rangeOf(name), summary, detail, args...)
}

// value returns an attribute as a type. It may hold credentials.
func (b *body) value(name string, want cty.Type) (cty.Value, bool) {
	if !b.has(name) {
		return cty.NilVal, false
	}
	value, err := b.convert(b.evaluate(b.content.Attributes[name].Expr, b.scope), want, nil)
	switch {
	case err != nil:
		b.errorf(name, "Invalid value", "%s must be a %s: %v.", name, want.FriendlyName(), err)
	case !value.IsWhollyKnown(): // its cause has been reported, or it is only being checked
	case value.IsNull() && slices.Contains(b.schema.Attributes, hcl.AttributeSchema{Name: name, Required: true}):
		b.errorf(name, "Invalid value", "%s is required, so it must not be null.", name)
	case value.IsNull():
	case want.IsCollectionType() && slices.ContainsFunc(value.AsValueSlice(), cty.Value.IsNull):
		b.errorf(name, "Invalid value", "%s must not hold null.", name)
	default:
		return value, true
	}
	return cty.NilVal, false
}

// plain is value for an attribute where no credential may stand.
func (b *body) plain(name string, want cty.Type) (cty.Value, bool) {
	value, set := b.value(name, want)
	if set && b.references.within(value) != nil {
		b.errorf(name, "Credential not allowed here", "%s cannot hold a credential, path.cwd or a NUL character. "+
			"Credentials go in env values, args, headers, bearer_token, an oauth block, "+
			"and the path or query of a url; path.cwd goes in env values, args and a sandbox.", name)
		return cty.NilVal, false
	}
	return value, set
}

func (b *body) text(name string) (string, bool) {
	if value, set := b.plain(name, cty.String); set {
		return value.AsString(), true
	}
	return "", false
}

// nonEmpty is text for an attribute that means nothing when it is empty.
func (b *body) nonEmpty(name string) string {
	text, set := b.text(name)
	if set && strings.TrimSpace(text) == "" {
		b.errorf(name, "Invalid value", "%s must not be empty.", name)
	}
	return text
}

func (b *body) boolean(name string) (value, set bool) {
	v, set := b.plain(name, cty.Bool)
	return set && v.True(), set
}

// setting is boolean for an attribute where false says more than leaving it out.
func (b *body) setting(name string) *bool {
	if value, set := b.boolean(name); set {
		return &value
	}
	return nil
}

// set returns a list whose order means nothing, sorted, so that reordering it is no change.
func (b *body) set(name string) ([]string, bool) {
	value, set := b.plain(name, cty.List(cty.String))
	if !set {
		return nil, false
	}
	var texts []string
	for _, element := range value.AsValueSlice() {
		texts = append(texts, element.AsString())
	}
	slices.Sort(texts)
	if len(texts) > 0 && texts[0] == "" {
		b.errorf(name, "Invalid value", "%s must not hold an empty string.", name)
		return nil, false
	}
	return slices.Compact(texts), true
}

// asTemplate turns the markers in a string of the named attribute into references.
func (b *body) asTemplate(name string, value cty.Value) state.Template {
	t, whole := b.references.template(value.AsString())
	if !whole {
		b.errorf(name, "Invalid value", "%s holds a NUL character, or a piece of a credential.", name)
	}
	return t
}

func (b *body) template(name string) (state.Template, bool) {
	if value, set := b.value(name, cty.String); set {
		return b.asTemplate(name, value), true
	}
	return "", false
}

func (b *body) templates(name string) (list []state.Template) {
	if value, set := b.value(name, cty.List(cty.String)); set {
		for _, element := range value.AsValueSlice() {
			list = append(list, b.asTemplate(name, element))
		}
	}
	return list
}

func (b *body) templateMap(name string) map[string]state.Template {
	value, set := b.value(name, cty.Map(cty.String))
	if !set || value.LengthInt() == 0 {
		return nil
	}
	all := make(map[string]state.Template)
	for key, element := range value.AsValueMap() {
		all[key] = b.asTemplate(name, element)
	}
	return all
}

// duration takes seconds, or text such as "90s".
func (b *body) duration(name string) state.Duration {
	text, set := b.text(name)
	d, err := state.ParseDuration(text)
	if set && err != nil {
		b.errorf(name, "Invalid duration", "For %s, %v.", name, err)
	}
	return d
}

func (b *body) date(name string) (day state.Date) {
	text, set := b.text(name)
	if err := day.UnmarshalText([]byte(text)); set && err != nil {
		b.errorf(name, "Invalid date", "For %s, %v, in quotes.", name, err)
	}
	return day
}

// size takes bytes, or text such as "256KB".
func (b *body) size(name string) int64 {
	text, set := b.text(name)
	if !set {
		return 0
	}
	size, err := humanize.ParseBytes(text)
	if err != nil || size == 0 || size > math.MaxInt64 {
		b.errorf(name, "Invalid size", `%s is a positive number of bytes, or text such as "256KB" or "4MiB".`, name)
		return 0
	}
	return int64(size)
}

func (b *body) count(name string) int {
	text, set := b.text(name)
	n, err := strconv.Atoi(text)
	if set && (err != nil || n < 1) {
		b.errorf(name, "Invalid number", "%s is a whole number, 1 or more.", name)
	}
	return n
}

// object returns an attribute that is an object of any content, as JSON.
func (b *body) object(name string) *exact.Node {
	value, set := b.plain(name, cty.DynamicPseudoType)
	if !set {
		return nil
	}
	node := asJSON(value)
	if node.Kind() != '{' {
		b.errorf(name, "Invalid value", "%s must be an object, in braces.", name)
		return nil
	}
	return node
}
