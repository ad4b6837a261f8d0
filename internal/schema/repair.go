package schema

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// Repair returns a schema as its generator meant it, in standard JSON Schema. It rewrites only what has one meaning,
// such as OpenAPI's nullable, the booleans of old drafts, and what other languages write for an empty or absent
// value. The rest stays for a validator to refuse. A schema that needs nothing is returned itself.
func Repair(s *exact.Node) *exact.Node {
	if s == nil || IsPlain(s) {
		return s
	}
	if s.Kind() != '{' {
		if s.IsEmpty() || s.Kind() == 't' {
			return exact.Object()
		}
		return s
	}
	if isShape(s) {
		s = exact.Object(s.Named("properties"))
	}
	s = NewDocument(s).mendReferences()
	r := &repair{doc: NewDocument(s), moves: make(moves)}
	r.draft, _ = draftOf(s.Get("$schema"))
	repaired := r.doc.rewrite(r.schema)
	if len(r.moves) == 0 {
		return repaired
	}
	// Only now is it known where all references have to lead.
	return r.doc.rewrite(func(original, s *exact.Node) *exact.Node {
		return r.schema(original, r.moves.redirect(r.doc, s))
	})
}

// isShape is [isBareProperties] for a schema that cannot be anything else.
func isShape(s *exact.Node) bool {
	return isBareProperties(s) && slices.ContainsFunc(s.Children, func(m *exact.Node) bool {
		return m.Name != "items" && m.Name != "default" && m.Get("type").Kind() == '"'
	})
}

type repair struct {
	doc   *Document
	draft draft
	moves moves
}

func (r *repair) schema(original, s *exact.Node) *exact.Node {
	s = s.Map(repairKeyword)
	s = withRequiredProperties(original, s)
	s = withExclusiveBound(s, "minimum", "exclusiveMinimum")
	s = withExclusiveBound(s, "maximum", "exclusiveMaximum")
	s = r.withIdentifier(s)
	s = r.withTuple(original, s)
	return r.withNull(original, s)
}

// withRequiredProperties lists the properties that say "required": true of themselves, as draft-03 had it.
func withRequiredProperties(original, s *exact.Node) *exact.Node {
	var names []*exact.Node
	for _, property := range original.Get("properties").Members() {
		if asFlag(property.Get("required")).Kind() == 't' {
			names = append(names, exact.String(property.Name))
		}
	}
	listed := s.Get("required")
	if names == nil || listed != nil && listed.Kind() != '[' {
		return s
	}
	return s.With("required", exact.Array(distinct(slices.Concat(listed.Elements(), names))...))
}

// withExclusiveBound rewrites the flag with which draft-04 and OpenAPI 3.0 exclude a bound itself.
func withExclusiveBound(s *exact.Node, bound, exclusive string) *exact.Node {
	switch asFlag(s.Get(exclusive)).Kind() {
	case 't':
		return without(s.With(exclusive, s.Get(bound)), bound)
	case 'f':
		return without(s, exclusive)
	}
	return s
}

// withIdentifier rewrites id and $id as the schema's draft has them. Since draft-06, id is only a generator's note.
func (r *repair) withIdentifier(s *exact.Node) *exact.Node {
	if old := s.Get("id"); r.draft == draft4 && old.Kind() == '"' && s.Get("$id") == nil {
		s = s.With("$id", old)
	}
	s = without(s, "id")
	anchor, isFragment := strings.CutPrefix(s.Get("$id").Text(), "#")
	switch {
	case !isFragment:
		return s
	case anchor == "" || anchor[0] == '/':
		return without(s, "$id") // it only says where the subschema is
	case r.draft >= draft2019 && s.Get("$anchor") == nil:
		return without(s, "$id").With("$anchor", exact.String(anchor))
	}
	return s
}

// withTuple rewrites a list of items in a schema of 2020-12, which has other keywords for it.
func (r *repair) withTuple(original, s *exact.Node) *exact.Node {
	items := s.Get("items")
	if r.draft != draft2020 || items.Kind() != '[' || s.Get("prefixItems") != nil {
		return s
	}
	r.moves.add(original.Get("items"), "/prefixItems")
	r.moves.add(original.Get("additionalItems"), "/items")
	return without(s.With("prefixItems", items).With("items", s.Get("additionalItems")), "additionalItems")
}

// withNull rewrites OpenAPI's nullable. Its generators mean that null passes, whatever else the schema says.
func (r *repair) withNull(original, s *exact.Node) *exact.Node {
	nullable := asFlag(s.Get("nullable")).Kind() == 't'
	s = without(s, "nullable")
	if !nullable {
		return s
	}
	appliesToNull := func(k *exact.Node) bool {
		return slices.Contains([]string{"$ref", "$dynamicRef", "allOf", "anyOf", "oneOf", "not", "if", "const"}, k.Name)
	}
	if !slices.ContainsFunc(s.Children, appliesToNull) {
		return withValue(withValue(s, "type", exact.String("null")), "enum", literal("null"))
	}

	var outer, inner []*exact.Node
	for _, k := range s.Children {
		if constrains(k) && (formOf(k.Name) != identifier || strings.HasSuffix(k.Name, "Ref")) {
			inner = append(inner, k)
		} else {
			outer = append(outer, k)
		}
	}
	for _, k := range original.Children {
		if constrains(k) {
			r.moves.add(k, "/anyOf/0"+r.moves.place(k))
		}
	}
	null := exact.Object(exact.String("null").Named("type"))
	return exact.Object(append(outer, exact.Array(exact.Object(inner...), null).Named("anyOf"))...)
}

// withValue adds to the types or values that s allows, if it names any.
func withValue(s *exact.Node, keyword string, value *exact.Node) *exact.Node {
	allowed := asList(s.Get(keyword))
	if allowed.Kind() != '[' {
		return s
	}
	return s.With(keyword, exact.Array(distinct(append(slices.Clone(allowed.Children), value))...))
}
