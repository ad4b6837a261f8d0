package cli

import (
	"cmp"
	"context"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

func (a *app) listCommand() *cli.Command {
	return &cli.Command{
		Name:      "list",
		Usage:     "print a server's allowed tools that still match the lock",
		ArgsUsage: "SERVER",
		Description: "Connects to the server. A tool that has drifted is named on stderr, with exit 2.\n\n" +
			example("mcpctl list files"),
		Flags:         []cli.Flag{&cli.BoolFlag{Name: "json", Hidden: true}}, // it always is
		ShellComplete: a.complete(1),
		Action:        a.list,
	}
}

// list prints the tools that still match even if others have drifted, and then fails for those.
func (a *app) list(ctx context.Context, cmd *cli.Command) error {
	server, err := operands(cmd, 1, 1)
	if err != nil {
		return err
	}
	opts := a.clientOptions(cmd)
	opts.Recheck = mcpclient.EveryCall
	opts.AllowMutation = false // it calls nothing, so it has nothing to write or to record
	opts.AllowMutationOf = nil
	opts.AuditLog = ""
	client, err := a.openClient(ctx, cmd, opts)
	if err != nil {
		return err
	}
	defer a.closeClient(client)

	tools, drift := client.List(ctx, server[0])
	if tools == nil {
		return drift
	}
	var definitions []state.Definition
	for _, tool := range tools {
		definitions = append(definitions, tool.Definition)
	}
	err = a.print(exact.Document(map[string][]state.Definition{"tools": definitions}))
	return cmp.Or(err, drift)
}
