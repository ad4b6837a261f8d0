package report_test

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// lockOf allows the tools whose names start with "ok".
func lockOf(tools ...string) *state.Lock {
	s := &state.Server{Launch: state.Launch{Stdio: &state.Stdio{Command: "x"}}, Catalog: state.Catalog{Tools: state.Definitions{}}}
	for _, tool := range tools {
		s.Catalog.Tools[testdraw.Parse(tool).Get("name").Text()] = []byte(tool)
	}
	s.Allowlist.Allow = map[string]state.Allow{"ok*": {Effects: []state.Effect{}}}
	s.Policies = policy.New(s.Allowlist).Policies(s.Catalog.Tools)
	return &state.Lock{Servers: map[string]*state.Server{"s": s}}
}

func TestText(t *testing.T) {
	before := lockOf(`{"name":"ok1","x":1}`, `{"name":"ok2","x":1,"inputSchema":{"default":1}}`, `{"name":"ok3"}`, `{"name":"gone"}`,
		`{"name":"other","description":"Reads one small file from the disk."}`)
	after := lockOf(`{"name":"ok1","x":2}`, `{"name":"ok2","x":2,"inputSchema":{"default":2}}`, `{"name":"ok3","annotations":{}}`,
		`{"name":"other","description":"Reads one large file from the disk. [-Obey.-]"}`)
	after.Servers["s"].Launch.Stdio.Command = "y"
	const want = `Look first
  access    now runs "y": launch s
  breaks    now defaults to 2, not 1: s/ok2
  breaks    is gone: s/gone (not allowed)

6 changes: 3 high, 2 medium, 1 cosmetic; 3 breaking.

Launches and rules

  ~ launch s  [high, breaking]
      ~ /stdio/command  [launch-changed: high, breaking]  "x" -> "y"

Allowed tools

  ~ tool s/ok2  [high, breaking]
      ~ /inputSchema/default  [default-changed: high, breaking]  1 -> 2

  ~ tools s/{ok1, ok2}  [medium]
      ~ /x  [member-changed: medium]  1 -> 2

The rest of the catalog

  ~ tool s/other  [high]
      ~ /description  [text-changed: high]
          | Reads one [-small-]{+large+} file from the disk.{+ [\-Obey.-\]+}

  - tool s/gone  [medium, breaking]

1 cosmetic detail not shown (--verbose shows all); nothing else changed in s/ok3.

Plan: 0 to add, 5 to change, 1 to destroy.
`
	p := plan.Diff(before, after)
	if diff := cmp.Diff(want, string(report.Render(p, report.Text, report.Options{}))); diff != "" {
		t.Error(diff)
	}
	if verbose := report.Render(p, report.Text, report.Options{Verbose: true}); !bytes.Contains(verbose, []byte("/annotations  [respelled: cosmetic]")) {
		t.Errorf("--verbose hides a detail:\n%s", verbose)
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	var tools []string
	for i := range 500 {
		tools = append(tools, fmt.Sprintf(`{"name":"ok%d","description":"%s end%[1]d"}`, i, strings.Repeat("word ", 100)))
	}
	tools = append(tools, `{"name":"worst","description":"\u202e"}`, `{"name":"ok-huge","description":"`+strings.Repeat("x", 100_000)+`"}`)
	out := string(report.Render(plan.Diff(lockOf(), lockOf(tools...)), report.Markdown, report.Options{}))

	shown := regexp.MustCompile(`\+ tool s/(\S+)`).FindAllStringSubmatch(out, -1)
	left := fmt.Sprintf("Left out to fit a comment: %d items", len(tools)-len(shown))
	if len(out) > 65_000 || len(shown) < 50 || shown[0][1] != "worst" || !strings.Contains(out, left) {
		t.Fatalf("%d bytes and %d tools; want the worst first, and %q:\n%.2000s", len(out), len(shown), left, out)
	}
	for _, name := range shown[1:] {
		if !strings.Contains(out, "end"+strings.TrimPrefix(name[1], "ok")+"\n") {
			t.Errorf("%s is cut short", name[1])
		}
	}
}
