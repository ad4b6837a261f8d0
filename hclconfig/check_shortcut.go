package hclconfig

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// A predicate is a condition as plain Go. HCL takes microseconds for each operator, which is too long for a
// hundred conditions on each of thousands of names. Its answer counts only if the reading is not left in doubt.
type predicate func(*reading) bool

// predicate takes a condition apart at !, && and ||. A part of a usual form is tested directly, and any other
// is a formula of its own, which reads fewer attributes than the whole and so is known more often.
func (l *loader) predicate(expr hclsyntax.Expression) predicate {
	test := l.direct(bare(expr))
	if test == nil {
		part := newFormula(expr, cty.Bool)
		test = func(r *reading) bool {
			value := part.evaluate(l, r).value
			r.doubt = r.doubt || !value.IsKnown()
			return isTrue(value)
		}
	}
	return func(r *reading) bool {
		l.spend(1)
		return !l.stopped && test(r)
	}
}

// direct returns nil for an expression of no usual form.
func (l *loader) direct(expr hclsyntax.Expression) predicate {
	switch n := expr.(type) {
	case *hclsyntax.UnaryOpExpr:
		if n.Op == hclsyntax.OpLogicalNot {
			return not(l.predicate(n.Val))
		}
	case *hclsyntax.BinaryOpExpr:
		return l.operation(n)
	case *hclsyntax.FunctionCallExpr:
		return l.call(n)
	}
	if a := attributeIn(expr); a != nil && a.shape == cty.Bool {
		return func(r *reading) bool { return isTrue(r.fact(a).value) }
	}
	return nil
}

func not(p predicate) predicate {
	if p == nil {
		return nil
	}
	return func(r *reading) bool { return !p(r) }
}

func (l *loader) operation(n *hclsyntax.BinaryOpExpr) predicate {
	if measured := argumentOf("length", n.LHS); measured != nil {
		return l.lengthTest(measured, n.Op, n.RHS)
	}
	equal := func(a, b string) bool { return a == b }
	switch n.Op {
	case hclsyntax.OpEqual:
		return l.relation(n.LHS, n.RHS, equal)
	case hclsyntax.OpNotEqual:
		return not(l.relation(n.LHS, n.RHS, equal))
	case hclsyntax.OpLogicalAnd:
		left, right := l.predicate(n.LHS), l.predicate(n.RHS)
		return func(r *reading) bool { return left(r) && right(r) }
	case hclsyntax.OpLogicalOr:
		left, right := l.predicate(n.LHS), l.predicate(n.RHS)
		return func(r *reading) bool { return left(r) || right(r) }
	}
	return nil
}

// lengthTest is for the length of a text against a whole number, and for that of regexall against zero.
func (l *loader) lengthTest(measured hclsyntax.Expression, op *hclsyntax.Operation, to hclsyntax.Expression) predicate {
	orders := map[*hclsyntax.Operation][]int{
		hclsyntax.OpLessThan: {-1}, hclsyntax.OpLessThanOrEqual: {-1, 0}, hclsyntax.OpEqual: {0},
		hclsyntax.OpGreaterThan: {1}, hclsyntax.OpGreaterThanOrEqual: {0, 1}, hclsyntax.OpNotEqual: {-1, 1},
	}[op]
	bound, isWhole := l.constantCount(to)
	if orders == nil || !isWhole {
		return nil
	}
	holds := func(length int64) bool { return slices.Contains(orders, cmp.Compare(length, bound)) }
	if a := attributeIn(measured); a != nil && a.shape == cty.String {
		return func(r *reading) bool { return holds(r.fact(a).length()) }
	}
	matches := l.match("regexall", measured)
	if matches == nil || bound != 0 {
		return nil
	}
	return func(r *reading) bool {
		if matches(r) {
			return holds(1)
		}
		return holds(0)
	}
}

func (l *loader) call(n *hclsyntax.FunctionCallExpr) predicate {
	switch {
	case n.Name == "can":
		return l.match("regex", argumentOf("can", n))
	case len(n.Args) != 2 || n.ExpandFinal:
		return nil
	case n.Name == "contains":
		return l.membership(n.Args[0], n.Args[1])
	case textRelation(n.Name) != nil:
		return l.relation(n.Args[0], n.Args[1], textRelation(n.Name))
	}
	return nil
}
