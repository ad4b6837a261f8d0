package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/model/mask"
	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/state"
)

const formatHCL report.Format = "hcl"

func (a *app) showCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "print what is locked, or a saved plan",
		ArgsUsage: "[SERVER[/TOOL] | FILE]",
		Description: "Connects to nothing. --format hcl prints allow blocks for a server's tools.\n\n" +
			example("mcpctl show files/read_file", "mcpctl show files --format hcl",
				"mcpctl show review.plan --format markdown"),
		Flags:         append(formatFlags(formatHCL), summaryFlag()),
		ShellComplete: a.complete(1),
		Action:        a.show,
	}
}

func (a *app) show(_ context.Context, cmd *cli.Command) error {
	given, err := operands(cmd, 0, 1)
	if err != nil {
		return err
	}
	operand := given[0]
	selector, tool, isTool := strings.Cut(operand, "/")

	// A server's script often has the server's name, so a file is a plan only if it reads as one.
	var notAPlan error
	if info, err := os.Stat(operand); err == nil && !info.IsDir() {
		proposal, err := workspace.ReadProposal(operand)
		if err == nil {
			return a.showPlan(cmd, proposal)
		}
		notAPlan = err
	}
	lock, err := a.selectLocked(cmd, selector)
	switch {
	case err != nil:
		return cmp.Or(notAPlan, err)
	case cmd.Bool("summary"):
		return errors.New(`--summary is for a saved plan; make one with "mcpctl plan --out FILE"`)
	case format(cmd) == report.Markdown, format(cmd) == report.SARIF, format(cmd) == report.HTML:
		return fmt.Errorf("--format %s is for a saved plan; make one with \"mcpctl plan --out FILE\"", format(cmd))
	case isTool:
		return a.showTool(cmd, lock, selector, tool)
	case format(cmd) == formatHCL && len(lock.Servers) != 1:
		return errors.New("--format hcl needs one server, as in \"mcpctl show SERVER --format hcl\"")
	case format(cmd) == formatHCL:
		return a.print(importer.AllowBlocks(lock.Servers[lock.Addresses()[0]]))
	case format(cmd) == report.JSON:
		return a.print(lock.Encode())
	case len(lock.Servers) == 0:
		return a.print([]byte("The lock has no servers.\n"))
	}
	return a.print(report.Lock(lock, a.reportOptions(cmd)))
}

func (a *app) showPlan(cmd *cli.Command, saved *workspace.Proposal) error {
	if format(cmd) == formatHCL {
		return errors.New("--format hcl is for a server, not for a saved plan")
	}
	return a.render(cmd, saved.Plan(), saved, false)
}

// selectLocked returns the servers that selector names, or all, with their launches masked.
func (a *app) selectLocked(cmd *cli.Command, selector string) (*state.Lock, error) {
	lock, err := a.location(cmd).ReadLock()
	if err != nil {
		return nil, err
	}
	selected := &state.Lock{Servers: make(map[string]*state.Server)}
	for addr, s := range lock.Servers {
		if selector == "" || address.Selects(selector, addr) {
			masked := *s
			masked.Launch = mask.Launch(s.Launch)
			selected.Servers[addr] = &masked
		}
	}
	if selector != "" && len(selected.Servers) == 0 {
		return nil, fmt.Errorf("the lock has no server %q, and there is no such file.%s",
			selector, suggest.Hint(selector, maps.Keys(lock.Servers)))
	}
	return selected, nil
}

func lockedTool(lock *state.Lock, addr, tool string) (*state.Server, error) {
	s := lock.Servers[addr]
	switch {
	case s == nil:
		return nil, fmt.Errorf("the lock has no server %q.%s", addr, suggest.Hint(addr, maps.Keys(lock.Servers)))
	case s.Catalog.Tools[tool] == nil:
		return nil, fmt.Errorf("the lock has no tool %q of server %s.%s",
			tool, addr, suggest.Hint(tool, maps.Keys(s.Catalog.Tools)))
	}
	return s, nil
}

func (a *app) showTool(cmd *cli.Command, lock *state.Lock, addr, tool string) error {
	s, err := lockedTool(lock, addr, tool)
	if err != nil {
		return err
	}
	policy, allowed := s.Policies[tool]
	switch format(cmd) {
	case formatHCL:
		one := *s
		one.Catalog.Tools = state.Definitions{tool: s.Catalog.Tools[tool]}
		return a.print(importer.AllowBlocks(&one))
	case report.JSON:
		return a.print(exact.Document(struct {
			Server     string           `json:"server"`
			Name       string           `json:"name"`
			Allowed    bool             `json:"allowed"`
			Policy     state.Policy     `json:"policy,omitzero"`
			Definition state.Definition `json:"definition"`
		}{addr, tool, allowed, policy, s.Catalog.Tools[tool]}))
	}
	return a.print(report.Tool(addr, s, tool, a.reportOptions(cmd)))
}
