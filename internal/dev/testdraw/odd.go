package testdraw

import (
	"strings"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// OddSchema draws a schema as generators really write them: in other dialects, with other languages' empty values,
// and at times beyond repair.
func OddSchema(t *rapid.T, depth int) *exact.Node {
	s := oddSubschema(t, depth).With("$defs", exact.Object(oddSubschema(t, 1).With("$ref", nil).Named("d")))
	const draft = "http://json-schema.org/draft-0"
	if dialect := OneOf(t, "", "", "", draft+"4/schema#", draft+"7/schema#"); dialect != "" {
		s = s.With("$schema", exact.String(dialect))
	}
	return s
}

func oddSubschema(t *rapid.T, depth int) *exact.Node {
	s := Schema(t, 0, true)
	for range rapid.IntRange(0, 3).Draw(t, "oddities") {
		s = WithOddKeyword(t, s, depth)
	}
	return s
}

// WithOddKeyword is [WithKeyword] for [OddSchema].
func WithOddKeyword(t *rapid.T, s *exact.Node, depth int) *exact.Node {
	sub := func() *exact.Node { return oddSubschema(t, depth-1) }
	kind := rapid.IntRange(0, 9).Draw(t, "keyword")
	switch {
	case depth > 0 && kind == 0:
		return s.With(OneOf(t, "anyOf", "oneOf", "allOf", "items", "prefixItems"), exact.Array(sub(), sub()))
	case depth > 0 && kind == 1:
		return s.With(OneOf(t, "items", "not", "additionalProperties", "additionalItems", "allOf"), sub())
	case depth > 0 && kind <= 4:
		properties := s.Get("properties").With(OneOf(t, "a", "b"), sub())
		return s.With("properties", properties).With("additionalProperties", Parse(OneOf(t, "true", "false")))
	}
	member := Parse(OneOf(t,
		`{"nullable":true}`, `{"nullable":true}`, `{"nullable":false}`, `{"required":true}`, `{"required":false}`,
		`{"required":null}`, `{"required":"a"}`, `{"required":{}}`, `{"required":["a","a"]}`, `{"properties":[]}`,
		`{"properties":null}`, `{"type":"int"}`, `{"type":"STRING"}`, `{"type":"any"}`, `{"type":"text"}`,
		`{"type":"object"}`, `{"type":["object","null"]}`, `{"enum":null}`, `{"enum":[]}`, `{"enum":"a"}`,
		`{"exclusiveMinimum":true}`, `{"exclusiveMinimum":false}`, `{"minimum":1}`, `{"minimum":"2"}`, `{"items":[]}`,
		`{"anyOf":[]}`, `{"id":"x"}`, `{"$id":"urn:x"}`, `{"$id":"#/a"}`, `{"$ref":"#/definitions/d"}`,
		`{"$ref":"#/gone"}`, `{"$ref":"#/properties/a/items/0"}`, `{"description":null}`, `{"title":1}`,
		`{"examples":{}}`, `{"pattern":"^(?P<n>a)\\Z"}`, `{"pattern":"(?i)A"}`, `{"pattern":"("}`, `{"$async":true}`,
		`{"patternProperties":{"\\Aa":false}}`, `{"multipleOf":0}`, `{"maxLength":-1}`, `{"properties":{"a":true}}`,
	)).Children[0]
	return s.With(member.Name, member)
}

// PatternPieces returns pieces of the regular expressions of several languages.
func PatternPieces() []string {
	return strings.Fields(`a z 0 1 é _ - - , : = ! < > ^ $ . | * + ? { } {1} {1,} {1,2} ( ) ) (?: (?= (?<! (?<n> (?P<m>
		[ [ [^ ] ] [:digit:] [:word:] \ \\ \d \W \b \B \- \_ \, \: \= \1 \0 \A \z \n \] \pL \P{Nd} \p{LC} \x41 \x{e9} \k`)
}
