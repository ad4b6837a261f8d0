package hclconfig

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/text/suggest"
)

// checkValues reports each text in a constant that the attribute which it is compared with can never be, or hold.
func (l *loader) checkValues(a *attribute, expr hclsyntax.Expression) {
	value, isConstant := l.constant(expr)
	if !isConstant {
		return
	}
	for _, part := range cty.DeepValues(value) {
		if why := a.rulesOut(textOf(part)); why != "" {
			l.errorAt(expr.Range(), "Comparison without effect", "%s", why)
		}
	}
}

// rulesOut says why no subject has a text in this attribute, or returns "".
func (a *attribute) rulesOut(text string) string {
	switch {
	case text == "":
	case a.values != nil && !slices.Contains(a.values, text):
		return fmt.Sprintf("%s never has %q.%s Its values are %s.",
			a, text, suggest.Hint(text, slices.Values(a.values)), strings.Join(a.values, ", "))
	case a.name == "host" && !isBareHost(text):
		return fmt.Sprintf("%s never is %q. It is in lower case, without a scheme, a port or a path. "+
			"For subdomains, use endswith.", a, text)
	case (a.name == "name" || a.name == "package") && strings.Contains(text, "*"):
		return fmt.Sprintf("The * in %q is only a character here. For a pattern, use startswith or regex.", text)
	}
	return ""
}

func isBareHost(text string) bool {
	_, err := netip.ParseAddr(text)
	isName := !strings.ContainsAny(text, "/:*@[ ") && !strings.HasPrefix(text, ".") && !strings.HasSuffix(text, ".")
	return text == strings.ToLower(text) && (isName || err == nil)
}

// checkLoop is checkValues for what the elements of an attribute are compared with, one by one.
func (l *loader) checkLoop(loop *hclsyntax.ForExpr) {
	a := attributeIn(loop.CollExpr)
	if a == nil || a.values == nil {
		return
	}
	compare := func(operands ...hclsyntax.Expression) {
		for side, operand := range operands {
			if hcl.ExprAsKeyword(operand) == loop.ValVar {
				l.checkValues(a, operands[1-side])
			}
		}
	}
	l.spend(sourceSteps(loop.Range()))
	if l.stopped {
		return
	}
	_ = hclsyntax.VisitAll(loop, func(node hclsyntax.Node) hcl.Diagnostics {
		switch n := node.(type) {
		case *hclsyntax.BinaryOpExpr:
			if n.Op == hclsyntax.OpEqual || n.Op == hclsyntax.OpNotEqual {
				compare(n.LHS, n.RHS)
			}
		case *hclsyntax.FunctionCallExpr:
			if n.Name == "contains" && len(n.Args) == 2 {
				compare(n.Args...)
			}
		}
		return nil
	})
}
