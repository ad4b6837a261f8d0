package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/state"
)

func configureCompletion(cmd *cli.Command) {
	cmd.Hidden = false
	cmd.Usage = "print a completion script for bash, zsh, fish or PowerShell"
	cmd.Description = "The script completes commands, and servers and tools from the lock.\n\n" +
		example("source <(mcpctl completion bash)")
	cmd.Command("pwsh").Aliases = []string{"powershell"}
	cmd.Action = func(_ context.Context, cmd *cli.Command) error {
		return fmt.Errorf("name a shell: %s bash, zsh, fish or powershell", cmd.FullName())
	}
}

// complete offers a server as the first operand and, if there are two, its tools as the second.
func (a *app) complete(operands int) cli.ShellCompleteFunc {
	return func(ctx context.Context, cmd *cli.Command) {
		given := cmd.Args().Slice()
		atFlag := len(given) > 0 && strings.HasPrefix(given[len(given)-1], "-")
		if atFlag || len(given) >= operands {
			cli.DefaultCompleteWithFlags(ctx, cmd)
			return
		}
		_ = changeDir(cmd) // a shell has no place for an error
		lock, err := a.location(cmd).ReadLock()
		if err != nil {
			return
		}
		words := lock.Addresses()
		if len(given) > 0 {
			server := cmp.Or(lock.Servers[given[0]], new(state.Server))
			words = slices.Sorted(maps.Keys(server.Policies))
		}
		for _, word := range words {
			if address.IsValid(word) { // a shell would put any other character on the command line unquoted
				fmt.Fprintln(a.stdout, word)
			}
		}
	}
}
