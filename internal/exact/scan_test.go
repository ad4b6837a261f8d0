package exact_test

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
)

func TestIndentationIsSkipped(t *testing.T) {
	testdraw.Check(t, 300, func(t *rapid.T) {
		value := testdraw.Value(t, 6)
		object := exact.Object(value.Named(`a \" b`), value.Named("last"))
		indented := bytes.ReplaceAll(exact.Indent(object.Raw), []byte("\n"), []byte("\t\r\n"))
		if got := exact.Unindent(indented); !bytes.Equal(got, object.Raw) {
			t.Fatalf("%s became %s", object.Raw, got)
		}
		if got := exact.Lookup(indented, "last"); !exact.SameText(got, value.Raw) {
			t.Fatalf("found %s in %s", got, indented)
		}
	})
}

// Names and values are drawn from one stock, so a value or a nested name is often the one that is sought.
func TestALookupFindsTheSameFromEitherEnd(t *testing.T) {
	words := rapid.SampledFrom([]string{"a", "b", `"`, `\`, `\"`, `a":`, `","a`, "}", "{", "]", ":", "         ", ""})
	var value func(t *rapid.T, depth int) *exact.Node
	object := func(t *rapid.T, depth int) *exact.Node {
		n := exact.Object()
		for _, name := range rapid.SliceOfN(words, 0, 4).Draw(t, "names") {
			n = n.With(name, value(t, depth))
		}
		return n
	}
	value = func(t *rapid.T, depth int) *exact.Node {
		switch rapid.IntRange(0, min(depth, 2)).Draw(t, "kind") {
		case 1:
			return object(t, depth-1)
		case 2:
			return exact.Array(value(t, depth-1), value(t, depth-1))
		}
		return exact.String(words.Draw(t, "text"))
	}
	testdraw.Check(t, 3000, func(t *rapid.T) {
		n, name := object(t, 5), words.Draw(t, "name")
		for _, text := range [][]byte{n.Raw, exact.Indent(n.Raw)} {
			got := exact.LookupFromEnd(text, name)
			if !bytes.Equal(got, exact.Lookup(text, name)) || !exact.SameText(got, n.Get(name).JSON()) {
				t.Fatalf("found %s for %q in %s", got, name, text)
			}
		}
	})
}
