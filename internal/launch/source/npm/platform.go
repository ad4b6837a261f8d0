package npm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/state"
)

// forThisPlatform leaves out the optional packages that are for other systems, and what lies in their folders.
func (p Package) forThisPlatform(ctx context.Context, c *client, tree []state.Dependency) ([]state.Dependency, error) {
	if !slices.ContainsFunc(tree, func(d state.Dependency) bool { return len(d.OS)+len(d.CPU) > 0 }) {
		return tree, nil
	}
	// Node.js may be built for another processor than mcpctl is.
	node, err := machine.Tool(p.launch.Command, "node")
	if err != nil {
		return nil, err
	}
	ask := proc.Command{Path: node, Args: []string{"-p", "process.platform+' '+process.arch"}, Dir: c.scratch}
	ask.Env = c.settings.forScripts()
	answer, err := machine.Run(ctx, "node", ask)
	if err != nil {
		return nil, err
	}
	system, processor, _ := strings.Cut(strings.TrimSpace(string(answer)), " ")
	return selectFor(tree, system, processor)
}

func selectFor(tree []state.Dependency, system, processor string) ([]state.Dependency, error) {
	selected := slices.Clone(tree)
	for _, d := range tree {
		if admits(d.OS, system) && admits(d.CPU, processor) {
			continue
		}
		if !d.Optional {
			return nil, fmt.Errorf("%s does not run on %s %s", d.ID(), system, processor)
		}
		selected = slices.DeleteFunc(selected, func(other state.Dependency) bool {
			return strings.HasPrefix(placeOf(other)+nested, placeOf(d)+nested)
		})
	}
	return selected, nil
}

// admits reads a list such as ["linux", "darwin"] or ["!win32"].
func admits(list []string, value string) bool {
	namesAny := slices.ContainsFunc(list, func(item string) bool { return !strings.HasPrefix(item, "!") })
	named := slices.Contains(list, value) || slices.Equal(list, []string{"any"})
	return !slices.Contains(list, "!"+value) && (named || !namesAny)
}
