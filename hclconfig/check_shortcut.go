package hclconfig

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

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
			return value.IsKnown() && value.True()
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
	if i := attributeIn(expr); i >= 0 && attributes()[i].shape == cty.Bool {
		return func(r *reading) bool { return r.fact(i).value.True() }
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

func (l *loader) call(n *hclsyntax.FunctionCallExpr) predicate {
	switch {
	case n.ExpandFinal:
		return nil
	case n.Name == "can" && len(n.Args) == 1:
		return l.match(n.Args[0])
	case len(n.Args) != 2:
		return nil
	case n.Name == "contains":
		return l.membership(n.Args[0], n.Args[1])
	case textRelation(n.Name) != nil:
		return l.relation(n.Args[0], n.Args[1], textRelation(n.Name))
	}
	return nil
}

// relation is for a text of the subject and a constant one.
func (l *loader) relation(left, right hclsyntax.Expression, holds func(text, constant string) bool) predicate {
	text := l.text(left)
	constant, isText := l.constantText(right)
	if text == nil || !isText {
		return nil
	}
	return func(r *reading) bool { return holds(text(r), constant) }
}

// membership is for a list of the subject and a constant text, or the other way round.
func (l *loader) membership(list, element hclsyntax.Expression) predicate {
	if i := attributeIn(list); i >= 0 && attributes()[i].shape.IsListType() {
		wanted, isText := l.constantText(element)
		if !isText {
			return nil
		}
		return func(r *reading) bool {
			l.spend(float64(len(r.fact(i).texts)) / pairsPerStep)
			return slices.Contains(r.fact(i).texts, wanted)
		}
	}
	text := l.text(element)
	constant, isConstant := l.constant(list)
	isMapping := constant.Type().IsObjectType() || constant.Type().IsMapType()
	if text == nil || !isConstant || lengthOf(constant) == 0 || isMapping {
		return nil
	}
	members := make(map[string]bool)
	for _, member := range constant.Elements() {
		if member.Type() != cty.String || member.IsNull() {
			return nil
		}
		members[member.AsString()] = true
	}
	return func(r *reading) bool { return members[text(r)] }
}

// match is for the call within can(regex(PATTERN, TEXT)).
func (l *loader) match(expr hclsyntax.Expression) predicate {
	n, isCall := bare(expr).(*hclsyntax.FunctionCallExpr)
	if !isCall || n.Name != "regex" || len(n.Args) != 2 || n.ExpandFinal {
		return nil
	}
	text := l.text(n.Args[1])
	pattern, isText := l.constantText(n.Args[0])
	l.chargePattern(pattern, 0)
	if text == nil || !isText || l.stopped {
		return nil
	}
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil
	}
	parsed, _ := syntax.Parse(pattern, syntax.Perl) // it has just been compiled
	size := instructions(parsed)
	return func(r *reading) bool {
		given := text(r)
		l.spend(size * textSteps(len(given)) / bytesPerStep)
		return !l.stopped && compiled.MatchString(given)
	}
}

// text returns how to read a text attribute, as it is or in lower case, or else nil.
func (l *loader) text(expr hclsyntax.Expression) func(*reading) string {
	n, isCall := bare(expr).(*hclsyntax.FunctionCallExpr)
	isLowered := isCall && n.Name == "lower" && len(n.Args) == 1 && !n.ExpandFinal
	if isLowered {
		expr = n.Args[0]
	}
	i := attributeIn(expr)
	if i < 0 || attributes()[i].shape != cty.String {
		return nil
	}
	return func(r *reading) string {
		f := r.fact(i)
		l.spend(textSteps(len(f.texts[0])) / bytesPerStep)
		if !isLowered {
			return f.texts[0]
		}
		if f.lower == "" {
			f.lower = cty.NormalizeString(strings.ToLower(f.texts[0]))
		}
		return f.lower
	}
}
