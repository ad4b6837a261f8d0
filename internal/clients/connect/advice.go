package connect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/clients/scan"
	"github.com/mcpctl/mcpctl/internal/gitsource"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/state"
)

// Check says why no entry can be written for the gateway. It quotes no value, since one may be a secret.
func (g *Gateway) Check() error {
	url := g.GatewayURL
	isSecret := func(f Flag) bool { return (!f.IsPath || gitsource.Is(f.Value)) && secret.Find("", f.Value) != nil }
	switch {
	case slices.ContainsFunc(g.Flags, isSecret) || isSecret(Flag{Value: g.ConfigFlag, IsPath: true}):
		return errors.New("a flag holds what looks like a secret, and would be copied into the clients' files")
	case url == "" && g.TokenEnv != "":
		return errors.New("--token-env goes with --url")
	case url == "" && g.Config == nil:
		return errors.New("there is no configuration for a gateway to serve\n" +
			`Run "mcpctl init" to write one, or name one with --config`)
	case url == "":
		return nil
	case g.TokenEnv != "" && (!template.IsEnvName(g.TokenEnv) || secret.Find("", g.TokenEnv) != nil):
		return errors.New("--token-env takes the name of an environment variable, and not the token")
	case secret.Find(secret.Endpoint, url) != nil:
		return errors.New("--url holds what looks like a secret; pass the name of its variable with --token-env")
	}
	for _, f := range g.Flags {
		if f.Name != "var" && f.Name != "var-file" { // those are for reading the configuration here
			return fmt.Errorf("--%s is for whoever runs the gateway, so it cannot go with --url", f.Name)
		}
	}
	return wire.CheckURL(template.Join(template.Part{Text: url}))
}

// advice says what is left to do after the changes, so that clients have the tools that they had.
func (g *Gateway) advice(changes []*Rewrite) (notes []string) {
	if changes == nil {
		return nil
	}
	if g.isRemote() {
		if !slices.Contains(strings.Fields(g.Env.Get(scan.GatewaysEnv)), g.GatewayURL) {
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
