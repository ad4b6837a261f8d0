package hclconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/mcpctl/mcpctl/internal/text/suggest"
)

// A check that is misspelt usually still has a value, and then passes everything. These mistakes are
// therefore found in its text, also within try, can and a branch that is never taken.

// findUnknownNames reports each reference that names no attribute of the subject.
func (b *body) findUnknownNames(expr hcl.Expression) {
	for _, reference := range expr.Variables() {
		root, at := reference.RootName(), reference.SourceRange()
		_, isInScope := lookup(b.scope, root)
		a := attributeOf(reference)
		switch {
		case b.stopped:
			return
		case root == "var" || root == "local":
		case root == "tool" && !isInScope:
			b.errorAt(at, "No tool in a server's check", `To check each tool, write check "tool".`)
		case root != "tool" && root != "server":
			b.errorAt(at, "Undeclared name", "In a check, a reference starts with tool, server, var or local. "+
				"Text goes in quotes.%s", suggest.Hint(root, slices.Values([]string{"tool", "server", "var", "local"})))
		case a == nil:
			b.noSuchAttribute(at, root, stepName(reference, 1), b.scope.Variables[root].Type())
		default:
			if member := stepName(reference, 2); member != "" && a.shape.IsObjectType() && !a.shape.HasAttribute(member) {
				b.noSuchAttribute(at, a.String(), member, a.shape)
			}
		}
	}
}

func (l *loader) noSuchAttribute(at hcl.Range, owner, name string, shape cty.Type) {
	known := strings.Join(slices.Sorted(maps.Keys(shape.AttributeTypes())), ", ")
	if name == "" {
		l.errorAt(at, "Missing attribute", "%s cannot be used whole. Name one of its attributes: %s.", owner, known)
		return
	}
	l.errorAt(at, "Unknown attribute", "%s has no attribute %q.%s It has %s.",
		owner, name, hint(l, name, shape.AttributeTypes()), known)
}

// findVoidTests reports each test whose answer is the same for every subject, because of a mistake.
func (b *body) findVoidTests(root hclsyntax.Expression) {
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		switch n := node.(type) {
		case *hclsyntax.BinaryOpExpr:
			if n.Op == hclsyntax.OpEqual || n.Op == hclsyntax.OpNotEqual {
				b.checkComparison(n.LHS, n.RHS)
				b.checkComparison(n.RHS, n.LHS)
			}
		case *hclsyntax.ForExpr:
			b.checkLoop(n)
		case *hclsyntax.FunctionCallExpr:
			switch _, known := b.globals.Functions[n.Name]; {
			case !known:
				b.errorAt(n.NameRange, "Call to unknown function", "There is no function named %q.%s",
					n.Name, hint(b.loader, n.Name, b.globals.Functions))
			case (n.Name == "can" || n.Name == "try") && len(n.Args) > 0:
				b.checkAttempt(n.Args[0])
			case (n.Name == "regex" || n.Name == "regexall") && len(n.Args) == 2:
				b.checkPattern(n.Args[0])
			case len(n.Args) >= 2:
				b.checkCall(n.Name, n.Args[0], n.Args[1])
			}
		}
		return nil
	})
}

// checkAttempt reports what can and try would hide: a fault that the types of the attributes already show.
func (b *body) checkAttempt(expr hclsyntax.Expression) {
	b.spend(sourceSteps(expr.Range()))
	references := expr.Variables()
	// Such a reference is reported by its name, or is the variable of a loop around expr.
	isUnsound := func(reference hcl.Traversal) bool {
		_, diags := reference.TraverseAbs(b.scope)
		return diags.HasErrors()
	}
	isOfSubject := func(reference hcl.Traversal) bool { return attributeOf(reference) != nil }
	if slices.ContainsFunc(references, isOfSubject) && !slices.ContainsFunc(references, isUnsound) {
		_, diags := expr.Value(b.scope)
		b.report(diags...)
	}
}

func (l *loader) checkComparison(left, right hclsyntax.Expression) {
	a := attributeIn(left)
	value, isConstant := l.constant(right)
	if a == nil || !isConstant {
		return
	}
	switch t := value.Type(); {
	case a.shape.IsObjectType():
	case value.IsNull():
		l.errorAt(right.Range(), "Comparison without effect", `%s is never null. Where it is not set, it is "" or [].`, a)
	case a.shape.IsListType() && !t.IsTupleType():
		l.errorAt(right.Range(), "Comparison without effect",
			"%s equals only a list in brackets. To look for one element, use contains.", a)
	case a.shape.IsPrimitiveType() && t != a.shape:
		l.errorAt(right.Range(), "Comparison without effect",
			"%s is a %s, and never equals a %s.", a, a.shape.FriendlyName(), t.FriendlyName())
	default:
		l.checkValues(a, right)
	}
}

func (l *loader) checkCall(name string, first, second hclsyntax.Expression) {
	left, right := attributeIn(first), attributeIn(second)
	switch {
	case name == "lookup" && left != nil && left.shape.IsObjectType():
		if key, isConstant := l.constant(second); isConstant && !left.shape.HasAttribute(textOf(key)) {
			l.noSuchAttribute(second.Range(), left.String(), textOf(key), left.shape)
		}
	case name != "contains" && name != "setintersection" && name != "setsubtract":
	case name == "contains" && right != nil && right.shape.IsListType():
		l.errorAt(second.Range(), "Comparison without effect",
			"contains looks for one element, and %s is a list. Use setintersection.", right)
	case left != nil:
		l.checkValues(left, second)
	case right != nil:
		l.checkValues(right, first)
	}
}

// checkPattern is for regex, since can takes a pattern that is not valid for one that does not match.
func (l *loader) checkPattern(expr hclsyntax.Expression) {
	pattern, isText := l.constantText(expr)
	l.chargePattern(pattern, 0)
	if !isText || l.stopped {
		return
	}
	_, err := stdlib.RegexFunc.ReturnTypeForValues([]cty.Value{cty.StringVal(pattern), cty.UnknownVal(cty.String)})
	if err != nil {
		l.errorAt(expr.Range(), "Invalid pattern", "%s.", sentence(err))
	}
}
