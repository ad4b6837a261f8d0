package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/plan"
)

func verdictFlags() []cli.Flag {
	return []cli.Flag{
		levelFlag("fail-on", plan.Cosmetic,
			"exit 2 only for a risk of `LEVEL` or more: cosmetic, low, medium, high, critical or never"),
		&cli.BoolFlag{Name: "detailed-exitcode", Hidden: true}, // Terraform's spelling of our default
	}
}

func levelFlag(name string, fallback plan.Risk, usage string) cli.Flag {
	return &cli.StringFlag{Name: name, Value: fallback.String(), Usage: usage, Validator: func(text string) error {
		return new(plan.Risk).UnmarshalText([]byte(text))
	}}
}

func level(cmd *cli.Command, flag string) (risk plan.Risk) {
	_ = risk.UnmarshalText([]byte(cmd.String(flag))) // the flag has checked it
	return risk
}

func acceptFlag(usage string) cli.Flag {
	return &cli.StringSliceFlag{Name: "accept", Usage: usage, Validator: knownRules}
}

func knownRules(names []string) error {
	ids := []plan.RuleID{plan.UnmanagedRule}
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

// missingAccepts returns the flags that would accept the critical findings of a plan, or "". p may be nil.
func missingAccepts(cmd *cli.Command, p *plan.Plan) string {
	if p == nil {
		return ""
	}
	var accepted []plan.RuleID
	for _, name := range cmd.StringSlice("accept") {
		accepted = append(accepted, plan.RuleID(name))
	}
	var flags []string
	for _, rule := range p.Unaccepted(accepted) {
		flags = append(flags, "--accept "+string(rule))
	}
	return strings.Join(flags, " ")
}

// verdict returns the exit code of a plan that has been printed.
func (a *app) verdict(cmd *cli.Command, p *plan.Plan) error {
	// The branch's author has accepted these. That says nothing for whoever runs the pipeline.
	missing := missingAccepts(cmd, p.Approved)
	if missing != "" {
		fmt.Fprintf(a.stderr, "The branch approves a critical finding. If you have read it and accept it, pass %s.\n",
			missing)
	}
	isAdded := func(u plan.Unmanaged) bool { return u.Added }
	bypasses := slices.ContainsFunc(p.Unmanaged, isAdded) &&
		!slices.Contains(cmd.StringSlice("accept"), string(plan.UnmanagedRule))
	if bypasses {
		fmt.Fprintf(a.stderr, "The branch adds a server outside the gate. If you accept that, pass --accept %s.\n",
			plan.UnmanagedRule)
	}
	switch {
	case len(p.Errors) > 0:
		return exitError
	case len(p.Checks) > 0:
		return exitRefused
	case missing != "", bypasses, p.Fails(level(cmd, "fail-on")):
		return exitDrift
	case p.Approved != nil && p.Approved.Reaches(level(cmd, "fail-on-approved")):
		return exitDrift
	case len(p.AlteredChecks) > 0 && level(cmd, "fail-on-approved") <= plan.High:
		return exitDrift
	}
	return nil
}
