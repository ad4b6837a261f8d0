package cli

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/mcpclient"
)

func (a *app) listCommand() *cli.Command {
	return &cli.Command{
		Name:          "list",
		Usage:         "print a server's allowed tools that still match the lock",
		ArgsUsage:     "SERVER",
		Description:   "Connects to the server. A tool that has drifted is named on stderr, with exit 2.\n\n" + example("mcpctl list files"),
		Flags:         []cli.Flag{&cli.BoolFlag{Name: "json", Hidden: true}}, // it always is
		ShellComplete: a.complete(1),
		Action:        a.list,
	}
}

func (a *app) list(ctx context.Context, cmd *cli.Command) error {
	server, err := operands(cmd, 1, 1)
	if err != nil {
		return err
	}
	opts := a.clientOptions(cmd)
	opts.Recheck, opts.AuditLog = mcpclient.EveryCall, ""
	return withClient(ctx, cmd, location(cmd), opts, func(client *mcpclient.Client) error {
		tools, err := client.List(ctx, server[0])
		if tools == nil {
			return err
		}
		var definitions []json.RawMessage
		for _, tool := range tools {
			definitions = append(definitions, tool.Definition)
		}
		return cmp.Or(a.print(exact.Document(map[string][]json.RawMessage{"tools": definitions})), err)
	})
}
