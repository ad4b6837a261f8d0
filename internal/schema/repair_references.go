package schema

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// mendReferences makes a reference that leads nowhere lead to the one definition of its name, if there is one.
// Generators mix up $defs, definitions and OpenAPI's components, and nest a model together with its $defs.
func (d *Document) mendReferences() *exact.Node {
	if d.hasInnerResources() {
		return d.root
	}
	places := make(map[string][]*exact.Path)
	for path, s := range Walk(d.root) {
		for _, keyword := range []string{"$defs", "definitions"} {
			for _, definition := range s.Get(keyword).Members() {
				places[definition.Name] = append(places[definition.Name], path.Member(keyword).Member(definition.Name))
			}
		}
	}
	return d.rewrite(func(_, s *exact.Node) *exact.Node {
		ref := s.Get("$ref").Text()
		target, pointer := d.Resolve(ref)
		named := places[definitionName(pointer)]
		const longest = 1000 // every reference would repeat it
		switch {
		case target != nil && escapeFragment(ref) != ref:
			return s.With("$ref", exact.String(escapeFragment(ref)))
		case target == nil && pointer != "" && len(named) == 1 && named[0].Len() <= longest:
			return s.With("$ref", referenceTo(named[0].String()))
		}
		return s
	})
}

// definitionName returns NAME of a pointer to where generators keep their definitions, and else "".
func definitionName(pointer string) string {
	switch p := jsontext.Pointer(pointer); p.Parent() {
	case "/$defs", "/definitions", "/components/schemas":
		return p.LastToken()
	}
	return ""
}

// hasInnerResources reports whether a subschema has an $id at which the pointers within it start.
func (d *Document) hasInnerResources() bool {
	for s := range d.Reachable() {
		if id := s.Get("$id").Text(); s != d.root && id != "" && id[0] != '#' {
			return true
		}
	}
	return false
}

// moves has, for each keyword that a repair moves, the pointer to its new place from its schema.
type moves map[*exact.Node]string

func (m moves) add(keyword *exact.Node, place string) {
	if keyword != nil && !strings.HasPrefix(m[keyword], "/anyOf/0/") {
		m[keyword] = place
	}
}

func (m moves) place(keyword *exact.Node) string {
	return cmp.Or(m[keyword], exact.Join("", keyword.Name))
}

// redirect returns s with its reference following what has moved.
func (m moves) redirect(d *Document, s *exact.Node) *exact.Node {
	target, pointer := d.Resolve(s.Get("$ref").Text())
	if target == nil {
		return s
	}
	var moved strings.Builder
	n := d.root
	for token := range jsontext.Pointer(pointer).Tokens() {
		n = d.step(n, token)
		moved.WriteString(cmp.Or(m[n], exact.Join("", token)))
	}
	if moved.String() == pointer {
		return s
	}
	return s.With("$ref", referenceTo(moved.String()))
}

func referenceTo(pointer string) *exact.Node {
	return exact.String(escapeFragment("#" + strings.ReplaceAll(pointer, "%", "%25")))
}

// escapeFragment escapes what no URI may have after its #, such as the space in the name of a generic type.
func escapeFragment(ref string) string {
	mustEscape := func(r rune) bool { return r <= ' ' || r == '\x7f' || r == '#' || r == '\\' }
	fragment, local := strings.CutPrefix(ref, "#")
	if !local || !strings.ContainsFunc(fragment, mustEscape) {
		return ref
	}
	escaped := []byte("#")
	for _, b := range []byte(fragment) {
		if mustEscape(rune(b)) {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		} else {
			escaped = append(escaped, b)
		}
	}
	return string(escaped)
}
