// Package testdraw has what the property tests share: a fixed seed, and JSON to edit.
package testdraw

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// Check runs a property n times from a fixed seed. -rapid.seed and -rapid.checks override both.
func Check(t *testing.T, n int, property func(*rapid.T)) {
	t.Helper()
	defaults := map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(n), "rapid.nofailfile": "true"}
	for name, value := range defaults {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = f.Value.Set(value)
			defer func() { _ = f.Value.Set(f.DefValue) }()
		}
	}
	rapid.Check(t, property)
}

// Parse parses JSON that a test has written.
func Parse(text string) *exact.Node {
	node, err := exact.Parse([]byte(text))
	if err != nil {
		panic(fmt.Sprintf("%v in %s", err, text))
	}
	return node
}

// OneOf draws one of the items.
func OneOf[T any](t *rapid.T, items ...T) T { return rapid.SampledFrom(items).Draw(t, "choice") }

// Value draws any JSON value. Its member names include schema keywords, which are only data here.
func Value(t *rapid.T, depth int) *exact.Node {
	var children []*exact.Node
	kind := rapid.IntRange(0, 3).Draw(t, "kind")
	switch {
	case depth == 0 || kind < 2:
		return Parse(OneOf(t,
			`null`, `true`, `false`, `0`, `1`, `2`, `-3`, `2.5`, `10`, `""`, `"a"`, `"b"`, `"abc"`, `"é\n"`))
	case kind == 2:
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			children = append(children, Value(t, depth-1))
		}
		return exact.Array(children...)
	}
	for _, name := range []string{"a", "b", "enum"} {
		if rapid.Bool().Draw(t, "present") {
			children = append(children, Value(t, depth-1).Named(name))
		}
	}
	return exact.Object(children...)
}

// Schema draws a valid schema over the values that [Value] draws. With refs, it may refer to #/$defs/d.
func Schema(t *rapid.T, depth int, refs bool) *exact.Node {
	s := exact.Object()
	for range rapid.IntRange(0, 3).Draw(t, "keywords") {
		s = WithKeyword(t, s, depth, refs)
	}
	return s
}

// WithKeyword returns s with one keyword added or replaced.
func WithKeyword(t *rapid.T, s *exact.Node, depth int, refs bool) *exact.Node {
	sub := func() *exact.Node { return Schema(t, depth-1, refs) }
	kind := rapid.IntRange(0, 9).Draw(t, "keyword")
	switch {
	case depth > 0 && kind == 0:
		return s.With(OneOf(t, "anyOf", "anyOf", "oneOf", "allOf"), exact.Array(sub(), sub()))
	case depth > 0 && kind == 1:
		return s.With(OneOf(t, "items", "items", "not", "additionalProperties", "contains", "if", "then"), sub())
	case depth > 0 && kind <= 3:
		// Explicit extras, since a comparison assumes that callers send nothing unmentioned.
		properties := s.Get("properties").With(OneOf(t, "a", "b", "enum"), sub())
		return s.With("properties", properties).With("additionalProperties", Parse(OneOf(t, "true", "true", "false")))
	case refs && kind == 4:
		return s.With("$ref", exact.String("#/$defs/d"))
	}
	member := Parse(OneOf(t,
		`{"type":"string"}`, `{"type":"integer"}`, `{"type":"number"}`, `{"type":"object"}`, `{"type":"array"}`,
		`{"type":["string","null"]}`, `{"enum":["a",1]}`, `{"enum":["a","b",1,2]}`, `{"const":"a"}`,
		`{"minimum":1}`, `{"minimum":2}`, `{"maximum":2}`, `{"exclusiveMinimum":0}`,
		`{"minLength":1}`, `{"maxLength":1}`, `{"minItems":1}`, `{"maxItems":2}`, `{"uniqueItems":true}`,
		`{"multipleOf":2}`, `{"pattern":"^a"}`, `{"required":["a"]}`, `{"required":["a","b"]}`,
		`{"description":"Some words."}`, `{"default":{"enum":[1,2]}}`, `{"additionalProperties":false}`,
	)).Children[0]
	return s.With(member.Name, member)
}

// Tool draws a tool's definition.
func Tool(t *rapid.T) *exact.Node {
	input := Schema(t, 2, true).With("$defs", exact.Object(Schema(t, 1, false).Named("d")))
	return exact.Object(
		exact.String("t").Named("name"),
		exact.String("Does a thing.").Named("description"),
		input.Named("inputSchema"),
		Schema(t, 1, false).Named("outputSchema"),
		Parse(`{"readOnlyHint":true,"title":"T"}`).Named("annotations"),
		Value(t, 2).Named("x-vendor"),
	)
}

// Edit returns a tool with one value replaced, removed or added, and the pointer to it.
func Edit(t *rapid.T, tool *exact.Node) (*exact.Node, string) {
	var paths []string
	for path := range tool.All("") {
		if path != "/name" {
			paths = append(paths, path)
		}
	}
	path := OneOf(t, paths...)
	n := tool.At(path)
	fresh := Parse(OneOf(t, `"fresh"`, `9007199254740993`, `{"fresh":null}`, `["fresh"]`))
	rebuild := exact.Array
	if n.Kind() == '{' {
		rebuild = exact.Object
		fresh = fresh.Named(OneOf(t, "fresh", "Description", "x/~"))
	}
	edit := rapid.IntRange(0, 2).Draw(t, "edit")
	switch {
	case edit == 0 && len(n.Children) > 0 && path != "":
		i := rapid.IntRange(0, len(n.Children)-1).Draw(t, "index")
		return tool.Replace(n, rebuild(slices.Delete(slices.Clone(n.Children), i, i+1)...)), path
	case edit == 1 && (n.Kind() == '{' || n.Kind() == '['), path == "":
		return tool.Replace(n, rebuild(append(slices.Clone(n.Children), fresh)...)), path
	}
	return tool.Replace(n, fresh), path
}
