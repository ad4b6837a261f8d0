package connect

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcpctl/mcpctl/internal/gitsource"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// Check says why no entry can be written for the gateway. It quotes no value, since one may be a secret.
func (g *Gateway) Check() error {
	config := Flag{Name: "config", Value: g.ConfigFlag, IsPath: true}
	switch {
	case config.holdsSecret() || slices.ContainsFunc(g.Flags, Flag.holdsSecret):
		return errors.New("a flag holds what looks like a secret, and would be copied into the clients' files")
	case g.isRemote():
		return g.checkRemote()
	case g.TokenEnv != "":
		return errors.New("--token-env goes with --url")
	case g.Config == nil:
		return errors.New("there is no configuration for a gateway to serve\n" +
			`Run "mcpctl init" to write one, or name one with --config`)
	}
	return nil
}

func (g *Gateway) checkRemote() error {
	switch {
	case g.TokenEnv != "" && (!template.IsEnvName(g.TokenEnv) || secret.Find("", g.TokenEnv) != nil):
		return errors.New("--token-env takes the name of an environment variable, and not the token")
	case secret.Find(secret.Endpoint, g.GatewayURL) != nil:
		return errors.New("--url holds what looks like a secret; pass the name of its variable with --token-env")
	}
	for _, f := range g.Flags {
		if f.Name != "var" && f.Name != "var-file" { // those are for reading the configuration here
			return fmt.Errorf("--%s is for whoever runs the gateway, so it cannot go with --url", f.Name)
		}
	}
	return wire.CheckURL(template.Join(template.Part{Text: g.GatewayURL}))
}

func (f Flag) holdsSecret() bool {
	isFile := f.IsPath && !gitsource.Is(f.Value)
	return !isFile && secret.Find("", f.Value) != nil
}
