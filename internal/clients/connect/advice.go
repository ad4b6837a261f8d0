package connect

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpctl/mcpctl/internal/clients/scan"
	"github.com/mcpctl/mcpctl/state"
)

// advice says what is left to do after the changes, so that clients have the tools that they had.
func (g *Gateway) advice(changes []*Rewrite) (notes []string) {
	if changes == nil {
		return nil
	}
	if g.isRemote() {
		if !g.VouchesFor(g.GatewayURL) {
			notes = append(notes, fmt.Sprintf("Set %s=%s wherever scan and plan run, or they take the gateway for unmanaged.",
				scan.GatewaysEnv, g.GatewayURL))
		}
		return notes
	}
	var replaced []string
	for _, r := range changes {
		replaced = append(replaced, r.Replaced...)
	}
	slices.Sort(replaced)
	mayMutate := slices.ContainsFunc(g.Flags, func(f Flag) bool { return f.Name == "allow-mutation" })
	for _, addr := range slices.Compact(replaced) {
		locked := cmp.Or(g.Lock.Servers[addr], new(state.Server))
		switch {
		case len(g.Config.Servers[addr].Allowlist.Allow) == 0:
			notes = append(notes, fmt.Sprintf(`Server %s has no allowed tool yet. Run "mcpctl allow %[1]s".`, addr))
		case len(locked.Policies) == 0:
			notes = append(notes, fmt.Sprintf(`The tools of server %s are not locked yet. Run "mcpctl apply".`, addr))
		case !mayMutate && mutates(locked):
			notes = append(notes, fmt.Sprintf("Server %s has tools that change something. "+
				"The gateway offers them only with --allow-mutation=%[1]s, which connect passes on.", addr))
		}
	}
	return notes
}

func mutates(s *state.Server) bool {
	for _, policy := range s.Policies {
		if policy.Mutates() {
			return true
		}
	}
	return false
}
