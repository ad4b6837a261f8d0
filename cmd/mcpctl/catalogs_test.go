package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

// These tests replay what real servers advertised, from files named SERVER@VERSION.json.
const catalogs = "MCPCTL_TEST_CATALOGS"

func TestRealCatalogsLockWhole(t *testing.T) {
	dir, config := t.TempDir(), ""
	sources := make(map[string]*exact.Node)
	for _, file := range sharedFiles(t, catalogs, "*.json") {
		name := strings.NewReplacer("@", "-", ".", "-").Replace(strings.TrimSuffix(filepath.Base(file), ".json"))
		writeFile(t, dir, name+".json", readFile(t, file))
		sources[name] = testdraw.Parse(readFile(t, file))
		config += strings.Replace(declare(name), `allow "*" { effects = [] }`, "allow \"*\" {}\npin_resources = true", 1)
	}
	writeFile(t, dir, "main.mcp.hcl", config)

	// Locked side by side, honest servers raise no alarm.
	for _, finding := range testdraw.Parse(run(t, dir, 0, "apply", "--auto-approve", "--json")).Get("findings").Elements() {
		if risk := finding.Get("risk").Text(); risk != "low" {
			t.Errorf("a false alarm: %s", finding.Raw)
		}
	}
	expect(t, run(t, dir, 0, "plan"), `^No changes\.\n$`)

	lock := testdraw.Parse(readFile(t, dir, state.FileName))
	for name, source := range sources {
		catalog := lock.At("/servers/" + name + "/catalog")
		same := func(locked, sent *exact.Node) {
			if !exact.SameText(locked.JSON(), sent.JSON()) {
				t.Errorf("%s sent %s, but the lock has %s", name, sent.JSON(), locked.JSON())
			}
		}
		same(catalog.Get("info"), source.At("/initialize/serverInfo"))
		same(catalog.Get("instructions"), source.At("/initialize/instructions"))
		for _, list := range [][3]string{{"tools", "tools", "name"}, {"prompts", "prompts", "name"}, {"resources", "resources", "uri"}, {"resourceTemplates", "resource_templates", "uriTemplate"}} {
			for _, sent := range source.Get(list[0]).Elements() {
				same(catalog.Get(list[1]).Get(sent.Get(list[2]).Text()), sent)
			}
		}
	}
}

// upgrade returns the plan from one release to the next, as text and as JSON.
func upgrade(t *testing.T, from, to string) (text string, changes []*exact.Node) {
	t.Helper()
	dir := t.TempDir()
	writeFile(t, dir, "main.mcp.hcl", declare("s"))
	writeFile(t, dir, "s.json", readFile(t, sharedFiles(t, catalogs, from+".json")[0]))
	run(t, dir, 0, "apply", "--auto-approve")
	writeFile(t, dir, "s.json", readFile(t, sharedFiles(t, catalogs, to+".json")[0]))
	text = run(t, dir, 2, "plan", "--out", "p.plan")
	changes = testdraw.Parse(run(t, dir, 0, "show", "p.plan", "--json")).Get("changes").Elements()

	for _, change := range changes {
		for _, d := range change.Get("details").Elements() {
			reworded := regexp.MustCompile(`/(description|title)$`).MatchString(d.Get("path").Text()) && d.Get("before").Text() != "" && d.Get("after").Text() != ""
			if reworded && d.Get("risk").Text() != "high" {
				t.Errorf("reworded text is under high: %s", d.Raw)
			}
		}
	}
	return text, changes
}

func TestRealUpgrades(t *testing.T) {
	head := func(text string) string { return strings.Join(strings.SplitN(text, "\n", 11)[:10], "\n") }

	git, _ := upgrade(t, "git@2.6.5", "git@2.15.3")
	expect(t, head(git), `s/git_stash .*\n.*/mode/default  \[default-changed: high, breaking\]  "list" -> "push"`)

	playwright, _ := upgrade(t, "playwright@0.0.70", "playwright@0.0.88")
	expect(t, head(playwright), `\[parameter-renamed: high, breaking\]  "ref" -> "target"`)
	expect(t, playwright, `"startRef" -> "startTarget"`)

	notion, changes := upgrade(t, "notion@2.1.0", "notion@2.5.2")
	expect(t, notion, `/anyOf/1  \[alternatives-widened: medium\]`)
	for _, change := range changes {
		for _, d := range change.Get("details").Elements() {
			if strings.Contains(d.Get("path").Text(), "/anyOf") && d.Get("breaking").Kind() == 't' {
				t.Errorf("wrapping was called breaking: %s", d.Raw)
			}
		}
	}
	places := regexp.MustCompile(`/inputSchema/\$defs/\S+`).FindAllString(notion, -1)
	if slices.Sort(places); len(places) == 0 || len(slices.Compact(slices.Clone(places))) != len(places) {
		t.Errorf("each change in $defs should be shown once: %v", places)
	}

	everything, _ := upgrade(t, "everything@2025.11.25", "everything@2026.8.31")
	expect(t, everything, `s/get-env .*\n +Renamed from printEnv`)
	upgrade(t, "context7@2.1.4", "context7@4.7.1")
	upgrade(t, "filesystem@2025.8.21", "filesystem@2026.8.31")
	upgrade(t, "memory@2025.9.25", "memory@2026.8.31")
}

func TestRealClientConfigs(t *testing.T) {
	for _, file := range sharedFiles(t, "MCPCTL_TEST_CLIENT_CONFIGS", "*") {
		dir := t.TempDir()
		out, err := mcpctl(t, dir, "import", file, "--out", "main.mcp.hcl").CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", file, err, out)
		}
		run(t, dir, 0, "validate")
		run(t, dir, 0, "fmt", "--check")
		// That is how the samples' secrets start.
		if written := readFile(t, dir, "main.mcp.hcl"); strings.Contains(written+string(out), "made-up") || !strings.Contains(written, "\nserver ") {
			t.Errorf("%s gave:\n%s%s", file, written, out)
		}
	}
}
