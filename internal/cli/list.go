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
		Description: "Connects to the server. A tool that has drifted is named on stderr, with exit 2,\n" +
			"and one that fails a check with exit 3.\n\n" +
			example("mcpctl list files"),
		Flags:         []cli.Flag{&cli.BoolFlag{Name: "json", Hidden: true}}, // it always is
		ShellComplete: a.complete(1),
		Action:        a.list,
	}
}

// A listing is the result of tools/list, with the terms on which each tool may be called.
type listing struct {
	Tools    []state.Definition      `json:"tools"`
	Policies map[string]state.Policy `json:"policies"`
}

// list prints the tools that still match even if others have drifted or fail a check, and then fails for those.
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
	g, closeGate, err := a.openGate(ctx, cmd, opts)
	if err != nil {
		return err
	}
	defer closeGate()

	tools, drift := g.List(ctx, server[0])
	if tools == nil {
		return drift
	}
	listed := listing{Policies: make(map[string]state.Policy)}
	for _, tool := range tools {
		listed.Tools = append(listed.Tools, tool.Definition)
		listed.Policies[tool.Name] = tool.Policy
	}
	err = a.print(exact.Document(listed))
	return cmp.Or(err, drift)
}
