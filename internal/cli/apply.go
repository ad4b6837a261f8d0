package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/plan"
)

func (a *app) applyCommand() *cli.Command {
	return &cli.Command{
		Name:      "apply",
		Usage:     "review a plan, and lock exactly what it shows",
		ArgsUsage: "[FILE]",
		Description: "FILE is a saved plan. It is applied without a prompt, or refused if anything has changed since.\n\n" +
			example("mcpctl apply", "mcpctl apply --target files/read_file"),
		Flags: append(planningFlags(),
			&cli.BoolFlag{Name: "auto-approve", Usage: "do not ask"},
			acceptFlag("without a prompt, accept critical findings of `RULE`"),
		),
		Action: a.apply,
	}
}

func (a *app) apply(ctx context.Context, cmd *cli.Command) error {
	file, err := operands(cmd, 0, 1)
	if err != nil {
		return err
	}
	w, opts, err := a.openPlanning(ctx, cmd)
	if err != nil {
		return err
	}
	var proposal *workspace.Proposal
	isSaved := file[0] != ""
	if isSaved {
		proposal, err = a.readSaved(ctx, cmd, w, opts, file[0])
	} else {
		proposal, err = a.propose(ctx, cmd, w, opts)
	}
	if err != nil {
		return err
	}
	a.dropUpgrades(proposal)
	p := proposal.Plan()
	unconfirmed, err := w.Unconfirmed(ctx)
	if err != nil {
		return err
	}
	confirms := unconfirmed == nil || !isPartial(cmd, p, isSaved)
	if confirms {
		p.Unconfirmed = unconfirmed
	}
	if err := a.printPlan(cmd, p, proposal); err != nil {
		return err
	}
	if err := applicable(p, proposal); err != nil {
		return err
	}
	if err := a.approve(ctx, cmd, p, isSaved); err != nil {
		return err
	}

	if len(p.Changes) > 0 {
		if err := w.Apply(ctx, proposal); err != nil {
			return err
		}
	}
	a.keepReceipt(ctx, w, confirms)
	a.printApplied(cmd, p, w.LockPath())
	if len(p.Checks) > 0 {
		fmt.Fprintln(a.stderr, "Warning: this only took access away, so it was written although a check fails.")
	}
	return nil
}

// readSaved reads a saved plan, and checks that it still holds.
func (a *app) readSaved(
	ctx context.Context, cmd *cli.Command, w *workspace.Workspace, opts workspace.Options, file string,
) (*workspace.Proposal, error) {
	if slices.ContainsFunc([]string{"target", "exclude", "changed", "upgrade"}, cmd.IsSet) {
		return nil, errors.New("a saved plan is applied whole; give --target, --exclude, --changed and --upgrade to plan")
	}
	proposal, err := workspace.ReadProposal(file)
	if err != nil {
		return nil, err
	}
	proposal.AlteredChecks, proposal.Unmanaged = nil, nil // the lock has no part in them
	progress, erase := a.progress(cmd)
	defer erase()
	opts.Progress = progress
	return proposal, w.Verify(ctx, proposal, opts)
}

// isPartial reports whether an apply is about some changes only: a saved plan, a target, or a revocation in a hurry
// or despite a check. Its user has not come to review what else the lock holds, so it confirms none of that.
func isPartial(cmd *cli.Command, p *plan.Plan, saved bool) bool {
	hurried := !cmd.Bool("refresh") && cmd.Bool("auto-approve") && len(p.Changes) > 0
	targeted := slices.ContainsFunc([]string{"target", "exclude", "changed"}, cmd.IsSet)
	return saved || targeted || hurried || len(p.Checks) > 0
}

// keepReceipt only warns: the lock has been written, and without a receipt a gateway errs on the safe side.
func (a *app) keepReceipt(ctx context.Context, w *workspace.Workspace, confirms bool) {
	record := w.Confirm
	if !confirms {
		record = w.ConfirmRevocations
		fmt.Fprintln(a.stderr, `Warning: the lock has earlier changes that you have not confirmed, `+
			`so a gateway withholds all that widens. Run "mcpctl apply" by itself to review them.`)
	}
	if err := record(ctx); err != nil {
		fmt.Fprintf(a.stderr, "Warning: %v. A gateway of yours may withhold what widens.\n", err)
	}
}

// dropUpgrades takes newer packages out of a proposal: without --upgrade they are not locked, so they are not shown.
// A replaced one is too grave for that.
func (a *app) dropUpgrades(p *workspace.Proposal) {
	for _, address := range slices.Sorted(maps.Keys(p.Latest)) {
		latest, server := p.Latest[address], p.Next.Servers[address]
		if server == nil || server.Pins.Package.Version != latest.Version {
			fmt.Fprintf(a.stderr, "Server %s keeps its pinned package. To move on to %s, pass --upgrade.\n",
				report.Name(address), report.Name(latest.Version))
			delete(p.Latest, address)
		}
	}
}

// applicable refuses a plan that leaves something unseen, or that would lock a limit without effect.
func applicable(p *plan.Plan, from *workspace.Proposal) error {
	var failed []string
	for _, failure := range from.Errors {
		failed = append(failed, "--exclude "+failure.Server)
	}
	switch unobserved := from.Unobserved(); {
	case failed != nil:
		return notWritten("not every server could be checked\nTo go on without those, pass " + strings.Join(failed, " "))
	case len(p.Checks) > 0 && !from.OnlyRevokes():
		return &mcpclient.Error{Status: mcpclient.StatusRefused, Reason: notWritten("a check fails\n" +
			"Change what fails it, or take that out of the configuration").Error()}
	case len(from.Held) > 0:
		return asDrift(notWritten("a server is held; release it with --trust, or pass --exclude"))
	case len(from.NeedUpgrade) > 0:
		return asDrift(notWritten("the pinned files of " + strings.Join(from.NeedUpgrade, ", ") + " have changed\n" +
			"Once you have read the change, pass --upgrade to run and lock it"))
	case len(from.Latest) > 0:
		return notWritten("the registry has replaced a pinned package\n" +
			"To take the new content, pass --upgrade; to keep the old, pass --exclude")
	case len(from.Incomplete) > 0:
		return notWritten("server " + from.Incomplete[0].Server + " was not started: " + from.Incomplete[0].Message)
	case unobserved != nil:
		return notWritten("the launch of " + strings.Join(unobserved, ", ") + " is new and has not been tried\n" +
			"Leave out --refresh=false, or pass --exclude " + unobserved[0])
	}
	for _, f := range slices.Concat(p.Findings, p.Standing) {
		if f.Rule == plan.UnknownParameter && from.Targets.SelectsTool(f.Server, f.Name) {
			return notWritten(fmt.Sprintf("a limit of %s/%s would limit nothing: %s\n"+
				"Correct its allow block or, if the tool's schema is wrong, set validate = false there",
				f.Server, report.Name(f.Name), f.Message))
		}
	}
	return nil
}

// approve returns nil once a person has said yes, or has said beforehand that they need not be asked.
func (a *app) approve(ctx context.Context, cmd *cli.Command, p *plan.Plan, saved bool) error {
	switch {
	case len(p.Changes) == 0 && p.Unconfirmed == nil:
		return nil
	case saved || cmd.Bool("auto-approve"):
		if missing := cmp.Or(missingAccepts(cmd, p), missingAccepts(cmd, p.Unconfirmed)); missing != "" {
			return notWritten("the plan has a critical finding\nIf you have read it and accept it, pass " + missing)
		}
		return nil
	case !a.canPrompt(cmd):
		return notWritten("there is no terminal to ask on\n" +
			`Pass --auto-approve, or apply a plan saved with "mcpctl plan --out FILE"`)
	}
	changes := func() []byte { return report.Render(p, report.Text, report.Options{}) }
	return a.askApproval(ctx, "\nLock these changes?", changes)
}

func (a *app) printApplied(cmd *cli.Command, p *plan.Plan, lockPath string) {
	out := a.stdout
	if format(cmd) != report.Text {
		out = a.stderr
	}
	if len(p.Changes) > 0 {
		fmt.Fprintf(out, "\nApply complete: %d added, %d changed, %d destroyed. Commit %s.\n",
			p.Count(plan.Create), p.Count(plan.Update), p.Count(plan.Delete), lockPath)
	} else if p.Unconfirmed != nil {
		fmt.Fprintf(out, "\nConfirmed: your gateways now serve all of %s.\n", lockPath)
	}
}

func notWritten(reason string) error { return errors.New("nothing was written, because " + reason) }

func asDrift(err error) error {
	return &mcpclient.Error{Status: mcpclient.StatusDrift, Reason: err.Error()}
}
