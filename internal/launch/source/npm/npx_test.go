package npm

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/state"
)

func TestParse(t *testing.T) {
	tests := []struct {
		args               string
		name, version, bin string // name is empty for a form that is not understood
		rest               []state.Template
	}{
		{args: "-y widget -y a", name: "widget", rest: []state.Template{"-y", "a"}},
		{args: "--yes -q -- @scope/widget@v1.2.3", name: "@scope/widget", version: "1.2.3"},
		{args: "widget@1.2", name: "widget"},
		{args: "widget@next", name: "widget"},
		{args: "-p widget@1.2.3-rc.1 tool", name: "widget", version: "1.2.3-rc.1", bin: "tool"},
		{args: "--package=widget tool", name: "widget", bin: "tool"},

		{args: "-y"},
		{args: "--call widget"},
		{args: "-p one -p two tool"},
		{args: "-p widget node server.js"},
		{args: "-p widget ./tool"},
		{args: "./widget"},
		{args: "widget.tgz"},
		{args: "owner/repository"},
		{args: "widget@npm:other"},
	}
	for _, test := range tests {
		var args []state.Template
		for arg := range strings.FieldsSeq(test.args) {
			args = append(args, state.Template(arg))
		}
		got, understood := Parse(&state.Stdio{Command: "npx", Args: args})
		same := got.name == test.name && got.version == test.version && got.program == test.bin
		if understood != (test.name != "") || !same || !slices.Equal(got.args, test.rest) {
			t.Errorf("npx %s: got %+v, %t; want %+v", test.args, got, understood, test)
		}
	}
}
