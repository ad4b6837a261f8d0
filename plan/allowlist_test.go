package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// project returns a configuration of one server, and what that server advertises.
func project(list state.Allowlist, description string, tools ...string) (*state.Config, map[string]state.Observation) {
	catalog := state.Catalog{ProtocolVersion: "2025-11-25", Tools: state.Definitions{}}
	for _, name := range tools {
		catalog.Tools[name] = fmt.Appendf(nil, `{"name": %q, "description": %q}`, name, description)
	}
	declared := &state.Declared{Launch: state.Launch{Stdio: &state.Stdio{Command: "x"}}, Allowlist: list}
	config := &state.Config{Servers: map[string]*state.Declared{"db": declared}}
	return config, map[string]state.Observation{"db": {Catalog: catalog}}
}

func TestADenyIsCriticalOnlyIfItNearlyNamesAnAllowedTool(t *testing.T) {
	for entry, want := range map[string]plan.RuleID{
		"db_execute_sql": "unmatched-deny", "db/execute_sql": "unmatched-deny", "mcp__gate__db_execute_sql": "unmatched-deny",
		"EXECUTE_SQL": "unmatched-deny", "execute-sql": "unmatched-deny", "execute sql": "unmatched-deny",
		"execute_sq": "unmatched-deny", "exceute_sql": "unmatched-deny", "db_exec*": "unmatched-deny",

		"drop_table": "unmatched-rule", "drop_*": "unmatched-rule", "execute": "unmatched-rule",
		"run_execute_sql": "unmatched-rule", "left_outs": "unmatched-rule",

		"execute_sql": "", "*_sql": "",
	} {
		list := state.Allowlist{Allow: map[string]state.Allow{"execute_sql": {}}, Deny: []string{entry}}
		config, observed := project(list, "", "execute_sql", "left_out")
		none := new(state.Lock)
		var got plan.RuleID
		for _, f := range plan.Diff(none, plan.Propose(config, none, observed, plan.Targets{})).Findings {
			got += f.Rule
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", entry, got, want)
		}
	}
}

func TestANewDenyOfAToolsFormerNameIsCritical(t *testing.T) {
	list := state.Allowlist{Allow: map[string]state.Allow{"*": {}}, Deny: []string{"run_code", "delete"}}
	config, observed := project(list, "", "run_code_unsafe", "delete_draft")
	none := new(state.Lock)
	p := plan.Diff(none, plan.Propose(config, none, observed, plan.Targets{}))
	if len(p.Findings) != 2 || !strings.Contains(p.Findings[0].Message, "run_code_unsafe") || p.Findings[1].Risk != plan.Medium {
		t.Errorf("got %+v", p.Findings)
	}
}

func BenchmarkGrowth(b *testing.B) {
	names := func(form string, n int) (all []string) {
		for i := range n {
			all = append(all, fmt.Sprintf(form, i))
		}
		return all
	}
	allowing := func(labels ...string) state.Allowlist {
		list := state.Allowlist{Allow: make(map[string]state.Allow)}
		for _, label := range labels {
			list.Allow[label] = state.Allow{}
		}
		return list
	}
	for _, scale := range []int{1, 10} {
		n := 1000 * scale
		tools := names("tool_%d_get", n)
		denying := allowing("*")
		denying.Deny = names("another_%d", n)
		ignoring := allowing("*")
		for _, pattern := range names(`host%d-\d+`, 10*scale) {
			ignoring.Ignore = append(ignoring.Ignore, state.Ignore{Tool: "*", Path: "/description", Pattern: pattern})
		}
		for axis, input := range map[string]struct {
			list  state.Allowlist
			tools []string
		}{
			"allow-blocks":     {allowing(tools...), tools},
			"allow-patterns":   {allowing(names("tool_%d_*", n)...), tools},
			"unmatched-allows": {allowing(names("another_%d", n)...), tools},
			"unmatched-denies": {denying, tools},
			"ignore-blocks":    {ignoring, tools[:100]},
			"gateway-names":    {allowing("*"), append(names("t.%d", n/2), names("t_%d", n/2)...)},
		} {
			b.Run(fmt.Sprintf("%s/x%d", axis, scale), func(b *testing.B) {
				text := strings.Repeat("Words. ", 20)
				config, first := project(input.list, text+"host1-1", input.tools...)
				_, second := project(input.list, text+"host1-2", input.tools...)
				b.ReportAllocs()
				for none := new(state.Lock); b.Loop(); {
					lock := plan.Propose(config, none, first, plan.Targets{})
					plan.Diff(none, lock)
					plan.Diff(lock, plan.Propose(config, lock, second, plan.Targets{}))
				}
			})
		}
	}
}
