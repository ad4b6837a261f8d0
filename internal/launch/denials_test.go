package launch

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/launch/sandbox"
	"github.com/mcpctl/mcpctl/internal/launch/sandbox/proxy"
	"github.com/mcpctl/mcpctl/internal/wire/hosts"
	"github.com/mcpctl/mcpctl/state"
)

// A confined server chooses the name. The line that a person is told to paste grants that host, and no more.
func FuzzTheAdviceOnABlockGrantsOnlyItsHost(f *testing.F) {
	for _, seed := range []string{"A.example.com.", "*.example.com", "::1", "10.0.0.5"} {
		for _, name := range testdraw.Mutants(seed, 20) {
			f.Add(name, uint16(8443))
		}
	}
	s := &Server{Launch: &state.Launch{Stdio: &state.Stdio{Sandbox: new(state.Sandbox)}}}
	f.Fuzz(func(t *testing.T, name string, port uint16) {
		host, valid := hosts.Canonical(name)
		if !valid {
			return // it gets no address
		}
		message := s.explain(sandbox.Block{Host: host, Port: port, Reason: proxy.NotGranted})
		_, advice, advises := strings.Cut(message, "write hosts = ")
		if !advises {
			return
		}
		list := strings.TrimSuffix(advice, " in the sandbox block.")
		expression, problems := hclsyntax.ParseExpression([]byte(list), "", hcl.InitialPos)
		if problems.HasErrors() {
			t.Fatalf("%s: %v", message, problems)
		}
		value, problems := expression.Value(nil)
		if problems.HasErrors() || value.LengthInt() != 1 {
			t.Fatalf("%s: %v", message, problems)
		}
		granted, err := hosts.Parse(value.AsValueSlice()[0].AsString())
		if err != nil || granted.Wildcard() || !granted.Matches(host, port) {
			t.Errorf("%s: %v", message, err)
		}
	})
}
