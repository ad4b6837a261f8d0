package definition_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/state"
)

func TestAnyEditIsDrift(t *testing.T) {
	testdraw.Check(t, 2000, func(t *rapid.T) {
		tool := testdraw.Tool(t)
		edited, path := testdraw.Edit(t, tool)
		if definition.Equal(state.KindTool, tool.Raw, edited.Raw) || definition.Digest(state.KindTool, tool.Raw) == definition.Digest(state.KindTool, edited.Raw) {
			t.Fatalf("an edit at %s was missed:\n%s\n%s", path, tool.Raw, edited.Raw)
		}
	})
}

func TestNoRespellingIsDrift(t *testing.T) {
	testdraw.Check(t, 1000, func(t *rapid.T) {
		tool := testdraw.Tool(t)
		other := []byte(respell(t, tool, ""))
		if !definition.Equal(state.KindTool, tool.Raw, other) || definition.Digest(state.KindTool, tool.Raw) != definition.Digest(state.KindTool, other) {
			t.Fatalf("drift between\n%s\n%s", tool.Raw, other)
		}
	})
}

// respell knows from how tools are drawn where enum is data: in defaults and in the vendor's member.
func respell(t *rapid.T, n *exact.Node, path string) string {
	quote := func(text string) string {
		if rapid.Bool().Draw(t, "plain") {
			return string(exact.AppendQuote(nil, text))
		}
		escaped := ""
		for _, unit := range utf16.Encode([]rune(text)) {
			escaped += fmt.Sprintf(`\u%04X`, unit)
		}
		return `"` + escaped + `"`
	}
	children := n.Children
	isSet := slices.Contains([]string{"required", "enum", "type"}, n.Name) && !strings.Contains(path, "default") && !strings.Contains(path, "x-vendor")
	if n.Kind() == '{' || isSet {
		children = rapid.Permutation(children).Draw(t, "order")
	}
	var parts []string
	for _, c := range children {
		if parts = append(parts, respell(t, c, path+"/"+c.Name)); n.Kind() == '{' {
			parts[len(parts)-1] = quote(c.Name) + " :\t" + parts[len(parts)-1]
		}
	}
	switch n.Kind() {
	case '{':
		return "{ " + strings.Join(parts, ",\r\n") + "}"
	case '[':
		return "[" + strings.Join(parts, " , ") + "\n]"
	case '"':
		return quote(n.Text())
	case '0':
		return string(n.Raw) + testdraw.OneOf(t, "", "e0", "E+00")
	}
	return string(n.Raw)
}

func TestOrderCountsOutsideKeywords(t *testing.T) {
	for _, form := range []string{
		`{"inputSchema":{"default":{"enum":%s}}}`,
		`{"inputSchema":{"enum":[{"required":%s}]}}`,
		`{"inputSchema":{"examples":%s}}`,
		`{"inputSchema":{"x-vendor":{"type":%s}}}`,
		`{"_meta":{"inputSchema":{"enum":%s}}}`,
		`{"required":%s}`,
		`{"inputSchema":{"enum":%s,"enumNames":["Read","Delete"]}}`,
		`{"inputSchema":{"enum":%s,"x-labels":["Read","Delete"]}}`,
		`{"inputSchema":{"enum":%s,"options":{"enum_titles":["Read"]}}}`,
	} {
		if definition.Equal(state.KindTool, fmt.Appendf(nil, form, `["a","b"]`), fmt.Appendf(nil, form, `["b","a"]`)) {
			t.Errorf("a reordering in %s was missed", form)
		}
	}
}
