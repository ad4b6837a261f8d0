package report_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// checkForGitHub holds a log to the members that code scanning requires, and to its limits.
func checkForGitHub(t *testing.T, log []byte) {
	t.Helper()
	run := testdraw.Parse(string(log)).At("/runs/0")
	described := make(map[string]bool)
	for _, rule := range run.At("/tool/driver/rules").Elements() {
		described[rule.Get("id").Text()] = true
		for _, member := range []string{"/shortDescription/text", "/fullDescription/text", "/help/text"} {
			length := utf8.RuneCountInString(rule.At(member).Text())
			if length == 0 || length > 1000 {
				t.Errorf("%s of %s has %d characters", member, rule.Get("id").Raw, length)
			}
		}
	}
	hashes := make(map[string]bool)
	for _, result := range run.Get("results").Elements() {
		hash := result.At("/partialFingerprints/primaryLocationLineHash").Text()
		if hash == "" || hashes[hash] || !described[result.Get("ruleId").Text()] {
			t.Fatalf("%s has no line hash of its own, or no rule", result.Raw)
		}
		hashes[hash] = true
		for _, member := range []string{"startLine", "startColumn", "endLine", "endColumn"} {
			n := result.At("/locations/0/physicalLocation/region/" + member)
			if n == nil || string(n.Raw) == "0" {
				t.Fatalf("%s has no %s", result.Raw, member)
			}
		}
	}
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, _ = w.Write(log)
	_ = w.Close()
	if len(hashes) > 25_000 || compressed.Len() > 10_000_000 {
		t.Errorf("the log has %d results in %d compressed bytes", len(hashes), compressed.Len())
	}
}

// withEveryResult returns a plan that has each kind of result.
func withEveryResult() *plan.Plan {
	p := hostile("\u202e")
	p.Approved = hostile("\u202e")
	p.Held = []plan.Held{{Server: "held", Digest: "0", Message: "Held."}}
	p.Unmanaged = []plan.Unmanaged{{File: ".mcp.json", Name: "a", Added: true}, {File: ".mcp.json", Name: "b", Added: true}}
	p.AlteredChecks = []string{"tool owned", "server owned"}
	p.Checks = []state.FailedCheck{
		{Check: "owned", Server: "s", Message: "One assertion fails."},
		{Check: "owned", Server: "s", Message: "So does another."},
		{Check: strings.Repeat("long", 500), Server: "s"},
	}
	return p
}

func TestSARIFOfAPlanSuitsGitHub(t *testing.T) {
	checkForGitHub(t, report.Render(withEveryResult(), report.SARIF, report.Options{}))

	// An empty list is what closes the alerts of an earlier run.
	clean := testdraw.Parse(string(report.Render(new(plan.Plan), report.SARIF, report.Options{})))
	if results := string(clean.At("/runs/0/results").Raw); results != "[]" {
		t.Errorf("a clean plan has the results %s", results)
	}
}

func TestSARIFKeepsTheHighestRisksThatFit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noise := func(length int) string {
		text := make([]byte, length)
		for i := range text {
			text[i] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[random.IntN(64)]
		}
		return string(text)
	}
	rules := []report.AlertRule{{Rule: plan.Rule{ID: "rule", Summary: "A rule."}, Help: "Some help."}}
	for name, c := range map[string]struct{ count, length int }{"many": {25_001, 1}, "long": {4000, 3900}} {
		t.Run(name, func(t *testing.T) {
			alerts := make([]report.Alert, c.count)
			for i := range alerts {
				alerts[i] = report.Alert{Rule: "rule", Risk: plan.Low, Identity: []string{strconv.Itoa(i)}, Message: noise(c.length)}
			}
			alerts[c.count-1] = report.Alert{Rule: "rule", Risk: plan.Critical, Message: "The last is the worst."}
			log := report.Alerts(rules, alerts, nil)
			checkForGitHub(t, log)
			for _, want := range []string{"The last is the worst.", "Of " + strconv.Itoa(c.count) + " results, only"} {
				if !bytes.Contains(log, []byte(want)) {
					t.Errorf("the log lacks %q", want)
				}
			}
		})
	}
}

func TestAFingerprintIsItsOwnAndDoesNotMove(t *testing.T) {
	p := withEveryResult()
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
}

func TestSARIFMeetsItsSchema(t *testing.T) {
	path := os.Getenv("MCPCTL_TEST_SARIF_SCHEMA")
	if path == "" {
		t.Skip("set MCPCTL_TEST_SARIF_SCHEMA to check against the official schema")
	}
	schema, err := jsonschema.NewCompiler().Compile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range []*plan.Plan{withEveryResult(), {}} {
		text := report.Render(p, report.SARIF, report.Options{})
		instance, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		if err := schema.Validate(instance); err != nil {
			t.Error(err)
		}
	}
}
