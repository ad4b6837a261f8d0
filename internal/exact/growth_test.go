package exact_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// deepAndWide returns an array of many numbers that lies 240 levels deep.
func deepAndWide(numbers int) []byte {
	return []byte(strings.Repeat(`{"a":[`, 120) + strings.Repeat("0,", numbers) + "0" + strings.Repeat("]}", 120))
}

func TestDeepTextIsNotDwarfedByIndentation(t *testing.T) {
	text := deepAndWide(100_000)
	for _, laidOut := range [][]byte{exact.Indent(text), exact.Document(jsontext.Value(text))} {
		if len(laidOut) > len(text)+1000 || !bytes.HasPrefix(laidOut, []byte("{\n  \"a\": [\n")) {
			t.Errorf("%d bytes became %d: %.40s", len(text), len(laidOut), laidOut)
		}
		if !bytes.Equal(exact.Compact(laidOut), text) {
			t.Error("the value has changed")
		}
	}
}

func TestOrdinaryTextIsIndentedInFull(t *testing.T) {
	check := func(t rapid.TB, text []byte) {
		want, err := jsontext.AppendFormat(nil, text, jsontext.WithIndent("  "), jsontext.PreserveRawStrings(true))
		if got := exact.Indent(text); err != nil || !bytes.Equal(got, hidden.EscapeJSON(want)) {
			t.Fatalf("got %.500s, want %.500s (%v)", got, want, err)
		}
	}
	check(t, deepAndWide(10))
	check(t, []byte(`{"[:,\"": [ ], "b": [{ }, "\\", {"}": []}]}`))
	check(t, []byte(strings.Repeat("[", 16)+strings.Repeat("0,", 100_000)+"0"+strings.Repeat("]", 16)))
	testdraw.Check(t, 300, func(t *rapid.T) { check(t, testdraw.Value(t, 4).Raw) })
}

func TestALongArrayOfNumbersTakesFewNodes(t *testing.T) {
	text := "[" + strings.Repeat("1,-20,3.0,4000,", 10_000) + "5]"
	var array *exact.Node
	if allocations := testing.AllocsPerRun(1, func() { array = testdraw.Parse(text) }); allocations > 12_000 {
		t.Errorf("%v allocations for 40,000 numbers, of which 10,000 are long", allocations)
	}
	if string(exact.Array(array.Elements()...).Raw) != text {
		t.Error("the elements have changed")
	}
}

func TestPaths(t *testing.T) {
	long := strings.Repeat("é", 1000)
	root := testdraw.Parse(`{"a/b":[0,{"~":{"":1}}],"` + long + `":{"z":2}}`)
	var got []string
	for path, n := range root.Walk() {
		if pointer := path.String(); root.At(pointer) != n || path.Len() != len(pointer) {
			t.Errorf("%q does not lead to %s", pointer, n.Raw)
		}
		got = append(got, path.Brief())
	}
	want := []string{
		"", "/a~1b", "/a~1b/0", "/a~1b/1", "/a~1b/1/~0", "/a~1b/1/~0/", "…" + long[:300], "…" + long[:298] + "/z",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, times := range []int{1, 10} {
		text := deepAndWide(100_000 * times)
		b.Run(fmt.Sprintf("deep-result/x%d", times), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				exact.Indent(text)
			}
		})
	}
}
