package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/text/suggest"
)

func unknownCommand(cmd *cli.Command, name string) error {
	var names []string
	for _, sub := range cmd.VisibleCommands() {
		names = append(names, sub.Name)
	}
	hint := suggest.Hint(name, slices.Values(names))
	return fmt.Errorf("there is no command %q.%s\nRun \"%s --help\" for the list", name, hint, cmd.FullName())
}

func usageError(_ context.Context, cmd *cli.Command, err error, _ bool) error {
	// The library gives this error no type.
	if name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); unknown {
		var names []string
		for _, flag := range slices.Concat(cmd.Flags, cmd.Root().Flags) {
			names = append(names, "--"+flag.Names()[0])
		}
		err = fmt.Errorf("%s has no flag --%s.%s", cmd.Name, name, suggest.Hint("--"+name, slices.Values(names)))
	}
	return fmt.Errorf("%w\nRun \"%s --help\" for its usage", err, cmd.FullName())
}

// operands returns between least and most operands, padded with empty strings.
func operands(cmd *cli.Command, least, most int) ([]string, error) {
	given := cmd.Args().Slice()
	if len(given) < least || len(given) > most {
		usage := strings.TrimSpace(cmd.FullName() + " " + cmd.ArgsUsage)
		return nil, fmt.Errorf("the usage is: %s\nRun \"%s --help\" for more", usage, cmd.FullName())
	}
	return append(given, make([]string, most-len(given))...), nil
}

// someOperands returns the operands, of which there must be at least one.
func someOperands(cmd *cli.Command) ([]string, error) { return operands(cmd, 1, max(1, cmd.NArg())) }

func example(lines ...string) string { return "Example:\n  " + strings.Join(lines, "\n  ") }
