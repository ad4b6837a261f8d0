package cli

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v3"
	"golang.org/x/term"

	"github.com/mcpctl/mcpctl/internal/report"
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
