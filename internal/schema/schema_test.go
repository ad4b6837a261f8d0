package schema_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/schema/validate"
)

func doubling(last string) *exact.Node {
	var defs strings.Builder
	for i := range 60 {
		fmt.Fprintf(&defs, `"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]},`, i, i+1)
	}
	return testdraw.Parse(`{"$ref":"#/$defs/d0","$defs":{` + defs.String() + `"d60":` + last + `}}`)
}

func TestDoublingReferencesAreBounded(t *testing.T) {
	v, err := validate.Compile(doubling(`{}`), validate.Input)
	if err != nil {
		t.Fatal(err)
	}
	if err := v.Validate(exact.Object()); !errors.Is(err, validate.ErrTooCostly) {
		t.Errorf("got %v", err)
	}
	renamed := testdraw.Parse(strings.ReplaceAll(string(doubling(`{"minimum":1}`).Raw), `/d`, `/e`))
	renamed = testdraw.Parse(strings.ReplaceAll(string(renamed.Raw), `"d`, `"e`))
	if !narrows(doubling(`{}`), renamed) {
		t.Error("what was not compared to the end was called compatible")
	}
}

func narrows(before, after *exact.Node) bool {
	for _, d := range schema.Compare(before, after) {
		if d.Direction&schema.Narrower != 0 && !d.Unused {
			return true
		}
	}
	return false
}

// The validator is the oracle: if a change is not called narrower, no value stops passing.
func TestCompatibleMeansNoValueIsLost(t *testing.T) {
	compatible := 0
	testdraw.Check(t, 4000, func(t *rapid.T) {
		before := testdraw.Schema(t, 3, true).With("$defs", exact.Object(testdraw.Schema(t, 1, false).Named("d")))
		after := editSchema(t, before)
		if rapid.Bool().Draw(t, "twice") {
			after = editSchema(t, after)
		}
		if checkIfCompatible(t, before, after) {
			compatible++
		}
	})
	if compatible < 500 {
		t.Errorf("only %d changes were called compatible, which proves little", compatible)
	}
}

// checkIfCompatible reports whether a change is called compatible, and then fails if it rejects a value that passed.
func checkIfCompatible(t *rapid.T, before, after *exact.Node) bool {
	old, errOld := validate.Compile(before, validate.Output)
	now, errNow := validate.Compile(after, validate.Output)
	if errOld != nil || errNow != nil || narrows(before, after) || addsUnmentioned(before, after) {
		return false
	}
	for range 40 {
		if value := testdraw.Value(t, 2); old.Validate(value) == nil && now.Validate(value) != nil {
			t.Fatalf("%s passes\n%s\nbut not\n%s", value.Raw, before.Raw, after.Raw)
		}
	}
	return true
}

// addsUnmentioned finds the one assumed case: a new property of an object that says nothing of extras.
func addsUnmentioned(before, after *exact.Node) bool {
	for _, d := range schema.Compare(before, after) {
		if i := strings.LastIndex(d.Path, "/properties/"); d.Subject == schema.Property && i >= 0 {
			if object := before.At(d.Path[:i]); object != nil && object.Get("additionalProperties") == nil {
				return true
			}
		}
	}
	return false
}

func editSchema(t *rapid.T, root *exact.Node) *exact.Node {
	var subschemas []*exact.Node
	for path, n := range root.All("") {
		if n.Kind() == '{' && n.Name != "properties" && n.Name != "$defs" && !strings.Contains(path, "default") {
			subschemas = append(subschemas, n)
		}
	}
	s := testdraw.OneOf(t, subschemas...)
	var edited *exact.Node
	switch kind := rapid.IntRange(0, 5).Draw(t, "edit"); {
	case kind <= 1 && len(s.Children) > 0:
		edited = s.With(testdraw.OneOf(t, s.Children...).Name, nil)
	case kind == 2:
		edited = exact.Object(exact.Array(s.With("$defs", nil), testdraw.Schema(t, 1, false)).Named(testdraw.OneOf(t, "anyOf", "oneOf")), s.Get("$defs"))
	case kind == 3 && s.Get("$ref") != nil && root.At("/$defs/d") != nil:
		edited = root.At("/$defs/d").With("$defs", s.Get("$defs"))
	default:
		edited = testdraw.WithKeyword(t, s, 1, false)
	}
	return root.Replace(s, edited)
}

func TestForModel(t *testing.T) {
	for input, want := range map[string]string{
		`{"type":"object","properties":{"a":{}}}`: `{"type":"object","properties":{"a":{}}}`,
		`{}`:                                `{"type":"object","properties":{}}`,
		`{"$schema":"s"}`:                   `{"type":"object","$schema":"s","properties":{}}`,
		`{"properties":{}}`:                 `{"type":"object","properties":{}}`,
		`{"type":{"type":"string"}}`:        `{"type":"object","properties":{"type":{"type":"string"}}}`,
		`{"type":"string"}`:                 ``,
		`{"anyOf":[{"type":"object"}]}`:     ``,
		`{"type":"object","properties":[]}`: ``,
		`[]`:                                ``,
	} {
		if got, _ := schema.ForModel(testdraw.Parse(input)); string(got.JSON()) != want {
			t.Errorf("ForModel(%s) = %s, want %s", input, got.JSON(), want)
		}
	}
}
