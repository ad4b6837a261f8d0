package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
)

// BenchmarkChecks reports the processor time of a plan of 10,000 real tools with 100 checks, over that of one with none.
// Each round runs both, and the least of each counts.
func BenchmarkChecks(b *testing.B) {
	dir := b.TempDir()
	timed := func(b *testing.B, args ...string) time.Duration {
		cmd := exec.Command("mcpctl", args...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%.2000s", err, out)
		}
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	writeFile(b, dir, "tools.json", manyRealTools(b, 10_000))
	writeFile(b, dir, "s.json", `{"tools_file": "tools.json", "quiet": true}`)
	writeFile(b, dir, "main.mcp.hcl", declare("s"))
	timed(b, "apply", "--auto-approve")

	// In each, N stands for the number of the check.
	ofPolicy := []string{
		`!contains(tool.effects, "destructive") || tool.reason != "" || server.owner == "team-N"`,
		`tool.declares_effects || server.name == "legacy-N"`,
		`length(setintersection(tool.effects, ["mutation", "process"])) == 0 || tool.confirm || tool.expires == "N"`,
	}
	ofNames := []string{`tool.name != "tool_N"`, `!startswith(tool.name, "admin_N")`, `!can(regex("^drop_N", tool.name))`}
	ofDefinitions := []string{
		`!contains(tool.parameters, "secret_N")`, `!strcontains(lower(tool.description), "ignore rule N")`,
		`!try(tool.annotations.destructiveHint, false) || tool.reason != "N"`, `length(tool.description) < 10000N`,
	}
	for _, mix := range []struct {
		name       string
		conditions []string
	}{
		{"policy", ofPolicy}, {"names", ofNames}, {"definitions", ofDefinitions},
		{"mixed", slices.Concat(ofPolicy, ofNames, ofDefinitions)},
		{"patterns", []string{`length(regexall("(?i)ignore (all )?rule N", tool.description)) == 0`}},
		{"unusual", append([]string{`substr(tool.name, 0, 3) != "N"`}, slices.Repeat(ofNames, 3)...)},
	} {
		b.Run(mix.name, func(b *testing.B) {
			var policy strings.Builder
			for i := range 100 {
				condition := strings.ReplaceAll(mix.conditions[i%len(mix.conditions)], "N", fmt.Sprint(i))
				fmt.Fprintf(&policy, "check \"tool\" \"c%d\" {\ncondition = %s\nerror_message = \"No.\"\n}\n", i, condition)
			}
			writeFile(b, dir, "policy.hcl", policy.String())
			without, with := time.Hour, time.Hour
			for b.Loop() {
				without = min(without, timed(b, "plan"))
				with = min(with, timed(b, "plan", "--policy", "policy.hcl"))
			}
			b.ReportMetric(float64(without.Milliseconds()), "ms-without")
			b.ReportMetric(with.Seconds()/without.Seconds(), "ratio")
		})
	}
}

// manyRealTools returns a JSON array in which every tool has a name and a description of its own.
func manyRealTools(b *testing.B, n int) string {
	var samples []*exact.Node
	for _, name := range sharedFiles(b, catalogs, "*.json") {
		samples = append(samples, testdraw.Parse(readFile(b, name)).Get("tools").Elements()...)
	}
	samples = slices.DeleteFunc(samples, func(tool *exact.Node) bool { return len(exact.Compact(tool.Raw)) > 3200 })
	tools := make([][]byte, n)
	for i := range tools {
		tool := samples[i%len(samples)]
		for _, member := range []string{"name", "description"} {
			tool = tool.With(member, exact.String(fmt.Sprint(tool.Get(member).Text(), i)))
		}
		tools[i] = exact.Compact(tool.Raw)
	}
	return "[" + string(bytes.Join(tools, []byte(","))) + "]"
}
