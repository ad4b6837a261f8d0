package cli

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"github.com/mcpctl/mcpctl/internal/file/stream"
)

// askYes puts a question to the person at the terminal. The end of input, or a signal, is a no.
func (a *app) askYes(ctx context.Context, question string) bool {
	fmt.Fprint(a.stderr, question+` Only "yes" is accepted: `)
	input := stream.Interruptible(ctx, a.stdin)
	defer input.Close()
	answer, err := bufio.NewReader(input).ReadString('\n')
	if err != nil {
		fmt.Fprintln(a.stderr)
	}
	return strings.TrimSpace(answer) == "yes"
}
