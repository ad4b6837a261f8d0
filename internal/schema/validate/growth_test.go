package validate_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/schema/validate"
)

// members returns n members of an object, each made from a format and its number.
func members(n int, format string) string {
	all := make([]string, n)
	for i := range all {
		all[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(all, ",")
}

func numbers(n int) string { return "[" + strings.Repeat("1,", n-1) + "1]" }

func mustCompile(t testing.TB, source string, use validate.Use) *validate.Validator {
	t.Helper()
	v, err := validate.Compile(testdraw.Parse(source), use)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestLargeSchemasAreRefused(t *testing.T) {
	under := func(name string, n int) string {
		return `{"properties":{"` + name + `":{"properties":{` + members(n, `"p%d":{}`) + `}}}}`
	}
	for want, schema := range map[string]string{
		"8 MiB in all":         under(strings.Repeat("n", 100_000), 10_000),
		"256 bytes on average": under(strings.Repeat("n", 2000), 1000),
		"20,000 objects":       under("n", 20_000),
		"2,000 different":      `{"properties":{` + members(2001, `"p%d":{"$ref":"#/x/%[1]d"}`) + `}}`,
	} {
		_, err := validate.Compile(testdraw.Parse(schema), validate.Input)
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
	mustCompile(t, under(strings.Repeat("n", 20_000), 3), validate.Input)
	mustCompile(t, under("n", 2000), validate.Input)
}

func TestAMismatchCostsLittleMoreThanItsValue(t *testing.T) {
	const n = 200_000
	deep := strings.Repeat("[", 200) + numbers(n) + strings.Repeat("]", 200)
	object := "{" + members(n/10, `"p%d":1`) + "}"
	for _, test := range []struct{ schema, value string }{
		{`{"items":{"type":"string"}}`, numbers(n)},
		{`{"items":false}`, numbers(n)},
		{`{"items":[true],"additionalItems":{"const":2}}`, numbers(n)},
		{`{"anyOf":[{"items":{"enum":["a"]}},{"items":{"minimum":2}}]}`, numbers(n)},
		{`{"type":"array","items":{"$ref":"#"}}`, deep},
		{`{"additionalProperties":{"type":"string"}}`, object},
		{`{"propertyNames":{"maxLength":1}}`, object},
	} {
		v := mustCompile(t, test.schema, validate.Input)
		value := testdraw.Parse(test.value)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := v.Validate(value)
		runtime.ReadMemStats(&after)
		if !strings.HasSuffix(fmt.Sprint(err), "; and more") {
			t.Errorf("%s: got %.300v", test.schema, err)
		}
		if allocated := int(after.TotalAlloc - before.TotalAlloc); allocated > 16*len(test.value) {
			t.Errorf("%s: %d bytes were allocated for a value of %d", test.schema, allocated, len(test.value))
		}
	}
}

func TestFailuresThatDecideNothingDoNotChangeTheVerdict(t *testing.T) {
	value := testdraw.Parse(`[` + strings.Repeat("1,", 1000) + `"a"]`)
	for schema, want := range map[string]string{
		`{"contains":{"type":"string"}}`:                                     "<nil>",
		`{"not":{"items":{"type":"string"}}}`:                                "<nil>",
		`{"anyOf":[{"items":{"type":"null"}},{"minItems":1}]}`:               "<nil>",
		`{"oneOf":[{"items":{"type":"null"}},{"minItems":1}]}`:               "<nil>",
		`{"items":{"anyOf":[{"type":"null"},{"type":"number"}]}}`:            "at '/1000': got string, want null",
		`{"$dynamicAnchor":"a","type":"array","items":{"$dynamicRef":"#a"}}`: "; and more",
	} {
		if err := mustCompile(t, schema, validate.Output).Validate(value); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %.300v, want %q", schema, err, want)
		}
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, axis := range []struct{ name, schema string }{
		{"mismatch", `{"items":{"type":"string"}}`},
		{"match", `{"items":{"type":"number"}}`},
	} {
		v := mustCompile(b, axis.schema, validate.Output)
		for _, times := range []int{1, 10} {
			text := numbers(200_000 * times)
			b.Run(fmt.Sprintf("%s/x%d", axis.name, times), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if err := v.Validate(testdraw.Parse(text)); (err == nil) != (axis.name == "match") {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
