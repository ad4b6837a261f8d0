package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"
	"golang.org/x/term"

	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/plan"
)

// terminal returns the descriptor of a stream that is a terminal.
func terminal[S any](stream S) (fd int, ok bool) {
	file, ok := any(stream).(*os.File)
	if !ok {
		return 0, false
	}
	fd = int(file.Fd())
	return fd, term.IsTerminal(fd)
}

func (a *app) reportOptions(cmd *cli.Command) report.Options {
	opts := report.Options{Verbose: cmd.Bool("verbose")}
	if fd, ok := terminal(a.stdout); ok {
		opts.Color = !cmd.Bool("no-color") && a.env.Get("NO_COLOR") == "" && a.env.Get("TERM") != "dumb"
		opts.Width, _, _ = term.GetSize(fd) // without a size, lines are not wrapped
	}
	return opts
}

// progress returns a counter on one line of a terminal, and the function that erases it.
func (a *app) progress(cmd *cli.Command) (show func(done, total int), erase func()) {
	if _, ok := terminal(a.stderr); !ok || cmd.Bool("debug") || a.env.Get("TERM") == "dumb" {
		return nil, func() {}
	}
	const clearLine = "\r\x1b[K"
	show = func(done, total int) {
		fmt.Fprintf(a.stderr, "%sChecking servers: %d of %d done", clearLine, done, total)
	}
	erase = func() { fmt.Fprint(a.stderr, clearLine) }
	return show, erase
}

func (a *app) canPrompt(cmd *cli.Command) bool {
	_, ok := terminal(a.stdin)
	return ok && cmd.Bool("input")
}

// confirm asks whether to lock a plan. The end of input, or a signal, is a no.
func (a *app) confirm(ctx context.Context, p *plan.Plan) bool {
	if _, seen := terminal(a.stdout); !seen {
		_, _ = a.stderr.Write(report.Render(p, report.Text, report.Options{})) // nobody approves what went to a file
	}
	fmt.Fprintln(a.stderr)
	return a.askYes(ctx, "Lock these changes?")
}
