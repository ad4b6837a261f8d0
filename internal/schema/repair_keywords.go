package schema

import (
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema/pattern"
)

// repairKeyword returns the value that a keyword was meant to have, or nil if it was meant to be absent.
func repairKeyword(k *exact.Node) *exact.Node {
	f := formOf(k.Name)
	if f != anyValue && meansAbsent(f, k) {
		return nil
	}
	switch f {
	case oneSchema:
		if k.Name == "items" && len(k.Elements()) > 0 {
			return k.Map(asSchema)
		}
		return asSchema(k)
	case schemaList:
		return asList(k).Map(asSchema)
	case schemaMap:
		if k.Name == "patternProperties" {
			k = withPortableNames(k)
		}
		return asMap(k).Map(asSchema)
	case nameLists:
		return asMap(k)
	case nameList:
		if kind := asFlag(k).Kind(); kind == 't' || kind == 'f' {
			return nil // the object that has this property takes it in
		}
		return asSet(k)
	case valueList:
		return asSet(k)
	case typeNames:
		return asTypes(k)
	case number, count:
		return asNumber(k)
	case flag:
		return asFlag(k)
	case expression:
		if translated, _ := pattern.Translate(k.Text()); translated != k.Text() {
			return exact.String(translated)
		}
	case dialect:
		return standardDialect(k)
	}
	if f.isNote() && !newInspection(nil).keyword(nil, k) {
		return nil // it has no say in what passes
	}
	return k
}

// meansAbsent recognises what a struct holds in a field that was never set, where the keyword cannot have that value.
func meansAbsent(f form, k *exact.Node) bool {
	switch {
	case k.Kind() == 'n':
		return true
	case f == schemaList || f == typeNames:
		return k.IsEmpty() || string(k.Raw) == `""`
	case f == reference || f == identifier:
		return string(k.Raw) == `""`
	}
	return k.Name == "multipleOf" && string(k.Raw) == "0"
}

func asMap(n *exact.Node) *exact.Node {
	if n.Kind() == '[' && n.IsEmpty() {
		return exact.Object()
	}
	return n
}

// asSchema also reads the name of a type, as in "items": "string".
func asSchema(n *exact.Node) *exact.Node {
	if n.Kind() == 'n' {
		return exact.Object()
	}
	if name := typeNamed(n.Text()); isType(name) {
		return exact.Object(exact.String(name).Named("type"))
	}
	return asFlag(asMap(n))
}

// asList reads a lone value, which R and PowerShell write for a list of one,
// and an object of indices, which PHP writes for a list with gaps.
func asList(n *exact.Node) *exact.Node {
	switch {
	case n == nil || n.Kind() == '[':
		return n
	case n.Kind() == '{' && all(n.Children, func(m *exact.Node) bool { return isIndex(m.Name) }):
		return exact.Array(n.Children...)
	}
	return exact.Array(n)
}

func asSet(n *exact.Node) *exact.Node {
	list := asList(n)
	if n.Kind() == '{' && len(list.Children) == 1 && list.Children[0] == n {
		return n // it may map names to values
	}
	if values := distinct(list.Children); len(values) < len(list.Children) {
		return exact.Array(values...)
	}
	return list
}

func asFlag(n *exact.Node) *exact.Node {
	if text := n.Text(); text == "true" || text == "false" {
		return literal(text)
	}
	return n
}

// asNumber reads a number in quotes, as Protocol Buffers write one of 64 bits.
func asNumber(n *exact.Node) *exact.Node {
	if n.Kind() != '"' {
		return n
	}
	if value, _ := exact.Parse([]byte(n.Text())); value.Kind() == '0' {
		return value
	}
	return n
}

// asTypes returns nil if any value will do.
func asTypes(n *exact.Node) *exact.Node {
	anything := false
	standard := func(e *exact.Node) *exact.Node {
		name := typeNamed(e.Text())
		anything = anything || name == "any"
		switch {
		case e.Kind() == 'n': // YAML's reading of an unquoted null
			return exact.String("null")
		case name == e.Text() || !isType(name):
			return e
		}
		return exact.String(name)
	}
	types := standard(n)
	if n.Kind() == '[' {
		types = asSet(n.Map(standard))
	}
	if anything {
		return nil
	}
	return types
}

// typeNamed returns JSON Schema's name for what a programming language calls a type, or "any".
func typeNamed(name string) string {
	name = strings.ToLower(name)
	switch name {
	case "str":
		return "string"
	case "int", "int32", "int64", "long":
		return "integer"
	case "float", "float32", "float64", "double":
		return "number"
	case "bool":
		return "boolean"
	case "dict", "map":
		return "object"
	case "list":
		return "array"
	case "none", "nonetype":
		return "null"
	case "unknown", "mixed":
		return "any"
	}
	return name
}

// withPortableNames translates the patterns of patternProperties, unless two of them would become one.
func withPortableNames(k *exact.Node) *exact.Node {
	var members []*exact.Node
	changed, seen := false, make(map[string]bool)
	for _, m := range k.Members() {
		name, _ := pattern.Translate(m.Name)
		changed = changed || name != m.Name
		seen[name] = true
		members = append(members, m.Named(name))
	}
	if !changed || len(seen) < len(members) {
		return k
	}
	return exact.Object(members...)
}
