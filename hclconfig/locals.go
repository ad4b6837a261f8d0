package hclconfig

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// locals evaluates each local after those that it refers to.
func (l *loader) locals(blocks hcl.Blocks) {
	attributes := make(hcl.Attributes)
	for _, block := range blocks {
		found, diags := block.Body.JustAttributes()
		l.report(diags...)
		for name, attribute := range found {
			if other := attributes[name]; other != nil {
				l.errorAt(attribute.NameRange, "Duplicate local",
					"local.%s is already set at %s.", name, position(other.NameRange))
			}
			attributes[name] = attribute
		}
	}
	values := make(map[string]cty.Value)
	started := make(map[string]bool)
	var resolve func(name string) cty.Value
	resolve = func(name string) cty.Value {
		if value, done := values[name]; done {
			return value
		}
		if started[name] {
			l.errorAt(attributes[name].NameRange, "Cycle in locals", "local.%s depends on itself.", name)
			return cty.DynamicVal
		}
		started[name] = true
		visible := make(map[string]cty.Value)
		for _, traversal := range attributes[name].Expr.Variables() {
			if traversal.RootName() != "local" {
				continue
			}
			if other, ok := firstAttribute(traversal); ok && attributes[other] != nil {
				visible[other] = resolve(other)
			}
		}
		scope := l.globals.NewChild()
		scope.Variables = map[string]cty.Value{"local": cty.ObjectVal(visible)}
		values[name] = l.evaluate(attributes[name].Expr, scope)
		return values[name]
	}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		resolve(name)
	}
	l.globals.Variables["local"] = cty.ObjectVal(values)
}
