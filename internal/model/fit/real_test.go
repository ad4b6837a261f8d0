//go:build real

package fit_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/fit"
	"github.com/mcpctl/mcpctl/internal/schema/pattern"
)

// node runs a program on JSON lines, beside the real packages. The program prints each line that it refuses.
func node(t *testing.T, check string, lines []string) {
	t.Helper()
	modules := os.Getenv("MCPCTL_TEST_NODE_MODULES")
	if modules == "" {
		t.Skip("MCPCTL_TEST_NODE_MODULES is not set")
	}
	cmd := exec.CommandContext(t.Context(), "node", "-e", check+`
		for (const line of require("fs").readFileSync(0, "utf8").split("\n")) {
			try { check(JSON.parse(line)) } catch (error) { console.log(line, error.message) }
		}`)
	cmd.Dir = filepath.Dir(modules)
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n"))
	if refused, err := cmd.CombinedOutput(); err != nil || len(refused) > 0 {
		t.Errorf("of %d: %v\n%.5000s", len(lines), err, refused)
	}
}

func TestTheTypeScriptClientTakesAnyTool(t *testing.T) {
	var listed []string
	testdraw.Check(t, 3000, func(t *rapid.T) {
		s := testdraw.OddSchema(t, 2)
		input := exact.Object(exact.Object(s.With("$defs", nil).Named("a")).Named("properties"), s.Get("$defs"), s.Get("$schema"))
		written := exact.Object(exact.String("t").Named("name"), input.Named("inputSchema"), s.Named("outputSchema"))
		if tool, _, err := fit.Tool(written, testdraw.OneOf(t, true, true, false)); err == nil {
			older, _ := fit.OlderTool(tool)
			listed = append(listed, string(older.Raw))
		}
	})
	// Model providers hold each input schema against the metaschema of 2020-12.
	node(t, `
		const { ToolSchema } = require("@modelcontextprotocol/sdk/types.js");
		const { AjvJsonSchemaValidator } = require("@modelcontextprotocol/sdk/validation/ajv");
		const validators = new AjvJsonSchemaValidator();
		const provider = new (require("ajv/dist/2020"))();
		function check(tool) {
			ToolSchema.parse(tool);
			if (tool.outputSchema) validators.getValidator(tool.outputSchema);
			provider.validateSchema({ ...tool.inputSchema, $schema: undefined }, true);
		}`, listed)
}

func TestECMAScriptCompilesPortablePatterns(t *testing.T) {
	var portable []string
	testdraw.Check(t, 100_000, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.SampledFrom(testdraw.PatternPieces()), 1, 8).Draw(t, "pieces")
		if translated, ok := pattern.Translate(strings.Join(pieces, "")); ok {
			portable = append(portable, string(exact.String(translated).Raw))
		}
	})
	node(t, `const check = (pattern) => new RegExp(pattern, "u");`, portable)
}
