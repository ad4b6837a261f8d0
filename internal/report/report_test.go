package report_test

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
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

// hostile puts text wherever a server can.
func hostile(text string) *plan.Plan {
	q := string(exact.AppendQuote(nil, "zq"+text))
	before := lockOf(`{"name":"ok","description":"Old."}`, `{"name":"ok2","description":"Old."}`)
	after := lockOf(`{"name":"ok","description":`+q+`,`+q+`:[`+q+`]}`, `{"name":"ok2","description":`+q+`}`, `{"name":`+q+`,"inputSchema":{"$ref":`+q+`}}`)
	catalog := &after.Servers["s"].Catalog
	catalog.ProtocolVersion, catalog.Instructions, catalog.Info = "2025-11-25", []byte(q), []byte(`{"version":`+q+`,"name":`+q+`}`)
	p := plan.Diff(before, after)
	p.Errors, p.Skipped, p.Approved = []plan.Failure{{Server: "t", Message: "zq" + text}}, []string{"s/zq" + text}, plan.Diff(after, before)
	zq := "zq" + text
	p.Checks = []state.FailedCheck{{Check: zq, Server: "s", Kind: state.KindTool, Name: zq, Message: zq, Origin: state.FromBase, Source: state.Position{File: zq}}}
	p.Unmanaged = []plan.Unmanaged{{File: zq, Name: zq, Message: zq, Added: true}, {File: zq, Name: zq, Message: zq}}
	return p
}

func FuzzEveryFormatIsInert(f *testing.F) {
	for _, text := range testdraw.Mutants("\x1b[2J\r\u202e\U000e0041\n```\n````\n~~~\n<img src=x>\"></div></script><a href=//b>\n@team [a](https://b) www.c.d {0}\nNo changes.\n::error::x ##[error]", 30) {
		f.Add(text)
	}
	for _, text := range testdraw.Mutants(strings.Repeat(" ", 300)+"No changes."+strings.Repeat("é`", 300), 30) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p := hostile(strings.ToValidUTF8(text, "?"))
		for _, format := range report.Formats() {
			out := string(report.Render(p, format, report.Options{Width: 80}))
			if strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && hidden.Is(r) }) {
				t.Errorf("%s holds a hidden character:\n%q", format, out)
			}
			if line := regexp.MustCompile(`(?m)^(zq|No changes|\s*::).*`).FindString(out); line != "" {
				t.Errorf("%s has the line %q", format, line)
			}
			document, err := exact.Parse([]byte(out))
			switch format {
			case report.Markdown:
				ownTags := strings.NewReplacer("<details><summary>", "", "</summary>", "", "</details>", "")
				if outside := ownTags.Replace(outsideFences(out)); strings.Contains(outside, "zq") || strings.ContainsAny(outside, "<@[") {
					t.Errorf("outside the code blocks there is:\n%s", outside)
				}
			case report.HTML:
				checkInert(t, out)
			case report.JSON, report.SARIF:
				if err != nil {
					t.Errorf("%s: %v", format, err)
				}
			}
			for path, n := range document.All("") {
				if format == report.SARIF && strings.HasSuffix(path, "/message/text") && regexp.MustCompile("[][<>{}@`]|://|www\\.").MatchString(n.Text()) {
					t.Errorf("%s is %s", path, n.Raw)
				}
			}
		}
	})
}

// outsideFences follows CommonMark: a fence is closed by one at least as long, indented by up to three spaces.
func outsideFences(markdown string) (outside string) {
	open := 0
	for line := range strings.Lines(markdown) {
		fence := regexp.MustCompile("^ {0,3}(`{3,})(.*)").FindStringSubmatch(line)
		switch {
		case open == 0 && fence != nil:
			open = len(fence[1])
		case open == 0:
			outside += line
		case fence != nil && len(fence[1]) >= open && strings.TrimSpace(fence[2]) == "":
			open = 0
		}
	}
	return outside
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

func TestSARIF(t *testing.T) {
	p := hostile("\u202e")
	p.Held = []plan.Held{{Server: "held", Digest: "0", Message: "Held."}}
	render := func(line int) *exact.Node {
		at := func(line int) state.Position { return state.Position{File: "my dir/a.mcp.hcl", Line: line} }
		sources := map[string]state.Source{"s": {Server: at(1), Allow: map[string]state.Position{"ok": at(line)}}}
		return testdraw.Parse(string(report.Render(p, report.SARIF, report.Options{Sources: sources})))
	}
	log, moved := render(7), render(9)
	fingerprints := make(map[string]bool)
	for i, result := range log.At("/runs/0/results").Elements() {
		fingerprint := result.Get("partialFingerprints")
		if fingerprints[string(fingerprint.Raw)] || !exact.Equal(fingerprint, moved.At(fmt.Sprintf("/runs/0/results/%d/partialFingerprints", i))) {
			t.Errorf("the fingerprint of %s is not its own, or moves with the line", result.Raw)
		}
		fingerprints[string(fingerprint.Raw)] = true
		place := exact.Key(result.At("/locations/0/physicalLocation"))
		if strings.HasPrefix(result.At("/message/text").Text(), "tool s/ok:") && place != `{"artifactLocation":{"uri":"my%20dir/a.mcp.hcl"},"region":{"endColumn":1e0,"endLine":7e0,"startColumn":1e0,"startLine":7e0}}` {
			t.Errorf("the result points at %s", place)
		}
	}

	path := os.Getenv("MCPCTL_TEST_SARIF_SCHEMA")
	if path == "" {
		t.Skip("set MCPCTL_TEST_SARIF_SCHEMA to check against the official schema")
	}
	schema, err := jsonschema.NewCompiler().Compile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range [][]byte{log.Raw, report.Render(new(plan.Plan), report.SARIF, report.Options{})} {
		instance, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		if err := schema.Validate(instance); err != nil {
			t.Error(err)
		}
	}
}
