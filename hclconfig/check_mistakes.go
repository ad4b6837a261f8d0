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
	"github.com/mcpctl/mcpctl/state"
)

// A check that is misspelt usually still has a value, and then passes everything. These mistakes are
// therefore found in its text, also within try, can and a branch that is never taken.

// subjectScope returns a scope with some of the attributes, as value gives them.
func (l *loader) subjectScope(reads []int, value func(i int) cty.Value) *hcl.EvalContext {
	roots := map[state.Kind]map[string]cty.Value{state.KindTool: {}, state.KindServer: {}}
	for _, i := range reads {
		a := attributes()[i]
		roots[a.root][a.name] = value(i)
	}
	scope := l.scope.NewChild()
	scope.Variables = make(map[string]cty.Value)
	for root, values := range roots {
		if len(values) > 0 {
			scope.Variables[string(root)] = cty.ObjectVal(values)
		}
	}
	return scope
}

// unknownSubject returns a scope in which only the types of a subject's attributes are known.
func (l *loader) unknownSubject(kind state.Kind) *hcl.EvalContext {
	var reads []int
	for i, a := range attributes() {
		if a.root == kind || a.root == state.KindServer {
			reads = append(reads, i)
		}
	}
	return l.subjectScope(reads, func(i int) cty.Value { return cty.UnknownVal(attributes()[i].shape) })
}

// findUnknownNames reports each reference that names no attribute of the subject.
func (b *body) findUnknownNames(expr hcl.Expression) {
	for _, reference := range expr.Variables() {
		root, at := reference.RootName(), reference.SourceRange()
		_, isInScope := lookup(b.scope, root)
		i := attributeOf(reference)
		switch {
		case b.stopped:
			return
		case root == "var" || root == "local":
		case root == "tool" && !isInScope:
			b.loader.errorf(at, "No tool in a server's check", `To check each tool, write check "tool".`)
		case root != "tool" && root != "server":
			b.loader.errorf(at, "Undeclared name", "In a check, a reference starts with tool, server, var or local. "+
				"Text goes in quotes.%s", suggest.Hint(root, slices.Values([]string{"tool", "server", "var", "local"})))
		case i < 0:
			b.noSuchAttribute(at, root, stepName(reference, 1), b.scope.Variables[root].Type())
		default:
			a := attributes()[i]
			if member := stepName(reference, 2); member != "" && a.shape.IsObjectType() && !a.shape.HasAttribute(member) {
				b.noSuchAttribute(at, a.String(), member, a.shape)
			}
		}
	}
}

func (l *loader) noSuchAttribute(at hcl.Range, owner, name string, shape cty.Type) {
	known := strings.Join(slices.Sorted(maps.Keys(shape.AttributeTypes())), ", ")
	if name == "" {
		l.errorf(at, "Missing attribute", "%s cannot be used whole. Name one of its attributes: %s.", owner, known)
		return
	}
	l.errorf(at, "Unknown attribute", "%s has no attribute %q.%s It has %s.",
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
			switch _, known := b.loader.scope.Functions[n.Name]; {
			case !known:
				b.loader.errorf(n.NameRange, "Call to unknown function", "There is no function named %q.%s",
					n.Name, hint(b.loader, n.Name, b.loader.scope.Functions))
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
	isOfSubject := func(reference hcl.Traversal) bool { return attributeOf(reference) >= 0 }
	if slices.ContainsFunc(references, isOfSubject) && !slices.ContainsFunc(references, isUnsound) {
		_, diags := expr.Value(b.scope)
		b.report(diags...)
	}
}

func (l *loader) checkComparison(left, right hclsyntax.Expression) {
	i := attributeIn(left)
	value, isConstant := l.constant(right)
	if i < 0 || !isConstant {
		return
	}
	a := attributes()[i]
	switch t := value.Type(); {
	case a.shape.IsObjectType():
	case value.IsNull():
		l.errorf(right.Range(), "Comparison without effect", `%s is never null. Where it is not set, it is "" or [].`, a)
	case a.shape.IsListType() && !t.IsTupleType():
		l.errorf(right.Range(), "Comparison without effect",
			"%s equals only a list in brackets. To look for one element, use contains.", a)
	case a.shape.IsPrimitiveType() && t != a.shape:
		l.errorf(right.Range(), "Comparison without effect",
			"%s is a %s, and never equals a %s.", a, a.shape.FriendlyName(), t.FriendlyName())
	default:
		l.checkValues(a, right)
	}
}

func (l *loader) checkCall(name string, first, second hclsyntax.Expression) {
	i, j := attributeIn(first), attributeIn(second)
	switch {
	case name == "lookup" && i >= 0 && attributes()[i].shape.IsObjectType():
		a := attributes()[i]
		if key, isConstant := l.constant(second); isConstant && !a.shape.HasAttribute(textOf(key)) {
			l.noSuchAttribute(second.Range(), a.String(), textOf(key), a.shape)
		}
	case name != "contains" && name != "setintersection" && name != "setsubtract":
	case name == "contains" && j >= 0 && attributes()[j].shape.IsListType():
		l.errorf(second.Range(), "Comparison without effect",
			"contains looks for one element, and %s is a list. Use setintersection.", attributes()[j])
	case i >= 0:
		l.checkValues(attributes()[i], second)
	case j >= 0:
		l.checkValues(attributes()[j], first)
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
		l.errorf(expr.Range(), "Invalid pattern", "%s.", sentence(err))
	}
}
