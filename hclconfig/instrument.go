package hclconfig

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// instrument meters every expression below root.
func (l *loader) instrument(root hclsyntax.Node) {
	wrap := func(u use, exprs ...*hclsyntax.Expression) {
		for _, expr := range exprs {
			*expr = l.metered(*expr, u)
		}
	}
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		switch n := node.(type) {
		case *hclsyntax.Attribute:
			wrap(copied, &n.Expr)
		case *hclsyntax.ParenthesesExpr:
			wrap(passed, &n.Expression)
		case *hclsyntax.TemplateWrapExpr:
			wrap(passed, &n.Wrapped)
		case *hclsyntax.TemplateJoinExpr:
			wrap(passed, &n.Tuple)
		case *hclsyntax.RelativeTraversalExpr:
			wrap(passed, &n.Source)
		case *hclsyntax.IndexExpr:
			wrap(passed, &n.Collection)
			wrap(index, &n.Key)
		case *hclsyntax.UnaryOpExpr:
			wrap(computed, &n.Val)
		case *hclsyntax.BinaryOpExpr:
			wrap(useOf(n.Op.Impl.Params()[0].Type), &n.LHS, &n.RHS)
		case *hclsyntax.ConditionalExpr:
			wrap(copied, &n.Condition)
			wrap(unified, &n.TrueResult, &n.FalseResult)
		case *hclsyntax.ForExpr:
			wrap(copied, &n.CollExpr)
			wrap(iterated, &n.KeyExpr, &n.ValExpr, &n.CondExpr)
		case *hclsyntax.SplatExpr:
			wrap(copied, &n.Source, &n.Each)
		case *hclsyntax.TemplateExpr:
			for i := range n.Parts {
				wrap(copied, &n.Parts[i])
			}
		case *hclsyntax.TupleConsExpr:
			for i := range n.Exprs {
				wrap(passed, &n.Exprs[i])
			}
		case *hclsyntax.ObjectConsExpr:
			for i := range n.Items {
				wrap(copied, &n.Items[i].KeyExpr)
				wrap(passed, &n.Items[i].ValueExpr)
			}
		case *hclsyntax.FunctionCallExpr:
			for i := range n.Args {
				wrap(l.useOfArgument(n, i), &n.Args[i])
			}
			if isPlainLookup(n) {
				n.Args[0] = l.metered(newEntry(n.Args[0], n.Args[1]), copied)
			}
		}
		return nil
	})
}

func (l *loader) useOfArgument(call *hclsyntax.FunctionCallExpr, i int) use {
	f, known := l.globals.Functions[call.Name]
	if call.Name == "optional" {
		return optional
	}
	if !known {
		return copied
	}
	parameters := f.Params()
	if rest := f.VarParam(); rest != nil {
		parameters = append(parameters, *rest)
	}
	isNumber := func(p function.Parameter) bool { return p.Type == cty.Number }
	expanded := call.ExpandFinal && i == len(call.Args)-1
	switch {
	case isPlainLookup(call) && i == 0:
		return passed // its entry is charged for
	case call.Name == "tonumber", expanded && slices.ContainsFunc(parameters, isNumber):
		return computed
	case expanded:
		return unified
	case call.Name == "tolist" || call.Name == "toset":
		return listed
	case call.Name == "tomap" || call.Name == "coalesce" || call.Name == "setproduct":
		return unified
	}
	return useOf(parameters[min(i, len(parameters)-1)].Type)
}

// useOf returns the use of a value that is converted to the type of a parameter.
func useOf(parameter cty.Type) use {
	switch {
	case parameter == cty.Number:
		return computed
	case parameter.IsListType() || parameter.IsSetType():
		return listed
	}
	return copied
}

func isPlainLookup(call *hclsyntax.FunctionCallExpr) bool {
	return call.Name == "lookup" && len(call.Args) == 3 && !call.ExpandFinal
}

// An entry is the map of a lookup, cut down to the key that is asked for. cty reads every
// argument whole, so a lookup in each instance of a server would cost the square of their number.
type entry struct {
	*hclsyntax.ParenthesesExpr
	key hcl.Expression
}

func newEntry(all, key hclsyntax.Expression) *entry {
	return &entry{&hclsyntax.ParenthesesExpr{Expression: all, SrcRange: all.Range()}, key}
}

// Value implements [hcl.Expression].
func (e *entry) Value(scope *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	all, diags := e.Expression.Value(scope)
	key, _ := e.key.Value(scope) // its problems are reported for the next argument
	if !isPresent(all) || !isPresent(key) || key.Type() != cty.String {
		return all, diags
	}
	name := key.AsString()
	switch t := all.Type(); {
	case t.IsObjectType() && t.HasAttribute(name):
		return cty.ObjectVal(map[string]cty.Value{name: all.GetAttr(name)}), diags
	case t.IsObjectType():
		return cty.EmptyObjectVal, diags
	case t.IsMapType() && all.HasIndex(key).True():
		return cty.MapVal(map[string]cty.Value{name: all.Index(key)}), diags
	case t.IsMapType():
		return cty.MapValEmpty(t.ElementType()), diags
	}
	return all, diags
}
