package schema

import "github.com/mcpctl/mcpctl/internal/exact"

// IsDefinitions reports whether a keyword holds schemas that count only where they are referred to.
func IsDefinitions(keyword *exact.Node) bool {
	return (keyword.Name == "$defs" || keyword.Name == "definitions") && keyword.Kind() == '{'
}

// UnusedDefinitions returns those at the top of a schema that no reference leads into, directly or through others.
// It returns none if there is a reference that it cannot follow.
func UnusedDefinitions(root *exact.Node) map[*exact.Node]bool {
	unused := make(map[*exact.Node]bool)
	owners := make(map[*exact.Node]*exact.Node) // of each value within a definition
	var pending []*exact.Node
	for _, keyword := range root.Members() {
		if !IsDefinitions(keyword) {
			pending = append(pending, keyword)
			continue
		}
		for _, definition := range keyword.Children {
			unused[definition] = true
			for _, n := range definition.Walk() {
				owners[n] = definition
			}
		}
	}
	if len(unused) == 0 {
		return nil
	}
	doc := NewDocument(root)
	for ; len(pending) > 0; pending = pending[1:] {
		for _, n := range pending[0].Walk() {
			if n.Kind() != '"' || n.Name != "$ref" && n.Name != "$dynamicRef" {
				continue
			}
			target, _ := doc.Resolve(n.Text())
			if target == nil {
				return nil
			}
			if owner := owners[target]; unused[owner] {
				delete(unused, owner)
				pending = append(pending, owner)
			}
		}
	}
	return unused
}
