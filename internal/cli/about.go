package cli

import (
	"context"
	"fmt"
	"runtime"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/cli/demo"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/version"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/state"
)

func (a *app) demoCommand() *cli.Command {
	return &cli.Command{
		Name:        "demo",
		Usage:       "pin a small built-in server, let it change, and catch it",
		ArgsUsage:   "[DIR]",
		Description: "Runs the real commands in a new folder, and leaves it to play with.\n\n" + example("mcpctl demo"),
		Commands: []*cli.Command{{
			Name:        "server",
			Usage:       "run the demo's MCP server over stdio",
			Description: example("mcpctl init demo -- mcpctl demo server"),
			Flags:       []cli.Flag{&cli.BoolFlag{Name: "gone-bad", Usage: "be the server of the scene with the sandbox"}},
			Action: func(ctx context.Context, cmd *cli.Command) error {
				if cmd.Bool("gone-bad") {
					return demo.ServeGoneBad(ctx)
				}
				return demo.Serve(ctx)
			},
		}},
		Action: func(ctx context.Context, cmd *cli.Command) error {
			dir, err := operands(cmd, 0, 1)
			if err != nil {
				return err
			}
			return demo.Run(ctx, dir[0], a.stdout)
		},
	}
}

func (a *app) versionCommand() *cli.Command {
	return &cli.Command{
		Name:        "version",
		Usage:       "print the version",
		Description: example("mcpctl version --json"),
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "json", Usage: "print it as JSON"}},
		Action: func(_ context.Context, cmd *cli.Command) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			if !cmd.Bool("json") {
				return a.print(fmt.Appendf(nil, "mcpctl %s (%s)\n", version.String(), platform))
			}
			return a.print(exact.Document(struct {
				Version    string   `json:"version"`
				Platform   string   `json:"platform"`
				LockFormat int      `json:"lock_format"`
				Protocols  []string `json:"protocol_versions"`
			}{version.String(), platform, state.FormatVersion, wire.Revisions()}))
		},
	}
}
