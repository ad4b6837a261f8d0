package schema

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// Prune returns s without the keywords that are not plain, and their names. What is left accepts more, not less.
// A schema that is valid keeps its anchors and their like. It still loses patterns that not every engine compiles.
func Prune(s *exact.Node, valid bool) (pruned *exact.Node, removed []string) {
	const rounds = 3 // a reference may have led into what went in the round before
	for range rounds {
		in := newInspection(s)
		before := len(removed)
		doc := NewDocument(s)
		nested := doc.hasInnerResources()
		s = doc.rewrite(func(original, s *exact.Node) *exact.Node {
			var faulty []string
			for _, k := range original.Children {
				isKept := valid && (isAdvanced(k) || k.Name == "$ref" && (nested || doc.mayResolve(k.Text())))
				if isKept || in.keyword(original, k) {
					continue
				}
				removed = append(removed, k.Name)
				if k.Name == "properties" && k.Kind() == '{' {
					s = s.With(k.Name, s.Get(k.Name).Map(orAnything)) // the sound ones stay
				} else {
					faulty = append(faulty, k.Name)
				}
			}
			return loosen(original, s, faulty)
		})
		if len(removed) == before {
			break
		}
	}
	slices.Sort(removed)
	return s, slices.Compact(removed)
}

func orAnything(s *exact.Node) *exact.Node {
	if !isSchema(s) {
		return exact.Object()
	}
	return s
}

// isAdvanced reports whether a keyword that is not plain may yet be valid in every draft.
func isAdvanced(k *exact.Node) bool {
	f := formOf(k.Name)
	return f == identifier || f == anyValue || f == valueList && k.Kind() == '['
}

// mayResolve is false for a pointer that leads nowhere. A validator overlooks one in a part that it has no use for.
func (d *Document) mayResolve(ref string) bool {
	target, pointer := d.Resolve(ref)
	return target != nil || !strings.HasPrefix(pointer, "/")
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
