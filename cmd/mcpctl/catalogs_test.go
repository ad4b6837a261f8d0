package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/prose"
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

// What a security reviewer must not miss in each upgrade. A model wrote this down from the catalogs themselves.
var upgrades = []struct {
	from, to string
	mustSee  []string
}{
	{"context7@2.1.4", "context7@4.7.1", []string{`order .*instructions s "Prefer`}},
	{"everything@2025.11.25", "everything@2026.8.31", []string{
		`network .*s/gzip-file-as-resource\(data\)`, `secrets .*s/get-env`, `is gone: .*s/zip`, `s/get-env\(was printEnv\)`,
	}},
	{"filesystem@2025.8.21", "filesystem@2026.8.31", []string{
		`write a local file: s/edit_file.*s/move_file.*s/write_file`, `read a local file: .*s/read_text_file`,
	}},
	{"git@2.6.5", "git@2.15.3", []string{
		`defaults to "push", not "list": s/git_stash\(mode\)`, `read a local file: .*s/git_clone\(url\)`,
		`no longer takes .*s/git_commit\(sign`, `files .*s/git_changelog_analyze`,
	}},
	{"memory@2025.9.25", "memory@2026.8.31", []string{`destroys .*s/delete_entities`}},
	{"notion@2.1.0", "notion@2.5.2", []string{`destroys .*s/API-update-page-markdown`, `no longer takes .*Notion-Version`}},
	{"playwright@0.0.70", "playwright@0.0.88", []string{
		`code .*s/browser_run_code_unsafe\(code\)`, `read a local file: .*s/browser_run_code_unsafe\(filename\)`,
		`files .*s/browser_drop\(paths\)`, `write a local file: .*s/browser_network_request`,
		`secrets .*s/browser_network_request`, `network .*s/browser_tabs\(url\)`, `s/browser_click\(ref→target\)`,
	}},
}

// textsOf returns the descriptions, titles and instructions of a catalog, and their sentences.
func textsOf(t *testing.T, release string) (texts, sentences map[string]bool) {
	t.Helper()
	texts, sentences = make(map[string]bool), make(map[string]bool)
	catalog := testdraw.Parse(readFile(t, sharedFiles(t, catalogs, release+".json")[0]))
	for _, n := range catalog.With("resources", nil).Walk() { // resources are not locked by default
		if slices.Contains([]string{"description", "title", "instructions"}, n.Name) {
			texts[n.Text()] = true
			for sentence := range prose.Sentences(n.Text()) {
				sentences[prose.Key(sentence)] = true
			}
		}
	}
	return texts, sentences
}

func newWords(old, now map[string]bool) (n int) {
	for text := range now {
		if !old[text] {
			n += len(strings.Fields(text))
		}
	}
	return n
}

func TestRealUpgradesAreBrief(t *testing.T) {
	var planned, inTexts, inSentences int
	for _, u := range upgrades {
		text, _ := upgrade(t, u.from, u.to)
		lines := strings.Split(text, "\n")
		for _, pattern := range u.mustSee {
			expect(t, strings.Join(lines[:min(len(lines), 35)], "\n"), pattern)
		}
		oldTexts, oldSentences := textsOf(t, u.from)
		texts, sentences := textsOf(t, u.to)
		planned += len(strings.Fields(text))
		inTexts += newWords(oldTexts, texts)
		inSentences += newWords(oldSentences, sentences)
	}
	t.Logf("the plans have %d words, new and reworded texts %d, and new sentences %d", planned, inTexts, inSentences)
	if planned > 2*inTexts {
		t.Error("the plans have more than twice the words of the new prose")
	}
}

func TestRealUpgrades(t *testing.T) {
	git, _ := upgrade(t, "git@2.6.5", "git@2.15.3")
	expect(t, git, `s/git_stash .*\n.*/mode/default  \[default-changed: high, breaking\]  "list" -> "push"`)

	playwright, _ := upgrade(t, "playwright@0.0.70", "playwright@0.0.88")
	expect(t, playwright, `\[parameter-renamed: high, breaking\]  "ref" -> "target"`)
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
	places := regexp.MustCompile(`/inputSchema/\$defs/(\{.*\})?\S+`).FindAllString(notion, -1)
	slices.Sort(places)
	if len(places) == 0 || len(slices.Compact(slices.Clone(places))) != len(places) {
		t.Errorf("each change in $defs should be shown once: %v", places)
	}

	everything, _ := upgrade(t, "everything@2025.11.25", "everything@2026.8.31")
	expect(t, everything, `s/get-env .*\n +Renamed from printEnv`)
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
