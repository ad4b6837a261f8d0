package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/cli/batch"
	"github.com/mcpctl/mcpctl/internal/cli/dialog"
	"github.com/mcpctl/mcpctl/internal/cli/gate"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/mcpclient"
)

func (a *app) scriptCommands() []*cli.Command {
	return []*cli.Command{a.listCommand(), a.callCommand(), a.execCommand(), a.loginCommand(), a.logoutCommand()}
}

func (a *app) callCommand() *cli.Command {
	return &cli.Command{
		Name:      "call",
		Usage:     "call an approved tool, or a batch of them",
		ArgsUsage: "SERVER TOOL",
		Description: "Prints the complete result as JSON. " +
			"\"mcpctl call SERVER TOOL --help\" shows a tool's parameters.\n\n" +
			example("mcpctl call files read_file --arg path=README.md --text", "mcpctl call --batch calls.jsonl"),
		HideHelp: true, // ours can also describe a tool
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "arguments", Usage: "give the arguments as `JSON`, from @FILE, or from stdin with -"},
			&cli.StringSliceFlag{Name: "arg", Usage: "give one argument as `NAME=VALUE`, typed by the locked schema"},
			&cli.StringSliceFlag{Name: "answer", Usage: "fill in the server's next form with `JSON`; null declines it"},
			&cli.StringSliceFlag{Name: "root", Usage: "name `FOLDER` to a server that asks for roots", TakesFile: true},
			&cli.BoolFlag{Name: "text", Usage: "print only the text content"},
			&cli.BoolFlag{Name: "json", Hidden: true}, // the default
			&cli.BoolFlag{Name: "check", Usage: "run the gate without connecting"},
			&cli.StringFlag{
				Name:      "batch",
				Usage:     "make a call for each JSON line of `FILE`, or of stdin with -",
				TakesFile: true,
			},
			&cli.IntFlag{Name: "parallelism", Value: 1, Usage: "in a batch, make `N` calls at once", Validator: parallelism},
			&cli.BoolFlag{Name: "keep-going", Usage: "in a batch, go on after a failure"},
			&cli.GenericFlag{
				Name:        "help",
				Aliases:     []string{"h"},
				Value:       new(presence),
				Usage:       "show help, or the tool's parameters",
				HideDefault: true,
			},
		}, poolFlags()...),
		ShellComplete: a.complete(2),
		Action:        a.call,
	}
}

// presence is a flag without a value that is not a bool, so that the library does not take it for its own --help.
type presence struct{}

func (*presence) Set(string) error { return nil }
func (*presence) String() string   { return "" }
func (*presence) Get() any         { return nil }
func (*presence) IsBoolFlag() bool { return true }

func (a *app) call(ctx context.Context, cmd *cli.Command) error {
	switch {
	case cmd.IsSet("help"):
		return a.callHelp(ctx, cmd)
	case cmd.IsSet("batch"):
		return a.batch(ctx, cmd)
	}
	server, tool, err := toolOperands(cmd)
	if err != nil {
		return err
	}
	opts := a.poolOptions(cmd)
	opts.Recheck = mcpclient.EveryCall // one call has no use for announcements
	g, closeGate, err := a.openGate(ctx, cmd, opts)
	if err != nil {
		return err
	}
	defer closeGate() // after the result is printed, since a child may take its time to save

	call := gate.Call{Server: server, Tool: tool}
	var approved mcpclient.Tool
	if cmd.IsSet("arg") {
		approved, _ = g.Tool(ctx, server, tool) // the gate gives the same refusal below, and records it
	}
	call.Arguments, err = a.arguments(ctx, cmd, approved)
	if err != nil {
		return err
	}
	if cmd.Bool("check") {
		return g.Check(ctx, call)
	}
	caller, err := a.dialog(cmd)
	if err != nil {
		return err
	}
	result, err := g.Call(ctx, call, caller)
	if result == nil {
		return err
	}
	if result.Redacted {
		a.noteRedaction()
	}
	output, noText := a.resultText(cmd, result)
	if lost := a.print(output); lost != nil {
		const reason = "the tool ran, but its result is lost"
		return &mcpclient.Error{Status: mcpclient.StatusUncertain, Reason: reason, Cause: lost}
	}
	return cmp.Or(err, noText)
}

// toolOperands takes SERVER TOOL, or the address SERVER/TOOL that messages print.
func toolOperands(cmd *cli.Command) (server, tool string, err error) {
	server, tool, isAddress := strings.Cut(cmd.Args().First(), "/")
	if isAddress && cmd.Args().Len() == 1 {
		return server, tool, nil
	}
	names, err := operands(cmd, 2, 2)
	if err != nil {
		return "", "", err
	}
	return names[0], names[1], nil
}

// dialog returns what answers for the caller of a call.
func (a *app) dialog(cmd *cli.Command) (*dialog.Dialog, error) {
	d := &dialog.Dialog{Prompts: a.stderr}
	if a.canPrompt(cmd) {
		d.Terminal = a.stdin
	}
	for _, content := range cmd.StringSlice("answer") {
		if err := dialog.CheckForm([]byte(content)); err != nil {
			return nil, fmt.Errorf("--answer: %w", err)
		}
		d.Forms = append(d.Forms, []byte(content))
	}
	for _, folder := range cmd.StringSlice("root") {
		absolute, err := filepath.Abs(folder)
		if err != nil {
			return nil, fmt.Errorf("--root: %w", err)
		}
		d.Roots = append(d.Roots, absolute)
	}
	return d, nil
}

func (a *app) noteRedaction() {
	fmt.Fprintln(a.stderr, "Note: a credential in the result was replaced by its reference. --reveal leaves it in.")
}

// resultText returns what to print, also with an error.
func (a *app) resultText(cmd *cli.Command, result *mcpclient.Result) ([]byte, error) {
	whole := func() []byte { return append(exact.Indent(result.Raw), '\n') }
	if !cmd.Bool("text") {
		return whole(), nil
	}
	text, others, err := batch.Text(result)
	if err != nil {
		return whole(), err
	}
	if others != "" {
		fmt.Fprintf(a.stderr, "Note: --text has left out %s.\n", others)
	}
	if _, ok := terminal(a.stdout); ok {
		text = hidden.Controls(text) // a pipe gets the text exactly
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return []byte(text), nil
}

func (a *app) callHelp(ctx context.Context, cmd *cli.Command) error {
	address, tool, err := toolOperands(cmd)
	if err != nil {
		return cli.ShowCommandHelp(ctx, cmd.Root(), cmd.Name)
	}
	lock, err := a.location(cmd).ReadLock()
	if err != nil {
		return err
	}
	s, err := lockedTool(lock, address, tool)
	if err != nil {
		return err
	}
	return a.print(report.Usage(address, s, tool, a.reportOptions(cmd)))
}
