package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/gateway"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/mcpclient"
)

func (a *app) gatewayCommands() []*cli.Command { return []*cli.Command{a.serveCommand()} }

func (a *app) serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "offer the approved tools to an agent, as an MCP server",
		Description: "Serves over stdio, or with --http over Streamable HTTP. " +
			"Beyond loopback it needs TLS and a bearer\ntoken in " + gateway.TokenEnv + ".\n\n" +
			example("mcpctl serve", "mcpctl serve --http 127.0.0.1:8080"),
		Flags: append([]cli.Flag{
			&cli.StringSliceFlag{Name: "target", Usage: "offer only the tools of `SERVER`"},
			&cli.BoolFlag{Name: "no-prefix", Usage: "keep the tools' own names, without HANDLE_"},
			&cli.IntFlag{
				Name:        "max-description",
				Usage:       "cut descriptions to `N` characters",
				Validator:   atLeast(0),
				HideDefault: true,
			},
			&cli.IntFlag{
				Name:      "max-name",
				Value:     address.LongestName,
				Usage:     "cut names to `N` characters, to leave room for an agent's own prefix",
				Validator: nameLength,
			},
			&cli.BoolFlag{
				Name:  "artifacts",
				Usage: "replace large values in results by references that a built-in tool fetches",
			},
			&cli.BoolFlag{Name: "follow", Usage: "take in every change of the lock, also one that nobody confirmed here"},
			&cli.StringFlag{Name: "http", Usage: "listen at `ADDR`; without a host, on loopback"},
			&cli.StringFlag{Name: "tls-cert", Usage: "use the certificate in `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "tls-key", Usage: "use the private key in `FILE`", TakesFile: true},
			&cli.BoolFlag{Name: "behind-proxy", Usage: "state that a proxy terminates TLS"},
		}, poolFlags()...),
		Action: a.serve,
	}
}

func nameLength(n int) error {
	if n < address.ShortestName || n > address.LongestName {
		return fmt.Errorf("it must be from %d to %d", address.ShortestName, address.LongestName)
	}
	return nil
}

func (a *app) serve(ctx context.Context, cmd *cli.Command) error {
	if _, err := operands(cmd, 0, 0); err != nil {
		return err
	}
	if !cmd.IsSet("http") && slices.ContainsFunc([]string{"tls-cert", "tls-key", "behind-proxy"}, cmd.IsSet) {
		return errors.New("--tls-cert, --tls-key and --behind-proxy go with --http")
	}
	log := slog.New(slog.NewJSONHandler(a.stderr, nil))
	opts := a.poolOptions(cmd)
	opts.Warn = func(server, message string) { log.Warn(hidden.Escape(message), "server", server) }
	reach := workspace.AsConfirmed
	if cmd.Bool("follow") {
		reach = workspace.Everything
	}
	files, err := a.follow(ctx, cmd, reach, opts)
	if err != nil {
		return err
	}
	defer a.closeClient(files.Client)

	g, err := gateway.New(ctx, files, gateway.Options{
		ModelOptions: mcpclient.ModelOptions{
			Servers:        cmd.StringSlice("target"),
			NoPrefix:       cmd.Bool("no-prefix"),
			MaxName:        cmd.Int("max-name"),
			MaxDescription: cmd.Int("max-description"),
		},
		Recheck:   opts.Recheck,
		Artifacts: cmd.Bool("artifacts"),
		Log:       log,
	})
	if err != nil {
		return err
	}
	served := rescue.Go(func() error {
		if !cmd.IsSet("http") {
			return g.ServeStdio(ctx, a.stdin, a.stdout)
		}
		return g.ListenAndServe(ctx, gateway.HTTPOptions{
			Listen:      cmd.String("http"),
			Token:       strings.TrimSpace(a.env.Get(gateway.TokenEnv)),
			CertFile:    cmd.String("tls-cert"),
			KeyFile:     cmd.String("tls-key"),
			BehindProxy: cmd.Bool("behind-proxy"),
		})
	})
	// The first signal lets the calls in flight finish. A second one does not.
	return await(served, a.insisted, errors.New("interrupted twice, so the calls in flight were abandoned"))
}
