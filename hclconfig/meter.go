package hclconfig

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// A use is what an expression's parent does with its value, which decides what the value costs.
type use int

const (
	copied   use = iota // it may be read or copied whole
	passed              // it is only handed on, or one element is picked from it
	iterated            // it is worked out once for each element of a collection
	computed            // it is converted to a number
	index               // it may be converted to a number, if it picks from a list
	listed              // it is converted to a list or a set
	unified             // a type is sought that it shares with another value
	optional            // it is the default of an optional attribute
)

// A metered expression charges the loader for each evaluation. Once the loader has
// stopped it is unknown, at no cost, which ends every loop and call around it.
type metered struct {
	// The parentheses make HCL's walks visit the expression within, and not only its children.
	*hclsyntax.ParenthesesExpr
	loader *loader
	use    use
	steps  float64 // apart from those for its value
}

func (l *loader) metered(expr hclsyntax.Expression, u use) hclsyntax.Expression {
	if expr == nil {
		return nil
	}
	parentheses := &hclsyntax.ParenthesesExpr{Expression: expr, SrcRange: expr.Range()}
	m := &metered{ParenthesesExpr: parentheses, loader: l, use: u, steps: 1}
	if u == iterated {
		m.steps += iterationSteps
	}
	switch expr := expr.(type) {
	case *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr, *hclsyntax.ConditionalExpr:
		m.steps += callSteps / 2
	case *hclsyntax.FunctionCallExpr:
		m.steps += callSteps
		if _, known := l.globals.Functions[expr.Name]; !known {
			m.steps += float64(callSteps * len(expr.Name)) // HCL seeks the name that was meant
		}
	case *hclsyntax.ScopeTraversalExpr:
		m.steps += traversalSteps(expr.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		m.steps += traversalSteps(expr.Traversal)
	}
	return m
}

func sourceSteps(r hcl.Range) float64 { return textSteps(max(r.End.Byte-r.Start.Byte, 0)) }

func traversalSteps(traversal hcl.Traversal) float64 {
	steps := sourceSteps(traversal.SourceRange())
	for _, step := range traversal {
		if step, ok := step.(hcl.TraverseIndex); ok {
			steps += indexSteps(step.Key)
		}
	}
	return steps
}

// UnwrapExpression lets HCL read the syntax of a type constraint.
func (m *metered) UnwrapExpression() hcl.Expression { return m.Expression }

// Value implements [hcl.Expression].
func (m *metered) Value(scope *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	l := m.loader
	outer := l.at
	l.at = m.SrcRange
	defer func() { l.at = outer }()

	l.spend(m.steps)
	if l.stopped {
		return cty.DynamicVal, nil
	}
	value, diags := m.Expression.Value(scope)
	for _, d := range diags {
		l.spend(problemSteps + textSteps(len(d.Detail)))
	}
	if m.use != passed {
		l.charge(value)
	}
	if !l.stopped {
		value = m.prepare(value, outer)
	}
	if l.stopped {
		return cty.DynamicVal, nil
	}
	return value, diags
}

// prepare charges for what the expression at parent is about to do with a value.
func (m *metered) prepare(value cty.Value, parent hcl.Range) cty.Value {
	l := m.loader
	switch m.use {
	case computed:
		l.checkNumerals(value)
	case index:
		l.spend(indexSteps(value))
	case listed:
		value = asList(value)
		l.chargeUnifying(value.Type())
	case unified:
		l.chargeUnifying(value.Type())
	case optional:
		// It is converted to a part of the type at parent, which may add attributes or make sets of numbers.
		l.spend(l.weigh(value) * sourceSteps(parent))
		l.chargeUnifying(value.Type())
		if !value.Type().IsPrimitiveType() {
			l.checkNumerals(value)
		}
	}
	return value
}
