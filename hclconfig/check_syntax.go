package hclconfig

import (
	"math/big"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// bare returns an expression without its parentheses and its meters.
func bare(expr hclsyntax.Expression) hclsyntax.Expression {
	switch n := expr.(type) {
	case *metered:
		return bare(n.Expression)
	case *entry:
		return bare(n.Expression)
	case *hclsyntax.ParenthesesExpr:
		return bare(n.Expression)
	}
	return expr
}

// argumentOf returns the only argument of an expression that calls a function, or else nil.
func argumentOf(function string, expr hclsyntax.Expression) hclsyntax.Expression {
	call, isCall := bare(expr).(*hclsyntax.FunctionCallExpr)
	if !isCall || call.Name != function || len(call.Args) != 1 || call.ExpandFinal {
		return nil
	}
	return call.Args[0]
}

// attributeIn returns the attribute that an expression is, or nil.
func attributeIn(expr hclsyntax.Expression) *attribute {
	reference, ok := bare(expr).(*hclsyntax.ScopeTraversalExpr)
	if !ok || len(reference.Traversal) != 2 {
		return nil
	}
	return attributeOf(reference.Traversal)
}

// attributeOf returns the attribute that a reference starts with, or nil.
func attributeOf(reference hcl.Traversal) *attribute {
	for _, a := range attributes() {
		if string(a.root) == reference.RootName() && a.name == stepName(reference, 1) {
			return a
		}
	}
	return nil
}

// stepName returns the name that a step of a reference picks, as .name or as ["name"], or "".
func stepName(reference hcl.Traversal, i int) string {
	if i >= len(reference) {
		return ""
	}
	switch step := reference[i].(type) {
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		return textOf(step.Key)
	}
	return ""
}

// constant returns the value of an expression that is the same for every subject.
func (l *loader) constant(expr hclsyntax.Expression) (value cty.Value, isConstant bool) {
	l.spend(sourceSteps(expr.Range()))
	varies := func(reference hcl.Traversal) bool {
		return reference.RootName() != "var" && reference.RootName() != "local"
	}
	if l.stopped || slices.ContainsFunc(expr.Variables(), varies) {
		return cty.DynamicVal, false
	}
	value, diags := expr.Value(l.globals)
	return value, !diags.HasErrors() && value.IsWhollyKnown() && l.references.within(value) == nil
}

func (l *loader) constantText(expr hclsyntax.Expression) (text string, isText bool) {
	value, isConstant := l.constant(expr)
	return textOf(value), isConstant && value.Type() == cty.String && !value.IsNull()
}

func (l *loader) constantCount(expr hclsyntax.Expression) (count int64, isWhole bool) {
	value, isConstant := l.constant(expr)
	if !isConstant || value.Type() != cty.Number || value.IsNull() {
		return 0, false
	}
	count, accuracy := value.AsBigFloat().Int64()
	return count, accuracy == big.Exact
}
