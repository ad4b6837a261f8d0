package schema_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/schema/validate"
)

const (
	draft4 = `"$schema":"http://json-schema.org/draft-04/schema#"`
	draft7 = `"$schema":"http://json-schema.org/draft-07/schema#"`
)

var repairs = []struct{ written, meant string }{
	// OpenAPI
	{`{"type":"number","nullable":true}`, `{"type":["number","null"]}`},
	{`{"type":["string","null"],"nullable":false}`, `{"type":["string","null"]}`},
	{`{"type":"string","enum":["a"],"nullable":true}`, `{"type":["string","null"],"enum":["a",null]}`},
	{`{"nullable":true}`, `{}`},
	{
		`{"title":"T","$ref":"#/$defs/d","nullable":true,"$defs":{"d":{}}}`,
		`{"title":"T","$defs":{"d":{}},"anyOf":[{"$ref":"#/$defs/d"},{"type":"null"}]}`,
	},
	{
		`{"properties":{"a":{"allOf":[{}],"items":[{}],"nullable":true},"b":{"$ref":"#/properties/a/items/0"}}}`,
		`{"properties":{"a":{"anyOf":[{"allOf":[{}],"prefixItems":[{}]},{"type":"null"}]},` +
			`"b":{"$ref":"#/properties/a/anyOf/0/prefixItems/0"}}}`,
	},
	{
		`{"$ref":"#/components/schemas/d","components":{"schemas":{"d":{"type":"int"}}}}`,
		`{"$ref":"#/components/schemas/d","components":{"schemas":{"d":{"type":"integer"}}}}`,
	},
	{`{"$schema":"https://spec.openapis.org/oas/3.1/dialect/base","examples":{"a":{"value":1}}}`, `{}`},
	// Older drafts
	{`{"minimum":0,"exclusiveMinimum":true,"maximum":9,"exclusiveMaximum":false}`, `{"exclusiveMinimum":0,"maximum":9}`},
	{`{"exclusiveMaximum":true}`, `{}`},
	{`{` + draft4 + `,"id":"urn:x","required":[]}`, `{` + draft7 + `,"$id":"urn:x","required":[]}`},
	{
		`{"required":["b"],"properties":{"a":{"required":true},"b":{"required":true},"c":{"required":false}}}`,
		`{"required":["b","a"],"properties":{"a":{},"b":{},"c":{}}}`,
	},
	{`{"items":[{}],"additionalItems":false}`, `{"prefixItems":[{}],"items":false}`},
	{`{"id":"User","properties":{"id":{"$id":"#/properties/id"},"a":{"$id":"#a"}}}`, `{"properties":{"id":{},"a":{"$anchor":"a"}}}`},
	// Other languages
	{`{"required":null,"properties":null,"enum":null,"items":null,"description":null,"default":null}`, `{"default":null}`},
	{`{"type":"","$ref":"","$schema":"","anyOf":[],"multipleOf":0}`, `{}`},
	{`{"properties":[],"$defs":[],"items":[],"additionalProperties":[]}`, `{"properties":{},"$defs":{},"items":{},"additionalProperties":{}}`},
	{`[]`, `{}`},
	{`{"properties":{"a":[],"b":null,"c":"str"},"required":{}}`, `{"properties":{"a":{},"b":{},"c":{"type":"string"}},"required":[]}`},
	{`{"required":{"0":"a","2":"b","3":"a"},"type":"object"}`, `{"required":["a","b"],"type":"object"}`},
	{`{"required":"a","enum":"b","allOf":{"type":"bool"}}`, `{"required":["a"],"enum":["b"],"allOf":[{"type":"boolean"}]}`},
	{`{"type":["INTEGER","int",null],"maxItems":"5","uniqueItems":"true"}`, `{"type":["integer","null"],"maxItems":5,"uniqueItems":true}`},
	{`{"type":"unknown"}`, `{}`},
	{`{"path":{"type":"str"},"id":{"type":"int"}}`, `{"properties":{"path":{"type":"string"},"id":{"type":"integer"}}}`},
	{`{"pattern":"\\A(?P<n>a)\\z","patternProperties":{"\\_":{}}}`, `{"pattern":"^(a)$","patternProperties":{"_":{}}}`},
	// References
	{`{"$ref":"#/definitions/d","$defs":{"d":{}}}`, `{"$ref":"#/$defs/d","$defs":{"d":{}}}`},
	{`{"items":{"$ref":"#/$defs/d","$defs":{"d":{}}}}`, `{"items":{"$ref":"#/items/$defs/d","$defs":{"d":{}}}}`},
	{`{"$ref":"#/$defs/a b","$defs":{"a b":{}}}`, `{"$ref":"#/$defs/a%20b","$defs":{"a b":{}}}`},
	// What is valid, what is data, and what may mean several things all stay.
	{`{` + draft7 + `,"items":[{}],"additionalItems":false}`, ``},
	{`{"default":{"nullable":true},"const":{"type":"int"},"enum":[{"required":null}],"$anchor":"a"}`, ``},
	{`{"properties":{"nullable":true,"required":false}}`, ``},
	{`{"type":"file","enum":[],"maxLength":-1,"pattern":"(","$schema":"urn:other"}`, ``},
	{`{"$ref":"#/$defs/d","items":{"$defs":{"d":{}}},"not":{"$defs":{"d":false}}}`, ``},
}

func TestRepair(t *testing.T) {
	for _, test := range repairs {
		written := testdraw.Parse(test.written)
		got := schema.Repair(written)
		if test.meant == "" && got != written || test.meant != "" && !exact.Equal(got, testdraw.Parse(test.meant)) {
			t.Errorf("Repair(%s)\n got %s\nwant %s", test.written, got.Raw, test.meant)
		}
	}
}

// checkRepair holds what a listing relies on, since it compiles no plain schema.
func checkRepair(s *exact.Node) error {
	repaired := schema.Repair(s)
	if _, err := exact.Parse(repaired.Raw); err != nil {
		return fmt.Errorf("%s became %s: %w", s.Raw, repaired.Raw, err)
	}
	pruned, _ := schema.Prune(repaired, false)
	for _, candidate := range []*exact.Node{s, repaired, pruned} {
		_, quick := validate.Check(candidate)
		if _, err := validate.Compile(candidate, validate.Output); (err == nil) != (quick == nil) {
			return fmt.Errorf("%s was taken to compile: %w", candidate.Raw, err)
		}
	}
	return nil
}

func FuzzRepair(f *testing.F) {
	for _, test := range repairs {
		for _, mutant := range slices.Concat(testdraw.Mutants(test.written, 30), testdraw.Mutants(test.meant, 30)) {
			f.Add(mutant)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := exact.Parse([]byte(text)); err == nil {
			if err := checkRepair(s); err != nil {
				t.Error(err)
			}
		}
	})
}

func TestRepairIsFinalAndPruningOnlyLoosens(t *testing.T) {
	testdraw.Check(t, 1000, func(t *rapid.T) {
		s := testdraw.OddSchema(t, 2)
		if err := checkRepair(s); err != nil {
			t.Fatal(err)
		}
		repaired := schema.Repair(s)
		strict, err := validate.Compile(s, validate.Output)
		pruned, _ := schema.Prune(schema.WithModernTuples(repaired), err == nil)
		loose, errPruned := validate.Compile(pruned, validate.Output)
		if errPruned != nil {
			t.Fatalf("%s was pruned to %s: %v", s.Raw, pruned.Raw, errPruned)
		}
		if err != nil {
			return
		}
		if again := schema.Repair(repaired); !exact.Equal(again, repaired) {
			t.Fatalf("%s became %s and then %s", s.Raw, repaired.Raw, again.Raw)
		}
		for range 20 {
			value := testdraw.Value(t, 2)
			if exact.Equal(pruned.Get("$schema"), repaired.Get("$schema")) && strict.Validate(value) == nil && loose.Validate(value) != nil {
				t.Fatalf("%s passes %s but not %s", value.Raw, s.Raw, pruned.Raw)
			}
		}
	})
}

func TestADeepAndLargeSchemaIsNotCopiedAtEachLevel(t *testing.T) {
	const levels = 100
	s := testdraw.Parse(strings.Repeat(`{"nullable":true,"items":`, levels) +
		`{"title":"` + strings.Repeat("a", 1<<20) + `"}` + strings.Repeat("}", levels))
	if schema.Repair(s) != s {
		t.Error("it was rewritten")
	}
}

func TestCompareReadsWhatWasMeant(t *testing.T) {
	for _, test := range []struct {
		before, after string
		subject       schema.Subject
		direction     schema.Direction
	}{
		{`{"type":"string"}`, `{"type":"string","nullable":true}`, schema.Type, schema.Wider},
		{`{"type":"string","nullable":true}`, `{"type":"string","nullable":false}`, schema.Type, schema.Narrower},
		{`{"minimum":0,"exclusiveMinimum":false}`, `{"minimum":0,"exclusiveMinimum":true}`, schema.Bound, schema.Narrower},
		{`{"properties":{}}`, `{"properties":{"a":{"required":true}}}`, schema.Required, schema.Both},
		{`{"properties":[],"required":null}`, `{"properties":{"a":{}},"required":null}`, schema.Property, schema.Wider},
		{`{"required":null}`, `{"required":["a"]}`, schema.Required, schema.Narrower},
		{`{"type":"int"}`, `{"type":"integer"}`, schema.Noise, 0},
		{`{"required":null}`, `{"required":[]}`, schema.Noise, 0},
		{`{"title":{"a":"One."}}`, `{"title":{"a":"Two."}}`, schema.Annotation, 0}, // though no repair keeps it
	} {
		found := schema.Compare(testdraw.Parse(test.before), testdraw.Parse(test.after))
		if len(found) != 1 || found[0].Subject != test.subject || found[0].Direction != test.direction {
			t.Errorf("%s to %s: %+v", test.before, test.after, found)
		}
	}
}

func TestCompareSeesIntoBareProperties(t *testing.T) {
	if !narrows(testdraw.Parse(`{"a":{"type":"string"}}`), testdraw.Parse(`{"a":{"type":"string","maxLength":1}}`)) {
		t.Error("a new bound was taken for a note")
	}
}

func TestNoChangeOfAnOddSchemaIsMissed(t *testing.T) {
	compatible := 0
	testdraw.Check(t, 3000, func(t *rapid.T) {
		before := testdraw.OddSchema(t, 2)
		var subschemas []*exact.Node
		for _, s := range schema.Walk(before) {
			subschemas = append(subschemas, s)
		}
		s := testdraw.OneOf(t, subschemas...)
		after := before.Replace(s, testdraw.WithOddKeyword(t, s, 1))
		if rapid.Bool().Draw(t, "undone") {
			before, after = after, before
		}
		if !exact.Equal(before, after) && len(schema.Compare(before, after)) == 0 {
			t.Fatalf("no difference between\n%s\n%s", before.Raw, after.Raw)
		}
		if checkIfCompatible(t, before, after) {
			compatible++
		}
	})
	if compatible < 200 {
		t.Errorf("only %d changes were called compatible, which proves little", compatible)
	}
}
