package schema

import (
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// sameInAnyDialect reports whether a change of $schema leaves the meaning as it is.
func (c *comparison) sameInAnyDialect(p exact.Pair) bool {
	isStandard := func(declared *exact.Node) bool {
		_, standard := draftOf(declared)
		return declared == nil || standard
	}
	return isStandard(p.Before) && isStandard(p.After) && c.dialectFree()
}

// dialectFree reports whether the schemas use only keywords that all dialects read alike.
func dialectFree(roots ...*exact.Node) bool {
	for _, root := range roots {
		for _, s := range Walk(root) {
			hasRef := s.Get("$ref") != nil
			if slices.ContainsFunc(s.Children, func(k *exact.Node) bool { return dependsOnDialect(k, hasRef) }) {
				return false
			}
		}
	}
	return true
}

// dependsOnDialect reports whether a keyword means something else in another dialect.
func dependsOnDialect(keyword *exact.Node, besideRef bool) bool {
	switch keyword.Name {
	case "prefixItems", "additionalItems", "dependentRequired", "dependentSchemas", "dependencies",
		"unevaluatedItems", "unevaluatedProperties", "minContains", "maxContains", "if":
		return true
	case "items":
		return keyword.Kind() == '['
	}
	// Draft-07 ignores whatever stands beside a $ref.
	return keyword.Name != "$ref" && constrains(keyword) && besideRef
}
