package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/clients/scan"
	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/internal/trust"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/plan"
)

func planningFlags() []cli.Flag {
	return append([]cli.Flag{
		&cli.StringSliceFlag{Name: "target", Usage: "take in only `ADDR`: SERVER or SERVER/TOOL"},
		&cli.StringSliceFlag{Name: "exclude", Usage: "leave `ADDR` as it is locked"},
		&cli.BoolFlag{Name: "changed", Usage: "take in only the servers that differ from the base"},
		&cli.BoolFlag{Name: "refresh", Value: true, Usage: "connect to the servers; --refresh=false connects to nothing"},
		&cli.BoolFlag{Name: "upgrade", Usage: "run newer packages, and pinned files that have changed"},
		&cli.IntFlag{
			Name: "parallelism", Value: workspace.DefaultParallelism, Validator: parallelism,
			Usage: "check `N` servers at once",
		},
	}, formatFlags()...)
}

// summaryFlag is not for apply, which locks only what it has shown.
func summaryFlag() cli.Flag {
	return &cli.BoolFlag{Name: "summary", Usage: "print the brief, and a line for each change (--verbose: each detail)"}
}

func (a *app) reviewCommands() []*cli.Command {
	return []*cli.Command{a.planCommand(), a.applyCommand(), a.showCommand(), a.diffCommand(), a.inventoryCommand()}
}

func (a *app) planCommand() *cli.Command {
	return &cli.Command{
		Name:  "plan",
		Usage: "compare what the servers advertise with the lock",
		Description: "Exits 0 if nothing changed, 2 if something did, 3 if a check fails, " +
			"and 1 if a server\ncould not be checked.\n\n" +
			example("mcpctl plan --out review.plan"),
		Flags: slices.Concat(planningFlags(), verdictFlags(), []cli.Flag{
			&cli.StringFlag{Name: "out", Usage: "save the plan in `FILE`, for show and apply", TakesFile: true},
			levelFlag("fail-on-approved", plan.Never, "exit 2 if the branch approves a risk of `LEVEL` or more"),
			summaryFlag(),
			acceptFlag("accept critical findings of `RULE` in what the branch approves, or unmanaged-server"),
		}),
		Action: a.plan,
	}
}

func (a *app) plan(ctx context.Context, cmd *cli.Command) error {
	if _, err := operands(cmd, 0, 0); err != nil {
		return err
	}
	w, opts, err := a.openPlanning(ctx, cmd)
	if err != nil {
		return err
	}
	proposal, err := a.propose(ctx, cmd, w, opts)
	if err != nil {
		return err
	}
	proposal.AlteredChecks, err = w.AlteredChecks(ctx, opts.Base)
	if err != nil {
		return err
	}
	proposal.Unmanaged, err = a.unmanaged(ctx, cmd, w, opts.Base)
	if err != nil {
		return err
	}

	p := proposal.Plan()
	if err := a.printPlan(cmd, p, proposal); err != nil {
		return err
	}
	if out := cmd.String("out"); out != "" {
		if err := proposal.Save(out); err != nil {
			return err
		}
		fmt.Fprintf(a.stderr, "Saved the plan in %s.\n", out)
	}
	return a.verdict(cmd, p)
}

// openPlanning returns the workspace, and the options that the planningFlags give.
func (a *app) openPlanning(ctx context.Context, cmd *cli.Command) (
	w *workspace.Workspace, opts workspace.Options, err error,
) {
	l, err := a.governed(ctx, cmd)
	if err != nil {
		return nil, opts, err
	}
	w, err = workspace.Open(l)
	if err != nil {
		return nil, opts, err
	}
	opts = workspace.Options{
		Offline: cmd.Bool("offline"), Trace: a.trace(cmd), Warn: a.warn,
		Targets: plan.Targets{Include: cmd.StringSlice("target"), Exclude: cmd.StringSlice("exclude")},
		Refresh: cmd.Bool("refresh"), Upgrade: cmd.Bool("upgrade"), Changed: cmd.Bool("changed"),
		Parallelism: cmd.Int("parallelism"),
	}
	// A command that connects to nothing does not need a pipeline's base.
	if opts.Refresh || opts.Changed || cmd.IsSet("base") {
		opts.Base, err = a.loadBase(ctx, cmd)
		if err != nil {
			return nil, opts, err
		}
	}
	switch {
	case opts.Changed && opts.Base == nil:
		return nil, opts, errors.New("--changed needs a base to compare with, such as --base origin/main")
	case opts.Upgrade && !opts.Refresh:
		return nil, opts, errors.New("--upgrade runs the new versions, so it cannot go with --refresh=false")
	}
	return w, opts, nil
}

// propose observes the servers, and shows its progress on a terminal.
func (a *app) propose(ctx context.Context, cmd *cli.Command, w *workspace.Workspace, opts workspace.Options) (
	*workspace.Proposal, error,
) {
	progress, erase := a.progress(cmd)
	defer erase()
	opts.Progress = progress
	proposal, err := w.Propose(ctx, opts)
	if err != nil {
		return nil, err
	}
	// Comparing two catalogs makes much garbage beside the two locks, which could double the peak.
	if len(proposal.Prior.Servers) > 0 && !maps.Equal(proposal.Prior.Servers, proposal.Next.Servers) {
		a.collector.spareMemory()
	}
	return proposal, nil
}

// unmanaged returns the servers that the project's clients reach around the gate. base may be nil.
func (a *app) unmanaged(ctx context.Context, cmd *cli.Command, w *workspace.Workspace, base *trust.Base) (
	servers []plan.Unmanaged, err error,
) {
	project := scan.Project{Config: w.Config, ConfigFlag: cmd.String("config"), LockFlag: cmd.String("lock"), Env: a.env}
	bypasses, err := project.Bypasses(ctx, base)
	for _, b := range bypasses {
		servers = append(servers, plan.Unmanaged{
			File: workspace.FromRoot(b.File), Line: b.Line, Name: b.Name,
			Message: b.Message(), Advice: b.Advice(), Added: b.Added,
		})
	}
	return servers, err
}

func (a *app) render(cmd *cli.Command, p *plan.Plan, from *workspace.Proposal, terse bool) error {
	opts := a.reportOptions(cmd)
	opts.Sources = from.Sources
	opts.Lock = from.LockPath
	opts.Terse = terse
	opts.Summary = cmd.Bool("summary")
	if err := report.Write(a.stdout, p, format(cmd), opts); err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}

// printPlan prints a plan that has just been made, with its errors on stderr.
func (a *app) printPlan(cmd *cli.Command, p *plan.Plan, from *workspace.Proposal) error {
	err := a.render(cmd, p, from, format(cmd) == report.Text)
	for _, failure := range p.Errors {
		fmt.Fprintln(a.stderr)
		a.printError(fmt.Errorf("server %s could not be checked: %s", failure.Server, failure.Message))
	}
	return err
}
