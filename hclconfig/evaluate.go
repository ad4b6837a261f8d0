package hclconfig

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/text/suggest"
)

// evaluate returns the value of an expression, which is unknown if it has a problem.
func (l *loader) evaluate(expr hcl.Expression, scope *hcl.EvalContext) cty.Value {
	l.at = expr.Range()
	l.spend(2 * sourceSteps(l.at)) // the checks walk even the parts that are never evaluated
	if l.stopped {
		return cty.DynamicVal
	}
	if problems := l.undeclaredIn(expr, scope); problems != nil {
		l.report(problems...)
		return cty.DynamicVal
	}
	l.checkOperators(expr, scope)
	value, diags := expr.Value(scope)
	l.report(diags...)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

// undeclaredIn names each undeclared reference, which HCL would call an unsupported attribute.
func (l *loader) undeclaredIn(expr hcl.Expression, scope *hcl.EvalContext) hcl.Diagnostics {
	var problems hcl.Diagnostics
	for _, traversal := range expr.Variables() {
		if len(problems) > maxProblems {
			break
		}
		root := traversal.RootName()
		group, known := lookup(scope, root)
		if !known {
			detail := "A reference starts with credential, var, local, path or, under for_each, each. " +
				"Text goes in quotes." +
				suggest.Hint(root, slices.Values([]string{"credential", "var", "local", "path"}))
			if len(scope.Variables) == 0 && scope.Parent() == nil {
				detail = "This block takes plain values, and no references. Text goes in quotes."
			}
			problems = append(problems, newProblem(traversal.SourceRange(), "Undeclared name", detail))
			continue
		}
		if name, ok := firstAttribute(traversal); ok && !group.Type().HasAttribute(name) {
			detail := fmt.Sprintf("%s.%s is not declared.%s", root, name, hint(l, name, group.Type().AttributeTypes()))
			d := newProblem(traversal.SourceRange(), "Undeclared reference", detail)
			d.Extra = undeclared{}
			problems = append(problems, d)
		}
	}
	return problems
}

// firstAttribute returns the b of a reference a.b.c.
func firstAttribute(traversal hcl.Traversal) (string, bool) {
	if len(traversal) < 2 {
		return "", false
	}
	step, ok := traversal[1].(hcl.TraverseAttr)
	return step.Name, ok
}

func lookup(scope *hcl.EvalContext, name string) (cty.Value, bool) {
	for ; scope != nil; scope = scope.Parent() {
		if value, ok := scope.Variables[name]; ok {
			return value, true
		}
	}
	return cty.NilVal, false
}
