package plan

import (
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/state"
)

// findClashes returns, by server, a finding for each allowed tool whose name in the gateway is another's too.
// One tool in several instances of a server is no clash: a gateway serves one of them.
func findClashes(lock *state.Lock) map[string][]Finding {
	type tool struct{ address, name string }
	findings := make(map[string][]Finding)
	first := make(map[string]tool)
	report := func(t, other tool, shared string) {
		findings[t.address] = append(findings[t.address], gatewayNameClash.about(t.address, state.KindTool, t.name,
			"In the gateway it is named %q, as %s/%s is, so both are left out. "+
				"Give the servers different handles, or deny one of the tools.", shared, other.address, other.name))
	}
	for _, addr := range lock.Addresses() {
		s := lock.Servers[addr]
		prefix := address.Prefix(addr, s.Options.Handle)
		for _, name := range slices.Sorted(maps.Keys(s.Policies)) {
			t, shared := tool{addr, name}, address.InGateway(prefix, name)
			other, taken := first[shared]
			if !taken {
				first[shared] = t
			} else if other.name != name || address.Server(other.address) != address.Server(addr) {
				report(t, other, shared)
				report(other, t, shared)
			}
		}
	}
	return findings
}
