package trust_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/trust"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

var toolNames = []string{"a", "b"}

func drawLock(t *rapid.T) *state.Lock {
	const tool = `{"description": %q, "inputSchema": {"properties": {"n": {"maximum": 2}}}}`
	s := &state.Server{
		Launch:   state.Launch{Stdio: &state.Stdio{Command: testdraw.OneOf(t, "x", "x", "x", "y")}},
		Policies: make(map[string]state.Policy),
		Catalog:  state.Catalog{Tools: make(state.Definitions)},
	}
	for _, name := range toolNames {
		s.Catalog.Tools[name] = fmt.Appendf(nil, tool, testdraw.OneOf(t, "old", "old", "old", "new"))
		policy := state.Policy{Timeout: 1, MaxOutput: 1, SkipValidation: rapid.Bool().Draw(t, "unchecked")}
		policy.Effects = rapid.SliceOfN(rapid.SampledFrom(state.Effects()), 0, 1).Draw(t, "effects")
		policy.Undecided = len(policy.Effects) == 0 && rapid.Bool().Draw(t, "undecided")
		limit := state.Limit{Bounds: make([]state.Bound, 1)}
		for _, n := range rapid.SliceOfN(rapid.IntRange(1, 3), 0, 2).Draw(t, "values") {
			limit.Bounds[0].OneOf = append(limit.Bounds[0].OneOf, json.RawMessage(fmt.Sprint(n)))
			policy.Arguments = map[string]state.Limit{"n": limit}
		}
		if rapid.IntRange(0, 3).Draw(t, "allowed") > 0 {
			s.Policies[name] = policy
		}
	}
	patterns := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "a*", "*b", "*"}), 0, 2, rapid.ID)
	s.Allowlist.Prompts = patterns.Draw(t, "prompts")
	s.Allowlist.Resources = patterns.Draw(t, "resources")
	s.Catalog.Prompts = make(state.Definitions)
	for _, name := range toolNames {
		s.Catalog.Prompts[name] = fmt.Appendf(nil, `{"description": %q}`, testdraw.OneOf(t, "old", "old", "new"))
	}
	s.Launch.Forward = testdraw.OneOf(t, nil, nil, nil, []state.Input{state.Roots})
	return &state.Lock{Servers: map[string]*state.Server{"s": s}}
}

// permitted returns each call, with the code and the wording behind it, that the gate lets through under a lock.
func permitted(t *rapid.T, lock *state.Lock) map[string]bool {
	calls := make(map[string]bool)
	for _, opts := range []mcpclient.Options{{}, {AllowMutation: true}, {Offline: true}} {
		client, err := mcpclient.New(lock, &opts)
		if err != nil {
			t.Fatal(err)
		}
		s := lock.Servers["s"]
		for _, name := range toolNames {
			for _, arguments := range []string{`{}`, `{"n":1}`, `{"n":2}`, `{"n":3}`} {
				if client.Check("s", name, json.RawMessage(arguments)) == nil {
					calls[fmt.Sprintln(opts.AllowMutation, opts.Offline, s.Launch.Stdio.Command, name,
						string(s.Catalog.Tools[name]), arguments)] = true
				}
			}
		}
		content := client.ModelContent(nil)
		for _, prompt := range content.Prompts {
			calls[fmt.Sprintln("prompt", s.Launch.Stdio.Command, string(prompt))] = true
		}
		for _, uri := range []string{"a", "b", "ab"} {
			if _, allowed := content.Locate(uri); allowed {
				calls[fmt.Sprintln("resource", s.Launch.Stdio.Command, uri)] = true
			}
		}
		if s.Launch.Forward != nil {
			calls["roots"] = true
		}
		_ = client.Close()
	}
	return calls
}

func TestANarrowedLockPermitsOnlyWhatBothDo(t *testing.T) {
	testdraw.Check(t, 500, func(t *rapid.T) {
		trusted, lock := drawLock(t), drawLock(t)
		narrowed, withheld := trust.Narrow(trusted, lock)
		before, after, served := permitted(t, trusted), permitted(t, lock), permitted(t, narrowed)
		for call := range served {
			isIdle := call == "roots" && len(served) == 1 // a server that cannot be called asks nothing
			if !isIdle && (!before[call] || !after[call]) {
				t.Fatalf("%s is permitted", call)
			}
		}
		if withheld == nil && len(served) != len(after) {
			t.Fatal("something is withheld in silence")
		}
		if _, withheld := trust.Narrow(lock, lock); withheld != nil {
			t.Fatalf("a lock exceeds itself in %q", withheld)
		}
	})
}
