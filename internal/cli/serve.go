package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/gateway"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/mcpclient"
)

func (a *app) gatewayCommands() []*cli.Command {
	return []*cli.Command{a.serveCommand(), a.tokenCommand()}
}

func (a *app) serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "offer the approved tools to an agent, as an MCP server",
		Description: "Serves over stdio, or with --http over Streamable HTTP. " +
			"Beyond loopback it needs TLS, and callers\nfrom --tokens or --oidc-issuer, or one token in " +
			gateway.TokenEnv + ".\n\n" +
			example("mcpctl serve", "mcpctl serve --http 127.0.0.1:8080 --tokens tokens.txt"),
		Flags: slices.Concat([]cli.Flag{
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
		}, httpFlags(), poolFlags()),
		Action: a.serve,
	}
}

func nameLength(n int) error {
	if n < address.ShortestName || n > address.LongestName {
		return fmt.Errorf("it must be from %d to %d", address.ShortestName, address.LongestName)
	}
	return nil
}

// keepServers suits the pool to stdio, where the one agent holds each of its servers to the end.
func keepServers(cmd *cli.Command, opts *mcpclient.Options) {
	if !cmd.IsSet("max-children") {
		opts.MaxChildren = math.MaxInt32 // none could give way, and there is at most one for each server
	}
	if cmd.IsSet("idle-timeout") {
		opts.Log.Warn("--idle-timeout has no effect on stdio: a server keeps its state while the agent is connected")
	}
}

func (a *app) serve(ctx context.Context, cmd *cli.Command) error {
	if _, err := operands(cmd, 0, 0); err != nil {
		return err
	}
	if err := checkHTTPFlags(cmd); err != nil {
		return err
	}
	log := slog.New(slog.NewJSONHandler(a.stderr, nil))
	opts := a.poolOptions(cmd)
	opts.Warn = func(server, message string) { log.Warn(hidden.Escape(message), "server", server) }
	opts.Log = log
	opts.MaxChildrenPerCaller = childrenPerCaller(cmd)
	if !cmd.IsSet("http") {
		keepServers(cmd, &opts)
	}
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
		Recheck:     opts.Recheck,
		Artifacts:   cmd.Bool("artifacts"),
		MaxSessions: cmd.Int("max-sessions"),
		Log:         log,
	})
	if err != nil {
		return err
	}
	served := rescue.Go(func() error {
		if !cmd.IsSet("http") {
			return g.ServeStdio(ctx, a.stdin, a.stdout)
		}
		return g.ListenAndServe(ctx, a.httpOptions(cmd))
	})
	// The first signal lets the calls in flight finish. A second one does not.
	return await(served, a.insisted, errors.New("interrupted twice, so the calls in flight were abandoned"))
}
