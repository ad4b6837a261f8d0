package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/launch"
	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/internal/workspace"
)

func (a *app) packageCommands() []*cli.Command {
	return []*cli.Command{a.installCommand(), a.outdatedCommand()}
}

func (a *app) installCommand() *cli.Command {
	return &cli.Command{
		Name:      "install",
		Usage:     "fetch the packages and images that the lock pins",
		ArgsUsage: "[SERVER...]",
		Description: "Starts no server, and needs no credential. Exits 2 if one is held, or its package was replaced.\n\n" +
			example("mcpctl install --prune"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "prune", Usage: "then remove the installs that no lock has used for 30 days"},
		},
		Action: a.install,
	}
}

func (a *app) install(ctx context.Context, cmd *cli.Command) error {
	opts, err := a.packageOptions(ctx, cmd)
	if err != nil {
		return err
	}
	opts.Done = func(p workspace.Package, done, total int) {
		fmt.Fprintf(a.stderr, "[%d/%d] %s: %s %s\n", done, total, report.Name(p.Server),
			hidden.Escape(p.Pinned.Name+"@"+shortVersion(p.Pinned.Version)), installOutcome(p))
	}
	l := a.location(cmd)
	packages, err := l.Install(ctx, opts)
	if err != nil {
		return err
	}
	if err := a.packageVerdict(packages, "installed"); err != nil {
		return err
	}

	fetched := 0
	for _, p := range packages {
		if p.Fetched {
			fetched++
		}
	}
	summary := fmt.Sprintf("Installed %s; %d already there.\n", words.Count(fetched, "package"), len(packages)-fetched)
	if cmd.Bool("prune") {
		removed, err := l.Prune(ctx)
		if err != nil {
			return fmt.Errorf("cannot prune the cache: %w", err)
		}
		summary += fmt.Sprintf("Removed %s.\n", words.Count(removed, "unused install"))
	}
	return a.print([]byte(summary))
}

func installOutcome(p workspace.Package) string {
	switch {
	case p.Held != nil:
		return "is held"
	case p.Err != nil:
		return "failed"
	case p.Fetched:
		return "was installed"
	}
	return "is already there"
}

func (a *app) packageOptions(ctx context.Context, cmd *cli.Command) (workspace.PackageOptions, error) {
	base, err := a.loadBase(ctx, cmd)
	return workspace.PackageOptions{
		Servers: cmd.Args().Slice(), Base: base, Offline: cmd.Bool("offline"),
		Warn: a.warn, Done: func(workspace.Package, int, int) {},
	}, err
}

// packageVerdict prints what went wrong, and returns the exit code. As in a plan, an error outranks drift.
func (a *app) packageVerdict(packages []workspace.Package, what string) error {
	var failed, drifted error
	for _, p := range packages {
		refusal, _ := errors.AsType[*launch.Error](p.Err)
		switch {
		case p.Held != nil:
			a.printError(fmt.Errorf("server %s is held: %w", p.Server, p.Held))
			drifted = exitDrift
		case p.Err == nil:
		case refusal != nil && refusal.Kind == launch.Drift:
			a.printError(p.Err)
			drifted = exitDrift
		case refusal != nil && refusal.Kind != launch.Setup:
			a.printError(fmt.Errorf("the package of %s could not be %s\n"+
				"That needs the network, which --offline rules out", p.Server, what))
			failed = exitError
		default:
			a.printError(fmt.Errorf("the package of %s could not be %s: %w", p.Server, what, p.Err))
			failed = exitError
		}
	}
	return cmp.Or(failed, drifted)
}
