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
