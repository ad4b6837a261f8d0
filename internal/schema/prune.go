package schema

import (
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// Prune returns s without the keywords that are not plain, and their names. What is left accepts more, not less.
// Of a schema that is valid, it takes only the patterns, which clients compile with engines of their own.
func Prune(s *exact.Node, valid bool) (pruned *exact.Node, removed []string) {
	const rounds = 3 // a reference may have led into what went in the round before
	for range rounds {
		in := newInspection(s)
		before := len(removed)
		s = NewDocument(s).rewrite(func(original, s *exact.Node) *exact.Node {
			var faulty []string
			for _, k := range original.Children {
				isPattern := k.Name == "pattern" || k.Name == "patternProperties"
				if (isPattern || !valid) && !in.keyword(original, k) {
					faulty = append(faulty, k.Name)
				}
			}
			removed = append(removed, faulty...)
			return loosen(original, s, faulty)
		})
		if len(removed) == before {
			break
		}
	}
	slices.Sort(removed)
	return s, slices.Compact(removed)
}

// loosen removes some keywords from s, and those that would refuse more because they or a subschema accept more.
func loosen(original, s *exact.Node, keywords []string) *exact.Node {
	changed := func(keyword string) bool { return s.Get(keyword) != original.Get(keyword) }
	for _, condition := range []string{"not", "if", "contains"} {
		if changed(condition) {
			keywords = append(keywords, condition)
		}
	}
	if changed("oneOf") {
		keywords = append(keywords, "oneOf")
		if s.Get("anyOf") == nil {
			s = s.With("anyOf", s.Get("oneOf"))
		}
	}
	if slices.Contains(keywords, "patternProperties") || slices.Contains(keywords, "properties") {
		keywords = append(keywords, "additionalProperties", "unevaluatedProperties")
	}
	return without(s, keywords...)
}
