package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/gitsource"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/trust"
	"github.com/mcpctl/mcpctl/state"
)

// A Policy is a folder or a file of checks that the project does not own. One of its fields is set.
type Policy struct {
	Path   string
	Source *gitsource.Source
}

func (p Policy) String() string {
	if p.Source != nil {
		return p.Source.String()
	}
	return p.Path
}

func (p Policy) load() (checkSet, error) {
	path, name := p.Path, func(file string) string { return file }
	if p.Source != nil {
		current, err := p.Source.Current()
		if err != nil {
			return checkSet{}, err
		}
		path, name = current.Path, p.Source.Name
	}
	loaded, err := hclconfig.LoadPolicy(path)
	return checkSet{loaded, name}, err
}

// A checkSet is the checks of one origin.
type checkSet struct {
	*hclconfig.Checks
	name func(file string) string // as messages give it
}

// Checks are all that a lock must meet.
type Checks []checkSet

// LoadPolicies reads the checks of each policy.
func (l Location) LoadPolicies() (checks Checks, err error) {
	for _, policy := range l.Policies {
		set, err := policy.load()
		if err != nil {
			return nil, fmt.Errorf("cannot use the policy %s: %w", policy, err)
		}
		checks = append(checks, set)
	}
	return checks, nil
}

// baseChecks returns none if base is nil.
func (l Location) baseChecks(ctx context.Context, base *trust.Base) (Checks, error) {
	loaded, err := base.Checks(ctx, l.ConfigPath(), l.variables())
	return Checks{{loaded, func(file string) string { return file }}}, err
}

// Len returns the number of check blocks.
func (c Checks) Len() (n int) {
	for _, set := range c {
		n += set.Len()
	}
	return n
}

// Run is [hclconfig.Checks.Run] for them all.
func (c Checks) Run(lock *state.Lock, untried []string) []state.FailedCheck {
	return c.collect(func(set checkSet) []state.FailedCheck { return set.Run(lock, untried) })
}

func (c Checks) collect(run func(checkSet) []state.FailedCheck) (all []state.FailedCheck) {
	for _, set := range c {
		failed := run(set)
		names := make(map[string]string)
		for i, f := range failed {
			if names[f.Source.File] == "" {
				names[f.Source.File] = set.name(f.Source.File)
			}
			failed[i].Source.File = names[f.Source.File]
		}
		all = withFailures(all, failed)
	}
	return all
}

// withFailures adds those that say something new. A check that a branch leaves alone is also the base's.
func withFailures(all, more []state.FailedCheck) []state.FailedCheck {
	if len(all) == 0 || len(more) == 0 {
		return append(all, more...)
	}
	gist := func(f state.FailedCheck) state.FailedCheck {
		f.Origin, f.Source = "", state.Position{}
		return f
	}
	told := make(map[state.FailedCheck]bool, len(all))
	for _, f := range all {
		told[gist(f)] = true
	}
	return append(all, slices.DeleteFunc(more, func(f state.FailedCheck) bool { return told[gist(f)] })...)
}

// vet is [mcpclient.Options.Vet]. A server that fails takes all of its tools with it.
func (c Checks) vet(address string, locked *state.Server, tool string) error {
	failures := func(kind state.Kind) []state.FailedCheck {
		return c.collect(func(set checkSet) []state.FailedCheck { return set.Vet(address, locked, kind, tool) })
	}
	failed := failures(state.KindServer)
	if _, isAllowed := locked.Policies[tool]; failed == nil && isAllowed {
		failed = failures(state.KindTool)
	}
	if failed == nil {
		return nil
	}
	var lines []string
	for _, f := range failed {
		line := fmt.Sprintf("it fails the check %s (%s): %s", f.Check, f.Source, f.Message)
		lines = append(lines, hidden.Escape(line))
	}
	return errors.New(strings.Join(lines, "\nAnd "))
}
