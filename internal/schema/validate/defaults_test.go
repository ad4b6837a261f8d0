package validate_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema/validate"
)

func TestDefaultsOnlyHelp(t *testing.T) {
	const (
		a      = `{"required":["a"],"properties":{"a":{"default":1}}}`
		b      = `{"required":["b"]}`
		needsC = `"required":["c"],"properties":{"c":{"default":1}}`
	)
	for _, test := range []struct {
		schema, value string
		passes        bool
	}{
		{`{"oneOf":[` + a + `,` + b + `]}`, `{"b":1}`, true},
		{`{"oneOf":[` + a + `,` + b + `]}`, `{}`, true},
		{`{"oneOf":[` + a + `,` + b + `]}`, `{"a":1,"b":1}`, false},
		{`{"oneOf":[` + a + `,` + b + `],` + needsC + `}`, `{"b":1}`, true},
		{`{"items":{"oneOf":[` + a + `,` + b + `]}}`, `[{},{"b":1}]`, true},
		{`{"oneOf":[{"$ref":"#/$defs/a"},` + b + `],"items":{"$ref":"#/$defs/a"},"$defs":{"a":` + a + `}}`, `{"b":1}`, true},
		{`{"not":` + a + `,` + needsC + `}`, `{}`, true},
		{`{"not":` + a + `}`, `{"a":1}`, false},
		{`{"if":` + a + `,"then":` + b + `,` + needsC + `}`, `{}`, true},
		{`{"if":` + a + `,"then":` + b + `}`, `{"a":1}`, false},
		{`{"if":` + a + `,"else":` + b + `}`, `{}`, true},
		{`{"contains":` + a + `,"maxContains":1}`, `[{"a":1},{}]`, true},
		{`{"properties":{"x y/é%":` + a + `}}`, `{"x y/é%":{}}`, true},
		{`{"required":["a","b"],"properties":{"a":{"default":1}}}`, `{}`, false},
	} {
		err := mustCompile(t, test.schema, validate.Input).Validate(testdraw.Parse(test.value))
		if (err == nil) != test.passes {
			t.Errorf("%s against %s: %v", test.value, test.schema, err)
		}
	}
	if mustCompile(t, a, validate.Output).Validate(exact.Object()) == nil {
		t.Error("a default stood in for a member of a result")
	}
}

// The library on its own is the oracle for what a schema accepts.
func TestWhatTheSchemaAcceptsPasses(t *testing.T) {
	defaulted := testdraw.Parse(`{"required":["a"],"properties":{"a":{"default":1}}}`)
	testdraw.Check(t, 1000, func(t *rapid.T) {
		branches := exact.Array(testdraw.Schema(t, 2, false), defaulted)
		schema := testdraw.Schema(t, 2, false).With(testdraw.OneOf(t, "oneOf", "anyOf", "allOf"), branches)
		if rapid.Bool().Draw(t, "negated") {
			schema = exact.Object(schema.Named("not"))
		}
		decode := func(n *exact.Node) any {
			value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(n.Raw))
			return value
		}
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource("test:///s", decode(schema)); err != nil {
			t.Fatal(err)
		}
		oracle, err := compiler.Compile("test:///s")
		if err != nil {
			t.Skip("the schema is invalid")
		}
		input, errInput := validate.Compile(schema, validate.Input)
		output, errOutput := validate.Compile(schema, validate.Output)
		if err := errors.Join(errInput, errOutput); err != nil {
			t.Fatal(err)
		}
		for range 20 {
			value := testdraw.Value(t, 2)
			accepted := oracle.Validate(decode(value)) == nil
			if accepted != (output.Validate(value) == nil) || accepted && input.Validate(value) != nil {
				t.Fatalf("%s against %s: the library's verdict is %v", value.Raw, schema.Raw, accepted)
			}
		}
	})
}
