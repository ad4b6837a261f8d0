package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/file/stream"
)

func (a *app) canPrompt(cmd *cli.Command) bool {
	_, ok := terminal(a.stdin)
	return ok && cmd.Bool("input")
}

// askApproval asks the person at the terminal about changes that have been printed, and returns nil for a yes.
// The end of input, or a signal, is a no.
func (a *app) askApproval(ctx context.Context, question string, changes func() []byte) error {
	if _, seen := terminal(a.stdout); !seen {
		_, _ = a.stderr.Write(changes()) // nobody approves what went to a file
	}
	fmt.Fprint(a.stderr, question+` Only "yes" is accepted: `)
	input := stream.Interruptible(ctx, a.stdin)
	defer input.Close()
	answer, err := bufio.NewReader(input).ReadString('\n')
	if err != nil {
		fmt.Fprintln(a.stderr)
	}
	if strings.TrimSpace(answer) != "yes" {
		return errors.New("not approved, so nothing was written")
	}
	return nil
}
