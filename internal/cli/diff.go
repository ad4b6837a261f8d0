package cli

import (
	"context"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/internal/trust"
	"github.com/mcpctl/mcpctl/internal/workspace"
)

func (a *app) diffCommand() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "show the difference between two locks as a plan",
		ArgsUsage: "OLD [NEW]",
		Description: "Each is a git revision or a file; NEW is the current lock by default. Starts nothing.\n\n" +
			example("mcpctl diff origin/main"),
		Flags:  slices.Concat(formatFlags(), verdictFlags(), []cli.Flag{summaryFlag()}),
		Action: a.diff,
	}
}

func (a *app) diff(ctx context.Context, cmd *cli.Command) error {
	names, err := operands(cmd, 1, 2)
	if err != nil {
		return err
	}
	l := a.location(cmd)
	proposal := new(workspace.Proposal)
	proposal.Prior, _, err = trust.ReadLock(ctx, l.LockPath(), names[0])
	if err != nil {
		return err
	}
	if names[1] == "" {
		proposal.Next, err = l.ReadLock()
	} else {
		proposal.Next, _, err = trust.ReadLock(ctx, l.LockPath(), names[1])
	}
	if err != nil {
		return err
	}
	if format(cmd) == report.SARIF {
		config, _ := l.LoadConfig() // without one, results point at the lock
		proposal.Sources, proposal.LockPath = l.Sources(config)
	}
	p := proposal.Plan()
	if err := a.printPlan(cmd, p, proposal); err != nil {
		return err
	}
	return a.verdict(cmd, p)
}
