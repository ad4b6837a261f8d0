package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/inventory"
	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

func (a *app) inventoryCommand() *cli.Command {
	return &cli.Command{
		Name:  "inventory",
		Usage: "list all that is approved, with its owner, its limits and its commit",
		Description: "Reads the lock and its history in git. Connects to no server.\n\n" +
			example("mcpctl inventory", "mcpctl inventory --format csv"),
		Flags:  choiceOfFormats(report.Text, report.JSON, report.CSV),
		Action: a.inventory,
	}
}

func (a *app) inventory(ctx context.Context, cmd *cli.Command) error {
	if _, err := operands(cmd, 0, 0); err != nil {
		return err
	}
	l := a.location(cmd)
	lock, err := l.ReadLock()
	if err != nil {
		return err
	}
	inv := inventory.Of(lock, time.Now())
	history, err := l.History(ctx, cmd.Bool("offline"))
	if err == nil {
		err = inv.Attribute(ctx, history)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err != nil {
		fmt.Fprintf(a.stderr, "Warning: not every commit is known: %s.\n", hidden.Lines("", err.Error()))
	}
	return a.print(report.Inventory(inv, format(cmd), a.reportOptions(cmd)))
}
