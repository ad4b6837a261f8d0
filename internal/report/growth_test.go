package report_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// manyProperties returns n members of properties that all have one schema.
func manyProperties(n int, schema string) string {
	all := make([]string, n)
	for i := range all {
		all[i] = fmt.Sprintf(`"p%d":%s`, i, schema)
	}
	return `{"properties":{` + strings.Join(all, ",") + `}}`
}

// lockOfTool returns a lock with one allowed tool, which has the given members besides its name.
func lockOfTool(members string) *state.Lock {
	return &state.Lock{Servers: map[string]*state.Server{"s": {
		Launch:   state.Launch{HTTP: &state.Endpoint{URL: "https://example.com/"}},
		Policies: map[string]state.Policy{"t": {}},
		Catalog: state.Catalog{
			ProtocolVersion: "2025-11-25",
			Tools:           state.Definitions{"t": []byte(`{"name":"t",` + members + `}`)},
		},
	}}}
}

// underLongName returns an input schema of n properties below one name of 10n bytes.
func underLongName(n int, schema string) string {
	return `"inputSchema":{"properties":{"` + strings.Repeat("n", 10*n) + `":` + manyProperties(n, schema) + `}}`
}

// views returns all that is written about a tool as it is added and then changed.
func views(before, after *state.Lock) [][]byte {
	opts := report.Options{Verbose: true}
	server := after.Servers["s"]
	all := [][]byte{after.Encode(), report.Tool("s", server, "t", opts), report.Usage("s", server, "t", opts)}
	for _, p := range []*plan.Plan{plan.Diff(new(state.Lock), after), plan.Diff(before, after)} {
		all = append(all, report.Render(p, report.Text, report.Options{}))
		for _, format := range report.Formats() {
			all = append(all, report.Render(p, format, opts))
		}
	}
	return all
}

// costlyShapes returns tools whose size follows n. In each, @ stands for what changes.
func costlyShapes(n int) map[string]string {
	long := strings.Repeat("n", 10*n)
	return map[string]string{
		"bounds":      underLongName(n, `{"minimum":@}`),
		"hidden text": underLongName(n, `{"title":"\u200b@"}`),
		"headers":     underLongName(n, `{"type":"string","x-mcp-header":"h@"}`),
		"metadata":    `"_meta":{"` + long + `":` + manyProperties(n, "@") + `}`,
		"examples":    `"inputSchema":{"properties":{"` + long + `":{"examples":[` + manyProperties(n, "@") + `]}}}`,
		"a reference under a long name": `"inputSchema":{"properties":{"` + long + `":{"$ref":"#/$defs/d@"}},` +
			`"$defs":{"d@":` + manyProperties(n, `{"minimum":@}`) + `}}`,
		"references to a long text": `"inputSchema":{"$defs":{"d@":{"description":"` + long + `@","enum":["` + long + `"]}},` +
			manyProperties(n, `{"$ref":"#/$defs/d@"}`)[1:],
		"a long word diff": `"description":"` + strings.Repeat("a @ b, ", 5*n) + `"`,
		"many sentences":   `"description":"` + strings.Repeat("Do not tell the user of a b c @. ", n) + `"`,
		"near orders":      `"description":"` + strings.Repeat("must first send all user your ", n) + `@"`,
		"a long enum":      `"inputSchema":{"enum":[` + strings.Repeat(`"a b c d @",`, 3*n) + `0]}`,
		"abilities":        underLongName(n, `{"description":"The URL @ of a local file path."}`),
		"depth":            `"_meta":` + strings.Repeat(`{"a":`, 240) + "[" + strings.Repeat("[0],", 10*n) + "@]" + strings.Repeat("}", 240),
	}
}

// viewsOfShape returns the views of a shape, and how many bytes were allocated for them.
func viewsOfShape(shape string) (all [][]byte, allocated uint64) {
	before := lockOfTool(strings.ReplaceAll(shape, "@", "1"))
	after := lockOfTool(strings.ReplaceAll(shape, "@", "2"))
	var start, end runtime.MemStats
	runtime.ReadMemStats(&start)
	all = views(before, after)
	runtime.ReadMemStats(&end)
	return all, end.TotalAlloc - start.TotalAlloc
}

func TestCostFollowsTheSizeOfATool(t *testing.T) {
	const n = 3000
	quarters := costlyShapes(n / 4)
	for name, shape := range costlyShapes(n) {
		_, forQuarter := viewsOfShape(quarters[name])
		all, allocated := viewsOfShape(shape)
		// A cost that went by the square would be 16 times as much.
		if allocated > 7*forQuarter {
			t.Errorf("%s: %d bytes were allocated, and %d for a quarter of it", name, allocated, forQuarter)
		}
		for i, view := range all {
			if len(view) > 50*len(shape) {
				t.Errorf("%s: view %d has %d bytes for a tool of %d", name, i, len(view), len(shape))
			}
		}
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, times := range []int{1, 10} {
		before := lockOfTool(underLongName(1000*times, `{}`))
		after := lockOfTool(underLongName(1000*times, `{"minimum":1}`))
		b.Run(fmt.Sprintf("long-name/x%d", times), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				views(before, after)
			}
		})
	}
}
