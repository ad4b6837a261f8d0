package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/plan"
)

func (a *app) applyCommand() *cli.Command {
	return &cli.Command{
		Name:      "apply",
		Usage:     "review a plan, and lock exactly what it shows",
		ArgsUsage: "[FILE]",
		Description: "FILE is a saved plan, which is applied without a prompt unless something has changed since.\n\n" +
			example("mcpctl apply", "mcpctl apply --target files/read_file"),
		Flags: append(planningFlags(),
			&cli.BoolFlag{Name: "auto-approve", Usage: "do not ask"},
			&cli.StringSliceFlag{Name: "accept", Usage: "without a prompt, accept critical findings of `RULE`", Validator: knownRules},
		),
		Action: a.apply,
	}
}

func knownRules(names []string) error {
	var ids []plan.RuleID
	for _, rule := range plan.Rules() {
		ids = append(ids, rule.ID)
	}
	for _, name := range names {
		if !slices.Contains(ids, plan.RuleID(name)) {
			return fmt.Errorf("there is no rule %q.%s", name, suggest.Hint(name, slices.Values(ids)))
		}
	}
	return nil
}

func (a *app) apply(ctx context.Context, cmd *cli.Command) error {
	saved, err := operands(cmd, 0, 1)
	if err != nil {
		return err
	}
	w, proposal, err := a.propose(ctx, cmd, saved[0])
	if err != nil {
		return err
	}
	// Without --upgrade a newer package is not locked, so it is not shown. A replaced one is too grave for that.
	for _, address := range slices.Sorted(maps.Keys(proposal.Latest)) {
		if latest, server := proposal.Latest[address], proposal.Next.Servers[address]; server == nil || server.Pins.Package.Version != latest.Version {
			fmt.Fprintf(a.stderr, "Server %s keeps its pinned package. To move on to %s, pass --upgrade.\n", report.Name(address), report.Name(latest.Version))
			delete(proposal.Latest, address)
		}
	}
	p := proposal.Plan()
	if err := a.printPlan(cmd, p, proposal); err != nil {
		return err
	}
	if err := applicable(proposal); err != nil || len(p.Changes) == 0 {
		return err
	}

	switch {
	case cmd.Bool("auto-approve") || saved[0] != "":
		err = accepted(p, cmd.StringSlice("accept"))
	case !a.canPrompt(cmd):
		err = errors.New("nothing was written, because there is no terminal to ask on\nPass --auto-approve, or apply a plan saved with \"mcpctl plan --out FILE\"")
	case !a.confirm(ctx, p):
		err = errors.New("not approved, so nothing was written")
	}
	if err == nil {
		err = w.Apply(ctx, proposal)
	}
	if err != nil {
		return err
	}
	out := a.stdout
	if format(cmd) != report.Text {
		out = a.stderr
	}
	fmt.Fprintf(out, "\nApply complete: %d added, %d changed, %d destroyed. Commit %s.\n", p.Count(plan.Create), p.Count(plan.Update), p.Count(plan.Delete), w.LockPath())
	return nil
}

// applicable refuses a plan that leaves something unseen.
func applicable(p *workspace.Proposal) error {
	var failed []string
	for _, failure := range p.Errors {
		failed = append(failed, "--exclude "+failure.Server)
	}
	switch unobserved := p.Unobserved(); {
	case failed != nil:
		return fmt.Errorf("nothing was written, because not every server could be checked\nTo go on without those, pass %s", strings.Join(failed, " "))
	case len(p.Held) > 0:
		return &mcpclient.Error{Status: mcpclient.StatusDrift, Reason: "nothing was written, because a server is held; release it with --trust, or pass --exclude"}
	case len(p.Latest) > 0:
		return errors.New("nothing was written, because the registry has replaced a pinned package\nTo take the new content, pass --upgrade; to keep the old, pass --exclude")
	case len(p.Incomplete) > 0:
		return fmt.Errorf("nothing was written, because of server %s: %s", p.Incomplete[0].Server, p.Incomplete[0].Message)
	case unobserved != nil:
		return fmt.Errorf("nothing was written, because the launch of %s is new and has not been tried\nLeave out --refresh=false, or pass --exclude %s",
			strings.Join(unobserved, ", "), unobserved[0])
	}
	return nil
}

// accepted refuses a critical finding that nobody is there to read.
func accepted(p *plan.Plan, rules []string) error {
	var missing []string
	for _, f := range p.Findings {
		if flag := "--accept " + string(f.Rule); f.Risk == plan.Critical && !slices.Contains(rules, string(f.Rule)) && !slices.Contains(missing, flag) {
			missing = append(missing, flag)
		}
	}
	if missing != nil {
		return fmt.Errorf("nothing was written, because the plan has a critical finding\nIf you have read it and accept it, pass %s", strings.Join(missing, " "))
	}
	return nil
}
