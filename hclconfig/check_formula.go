package hclconfig

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/text/prose"
)

// Checks run for each subject, so no fixed budget would fit every lock. Each subject adds to the budget of a load,
// which keeps the time in proportion to the lock, and leaves the next subject something whatever this one has spent.
const (
	subjectSteps = 25_000
	tooCostly    = "It is too costly to work out: checks may take 5,000,000 steps, and 25,000 more " +
		"for each server and tool. Simplify the conditions, or work a value out once, in locals."
)

// refill gives a loader, which has finished loading, the steps of one more subject.
func (l *loader) refill() {
	l.steps = max(min(l.steps, maxSteps)-subjectSteps, 0)
	l.stopped = false
	l.diags = nil
}

// A formula is an expression about a subject. Most subjects are alike in the few attributes that
// one formula reads, so it is worked out once for each set of their values.
type formula struct {
	expr     hclsyntax.Expression
	want     cty.Type
	reads    []*attribute
	outcomes map[string]outcome
}

func newFormula(expr hclsyntax.Expression, want cty.Type) *formula {
	f := &formula{expr: expr, want: want, outcomes: make(map[string]outcome)}
	for _, reference := range expr.Variables() {
		if a := attributeOf(reference); a != nil && !slices.Contains(f.reads, a) {
			f.reads = append(f.reads, a)
		}
	}
	return f
}

// An outcome is a value, which is unknown if there is a problem.
type outcome struct {
	value   cty.Value
	problem string
}

func (f *formula) evaluate(l *loader, r *reading) outcome {
	// Past these, what is kept would mostly be of no use again.
	const mostOutcomes, longestKey = 4096, 256
	r.key = r.key[:0]
	for _, a := range f.reads {
		fact := r.fact(a)
		if fact.key == nil {
			fact.key = appendKey(nil, fact.value)
		}
		r.key = append(r.key, fact.key...)
	}
	l.spend(1 + textSteps(len(r.key)))
	if known, found := f.outcomes[string(r.key)]; found {
		return known
	}
	result := f.work(l, r)
	if !l.stopped && len(f.outcomes) < mostOutcomes && len(r.key) <= longestKey {
		f.outcomes[string(r.key)] = result
	}
	return result
}

func (f *formula) work(l *loader, r *reading) outcome {
	const longest = 1000 // of a message, which may quote a server
	scope := l.subjectScope(f.reads, func(a *attribute) cty.Value { return r.fact(a).value })
	value, diags := f.expr.Value(scope)
	value, err := l.convert(value, f.want, nil)
	var problem string
	switch {
	case diags.HasErrors():
		problem = diags[0].Detail
	case err != nil || value.IsNull():
		problem = "It is not a " + f.want.FriendlyName() + "."
	case textOf(value) != "":
		return outcome{value: cty.StringVal(prose.Clip(l.references.display(value.AsString()), longest))}
	default:
		return outcome{value: value}
	}
	return outcome{value: cty.DynamicVal, problem: secret.Mask("", prose.Clip(l.references.display(problem), longest))}
}
