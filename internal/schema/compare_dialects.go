package schema

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// sameInAnyDialect reports whether a change of $schema leaves the meaning as it is.
func (c *comparison) sameInAnyDialect(p exact.Pair) bool {
	known := []string{"draft-06/schema", "draft-07/schema", "draft/2019-09/schema", "draft/2020-12/schema"}
	for _, dialect := range []*exact.Node{p.Before, p.After} {
		uri := strings.Replace(strings.TrimSuffix(dialect.Text(), "#"), "http://", "https://", 1)
		if dialect != nil && !slices.Contains(known, strings.TrimPrefix(uri, "https://json-schema.org/")) {
			return false
		}
	}
	return c.dialectFree()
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
