package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/clients/allow"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

func (a *app) allowCommand() *cli.Command {
	return &cli.Command{
		Name:      "allow",
		Usage:     "write allow blocks for a server's tools into the configuration",
		ArgsUsage: "SERVER [TOOL...]",
		Description: "A TOOL may have *. With none and no --read-only, it lists the tools. " +
			"Nothing can be called until apply.\n\n" +
			example("mcpctl allow files", "mcpctl allow files --read-only", "mcpctl allow files write_file 'list_*'"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "read-only", Usage: "allow each tool that says that it is read-only"},
		},
		ShellComplete: a.complete(1),
		Action:        a.allow,
	}
}

func (a *app) allow(ctx context.Context, cmd *cli.Command) error {
	given, err := someOperands(cmd)
	if err != nil {
		return err
	}
	server, first, hasTool := strings.Cut(given[0], "/")
	names := given[1:]
	if hasTool {
		names = append([]string{first}, names...)
	}
	w, err := workspace.Open(a.location(cmd))
	if err != nil {
		return err
	}
	instances, err := instancesOf(w.Config, server)
	if err != nil {
		return err
	}
	tools, err := a.toolsOf(ctx, cmd, w, instances, names)
	if err != nil {
		return err
	}
	if len(names) == 0 && !cmd.Bool("read-only") {
		const advice = "\nNothing was written. Name the tools to allow, or pass --read-only.\n"
		return a.print(append(allow.Table(tools.Sorted()), advice...))
	}
	chosen, err := tools.Choose(names, cmd.Bool("read-only"))
	if err != nil {
		return fmt.Errorf("server %s: %w", server, err)
	}
	return a.writeAllowed(ctx, w.Config.Servers[instances[0]].Source.Server.File, server, chosen)
}

// instancesOf returns the addresses that one server block declares.
func instancesOf(config *state.Config, server string) ([]string, error) {
	addresses := slices.Sorted(maps.Keys(config.Servers))
	hint := suggest.Hint(server, slices.Values(addresses))
	addresses = slices.DeleteFunc(addresses, func(addr string) bool { return !address.Selects(server, addr) })
	switch {
	case len(addresses) == 0:
		return nil, fmt.Errorf("no server %q is declared.%s", server, hint)
	case server != address.Server(server):
		return nil, fmt.Errorf("a block holds for every instance of a server, so write %s for %s",
			address.Server(server), server)
	}
	return addresses, nil
}

// toolsOf takes a server's tools from the lock, whose definitions have been reviewed.
// If that lacks its launch or one of the names, it asks the server as a plan does.
func (a *app) toolsOf(ctx context.Context, cmd *cli.Command, w *workspace.Workspace, instances, names []string) (
	allow.Tools, error,
) {
	collect := func(lock *state.Lock) allow.Tools {
		tools := make(allow.Tools)
		for _, addr := range instances {
			locked, declared := lock.Servers[addr], w.Config.Servers[addr]
			if locked == nil || !locked.Launch.Equal(&declared.Launch) {
				return nil
			}
			tools.Add(locked.Catalog.Tools, declared.Allowlist)
		}
		return tools
	}
	if lock, err := w.ReadLock(); err == nil { // there may be none yet
		if tools := collect(lock); tools != nil && tools.Has(names) {
			return tools, nil
		}
	}
	observed, err := a.observeOnly(ctx, cmd, w, instances)
	if err != nil {
		return nil, err
	}
	return collect(observed), nil
}

// observeOnly returns the lock that a plan for some servers proposes, if it could start them all.
func (a *app) observeOnly(ctx context.Context, cmd *cli.Command, w *workspace.Workspace, addresses []string) (
	*state.Lock, error,
) {
	base, err := a.loadBase(ctx, cmd)
	if err != nil {
		return nil, err
	}
	p, err := a.propose(ctx, cmd, w, workspace.Options{
		Targets: plan.Targets{Include: addresses}, Refresh: true, Base: base,
		Offline: cmd.Bool("offline"), Trace: a.trace(cmd), Warn: a.warn,
	})
	switch {
	case err != nil:
		return nil, err
	case len(p.Errors) > 0:
		return nil, fmt.Errorf("server %s could not be checked: %s", p.Errors[0].Server, p.Errors[0].Message)
	case len(p.Held) > 0:
		return nil, asDrift(fmt.Errorf("server %s is held: %s", p.Held[0].Server, p.Held[0].Message))
	case len(p.Incomplete) > 0:
		return nil, asDrift(fmt.Errorf("server %s was not started: %s", p.Incomplete[0].Server, p.Incomplete[0].Message))
	}
	return p.Next, nil
}

func (a *app) writeAllowed(ctx context.Context, path, server string, chosen []allow.Tool) error {
	open := slices.DeleteFunc(slices.Clone(chosen), func(t allow.Tool) bool { return t.Standing != allow.Open })
	if len(open) == 0 {
		return a.print(append(allow.Table(chosen), "\nNo changes.\n"...))
	}
	if err := allow.Write(ctx, path, server, open); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return a.print(fmt.Appendf(allow.Table(chosen),
		"\nWrote %s to %s. The effects follow what the server says of itself, so check them.\n"+
			"Run \"mcpctl apply\" to review and lock the change.\n",
		words.Count(len(open), "allow block"), hidden.Escape(path)))
}
