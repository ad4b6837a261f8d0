package cli

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/gateway/identity"
)

func (a *app) tokenCommand() *cli.Command {
	return &cli.Command{
		Name:      "token",
		Usage:     "make a token for one caller of a gateway",
		ArgsUsage: "NAME [GROUP...]",
		Description: "Prints the line for the file that serve --tokens reads, which has only a digest.\n" +
			"The token itself goes to stderr, and is kept nowhere.\n\n" +
			example("mcpctl token alice platform >> tokens.txt"),
		Action: a.token,
	}
}

func (a *app) token(_ context.Context, cmd *cli.Command) error {
	words, err := someOperands(cmd)
	if err != nil {
		return err
	}
	token, line, err := identity.NewToken(identity.Identity{Name: words[0], Groups: words[1:]})
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(a.stdout, line); err != nil {
		return err
	}
	fmt.Fprintf(a.stderr, "Give this token to %s alone. It is not shown again:\n%s\n", words[0], token)
	return nil
}
