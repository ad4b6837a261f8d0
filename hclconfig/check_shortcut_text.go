package hclconfig

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// relation is for a text of the subject and a constant one.
func (l *loader) relation(left, right hclsyntax.Expression, holds func(text, constant string) bool) predicate {
	text := l.textReader(left)
	constant, isText := l.constantText(right)
	if text == nil || !isText {
		return nil
	}
	return func(r *reading) bool { return holds(text(r), constant) }
}

// membership is for a list of the subject and a constant text, or the other way round.
func (l *loader) membership(list, element hclsyntax.Expression) predicate {
	if a := attributeIn(list); a != nil && a.shape.IsListType() {
		wanted, isText := l.constantText(element)
		if !isText {
			return nil
		}
		return func(r *reading) bool {
			l.spend(float64(len(r.fact(a).texts)) / pairsPerStep)
			return slices.Contains(r.fact(a).texts, wanted)
		}
	}
	text := l.textReader(element)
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

// match tells whether a call of regex or regexall, with a constant pattern, finds anything.
func (l *loader) match(function string, expr hclsyntax.Expression) predicate {
	n, isCall := bare(expr).(*hclsyntax.FunctionCallExpr)
	if !isCall || n.Name != function || len(n.Args) != 2 || n.ExpandFinal {
		return nil
	}
	text := l.textReader(n.Args[1])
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

// textReader returns how to read a text attribute, as it is or in lower case, or else nil.
func (l *loader) textReader(expr hclsyntax.Expression) func(*reading) string {
	lowered := argumentOf("lower", expr)
	a := attributeIn(cmp.Or(lowered, expr))
	if a == nil || a.shape != cty.String {
		return nil
	}
	return func(r *reading) string {
		f := r.fact(a)
		l.spend(textSteps(len(f.texts[0])) / bytesPerStep)
		if lowered != nil {
			return f.lower()
		}
		return f.texts[0]
	}
}
