package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/gateway"
	"github.com/mcpctl/mcpctl/internal/gateway/identity"
)

// httpFlags are those of serve that go with --http.
func httpFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "tls-cert", Usage: "use the certificate in `FILE`", TakesFile: true},
		&cli.StringFlag{Name: "tls-key", Usage: "use the private key in `FILE`", TakesFile: true},
		&cli.BoolFlag{Name: "behind-proxy", Usage: "state that a proxy terminates TLS"},
		&cli.StringFlag{Name: "tokens", Usage: "let in the callers in `FILE`", TakesFile: true, Validator: given},
		&cli.StringFlag{Name: "oidc-issuer", Usage: "let in callers with a token from `URL`", Validator: given},
		&cli.StringFlag{Name: "oidc-audience", Usage: "accept only tokens that are for `AUD`", Validator: given},
		&cli.StringFlag{Name: "oidc-groups-claim", Value: "groups", Usage: "take a caller's groups from `CLAIM`"},
		&cli.IntFlag{
			Name:      "max-sessions",
			Value:     gateway.DefaultMaxSessions,
			Usage:     "let one caller have at most `N` sessions",
			Validator: atLeast(1),
		},
		&cli.IntFlag{
			Name:        "max-children-per-caller",
			Usage:       "let one caller have at most `N` child processes",
			DefaultText: "half of --max-children, with --tokens or --oidc-issuer",
			Validator:   atLeast(1),
		},
	}
}

// given refuses what an unset shell variable leaves, which would open the gateway to anyone on this machine.
func given(value string) error {
	if value == "" {
		return errors.New("it must not be empty")
	}
	return nil
}

func checkHTTPFlags(cmd *cli.Command) error {
	for _, flag := range httpFlags() {
		if name := flag.Names()[0]; cmd.IsSet(name) && !cmd.IsSet("http") {
			return fmt.Errorf("--%s goes with --http", name)
		}
	}
	if cmd.IsSet("oidc-groups-claim") && !cmd.IsSet("oidc-issuer") {
		return errors.New("--oidc-groups-claim goes with --oidc-issuer")
	}
	return nil
}

func (a *app) httpOptions(cmd *cli.Command) gateway.HTTPOptions {
	return gateway.HTTPOptions{
		Listen:      cmd.String("http"),
		CertFile:    cmd.String("tls-cert"),
		KeyFile:     cmd.String("tls-key"),
		BehindProxy: cmd.Bool("behind-proxy"),
		Token:       strings.TrimSpace(a.env.Get(gateway.TokenEnv)),
		TokensFile:  cmd.String("tokens"),
		OIDC: identity.OIDC{
			Issuer:      cmd.String("oidc-issuer"),
			Audience:    cmd.String("oidc-audience"),
			GroupsClaim: cmd.String("oidc-groups-claim"),
		},
	}
}

// childrenPerCaller sets no bound by itself where there is only one caller, who can starve nobody.
func childrenPerCaller(cmd *cli.Command) int {
	if cmd.IsSet("max-children-per-caller") || !cmd.IsSet("tokens") && !cmd.IsSet("oidc-issuer") {
		return cmd.Int("max-children-per-caller")
	}
	return max(cmd.Int("max-children")/2, 1)
}
