package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/mcpctl/mcpctl/plan"
)

func pages() []string {
	names, _ := filepath.Glob("../../docs/*.md")
	return append(names, "../../README.md", "../../CHANGELOG.md")
}

// Each command is run in an empty folder, where it may fail for any reason but its usage.
func TestDocsBlocks(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("the commands are for a POSIX shell")
	}
	for _, page := range pages() {
		for _, block := range regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```").FindAllStringSubmatch(readFile(t, page), -1) {
			switch language, text := block[1], block[2]; language {
			case "hcl":
				dir := t.TempDir()
				writeFile(t, dir, "a.mcp.hcl", text)
				run(t, dir, 0, "validate")
				run(t, dir, 0, "fmt", "--check", "--diff")
			case "sh":
				checkCommands(t, text)
			case "json":
				if !jsontext.Value(text).IsValid() {
					t.Errorf("%s has invalid JSON:\n%s", page, text)
				}
			case "yaml":
				if err := yaml.Unmarshal([]byte(text), new(yaml.Node)); err != nil {
					t.Errorf("%s: %v", page, err)
				}
			}
		}
	}
}

func checkCommands(t *testing.T, script string) {
	t.Helper()
	if out, err := exec.Command("bash", "-n", "-c", script).CombinedOutput(); err != nil {
		t.Errorf("%s\n%s", script, out)
	}
	for _, line := range regexp.MustCompile(`(?m)^mcpctl .*`).FindAllString(script, -1) {
		cmd := exec.Command("bash", "-c", line)
		cmd.Dir = t.TempDir()
		cmd.Env = append(os.Environ(), "TMPDIR="+cmd.Dir, "GORACE=atexit_sleep_ms=0")
		if out, _ := cmd.CombinedOutput(); regexp.MustCompile(`(?i)for its usage|the usage is|no command|command not found`).Match(out) {
			t.Errorf("%s\n%s", line, out)
		}
	}
}

func TestHelpAndManualCoverEachCommand(t *testing.T) {
	t.Parallel()
	var manual string
	for _, page := range pages() {
		manual += readFile(t, page)
	}
	_, listing, _ := strings.Cut(run(t, ".", 0, "--help"), "COMMANDS:")
	commands := regexp.MustCompile(`(?m)^ {3,5}([a-z]+)  `).FindAllStringSubmatch(listing, -1)
	if len(commands) < 15 {
		t.Fatalf("only %d commands were found", len(commands))
	}
	for _, command := range commands {
		help := run(t, ".", 0, command[1], "--help")
		_, examples, found := strings.Cut(help, "Example:\n")
		examples, _, _ = strings.Cut(examples, "\n\n")
		if !found {
			t.Errorf("%s has no example", command[1])
		} else if runtime.GOOS != "windows" {
			checkCommands(t, regexp.MustCompile(`(?m)^ +`).ReplaceAllString(examples, ""))
		}
		for _, flag := range regexp.MustCompile(`(?m)^   (--[a-z-]+)`).FindAllStringSubmatch(help, -1) {
			if !strings.Contains(manual, flag[1]) {
				t.Errorf("the manual lacks %s %s", command[1], flag[1])
			}
		}
	}
}

func TestReadmeShowsARealPlan(t *testing.T) {
	shown := regexp.MustCompile("(?s)\\$ mcpctl plan\n(.*?)```").FindStringSubmatch(readFile(t, "../../README.md"))
	if out := run(t, t.TempDir(), 0, "demo", "folder"); shown == nil || !strings.Contains(out, shown[1]) {
		t.Errorf("the plan in the README is not the demo's:\n%s", out)
	}
}

func TestRulesPage(t *testing.T) {
	var details, findings string
	for _, rule := range plan.Rules() {
		if rule.Finding {
			findings += fmt.Sprintf("| `%s` | %s | %s |\n", rule.ID, rule.Risk, rule.Summary)
		} else {
			details += fmt.Sprintf("| `%s` | %s | %s | %s |\n", rule.ID, rule.Risk, map[bool]string{true: "yes"}[rule.Breaking], rule.Summary)
		}
	}
	for _, table := range []string{details, findings} {
		if !strings.Contains(readFile(t, "../../docs/rules.md"), "|\n"+table) {
			t.Errorf("docs/rules.md should have these rows:\n%s", table)
		}
	}
}

func TestDocsPointAtWhatExists(t *testing.T) {
	tests := goCommand(t, ".", "list", "-tags", "real", "-f", `{{range .TestGoFiles}}{{$.Dir}}/{{.}};{{end}}{{range .XTestGoFiles}}{{$.Dir}}/{{.}};{{end}}`, module+"/...")
	var sources strings.Builder
	for name := range strings.FieldsFuncSeq(tests, func(r rune) bool { return r == ';' || r == '\n' }) {
		sources.WriteString(readFile(t, name))
	}
	for _, page := range pages() {
		text := readFile(t, page)
		for _, link := range regexp.MustCompile(`\]\(([^)#:]+)[)#]`).FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
		for _, name := range regexp.MustCompile("`((?:Test|Fuzz)\\w+|\\w+\\.txtar)`").FindAllStringSubmatch(text, -1) {
			if scripts, _ := filepath.Glob("testdata/*/" + name[1]); scripts == nil && !strings.Contains(sources.String(), "func "+name[1]+"(") {
				t.Errorf("%s names the test %s, which does not exist", page, name[1])
			}
		}
	}
}

func TestExamples(t *testing.T) {
	t.Parallel()
	run(t, "../../examples", 0, "fmt", "--check", "--recursive")
	expect(t, run(t, "../../examples/basic", 0, "plan"), "No changes")
	expect(t, goCommand(t, ".", "run", module+"/examples/goclient"), "Hello, mcpctl ")

	dir := t.TempDir()
	writeFile(t, dir, "main.mcp.hcl", readFile(t, "../../examples/fleet/main.mcp.hcl"))
	for status, args := range []string{"apply --auto-approve", "plan --var sandboxes=7", `plan --var sandboxes=["red"]`, "call sandbox.blue greet --arg name=green"} {
		cmd := mcpctl(t, dir, strings.Fields(args)...)
		cmd.Env = append(cmd.Env, "SANDBOX_TOKEN=made-up-0123456789")
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != status {
			t.Errorf("%s: want exit status %d\n%s", args, status, out)
		}
	}
	for _, name := range []string{"../../examples/ci/gitlab-ci.yml", "../../.pre-commit-hooks.yaml"} {
		if err := yaml.Unmarshal([]byte(readFile(t, name)), new(yaml.Node)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
