package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/batch"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/hidden"
	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/stream"
	"github.com/mcpctl/mcpctl/internal/textfile"
	"github.com/mcpctl/mcpctl/mcpclient"
)

func (a *app) listCommand() *cli.Command {
	return &cli.Command{
		Name:          "list",
		Usage:         "print a server's allowed tools that still match the lock",
		ArgsUsage:     "SERVER",
		Description:   "Connects to the server. A tool that has drifted is named on stderr, with exit 2.\n\n" + example("mcpctl list files"),
		Flags:         []cli.Flag{&cli.BoolFlag{Name: "json", Hidden: true}}, // it always is
		ShellComplete: a.complete(1),
		Action:        a.list,
	}
}

func (a *app) list(ctx context.Context, cmd *cli.Command) error {
	server, err := operands(cmd, 1, 1)
	if err != nil {
		return err
	}
	opts := a.clientOptions(cmd)
	opts.Recheck, opts.AuditLog = mcpclient.EveryCall, ""
	return withClient(ctx, cmd, location(cmd), opts, func(client *mcpclient.Client) error {
		tools, err := client.List(ctx, server[0])
		if tools == nil {
			return err
		}
		var definitions []json.RawMessage
		for _, tool := range tools {
			definitions = append(definitions, tool.Definition)
		}
		return cmp.Or(a.print(exact.Document(map[string][]json.RawMessage{"tools": definitions})), err)
	})
}

func (a *app) callCommand() *cli.Command {
	return &cli.Command{
		Name:      "call",
		Usage:     "call an approved tool, or a batch of them",
		ArgsUsage: "SERVER TOOL",
		Description: "Prints the complete result as JSON. \"mcpctl call SERVER TOOL --help\" shows a tool's parameters.\n\n" +
			example("mcpctl call files read_file --arg path=README.md --text", "mcpctl call --batch calls.jsonl"),
		HideHelp: true, // ours can also describe a tool
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "arguments", Usage: "give the arguments as `JSON`, from @FILE, or from stdin with -"},
			&cli.StringSliceFlag{Name: "arg", Usage: "give one argument as `NAME=VALUE`, typed by the locked schema"},
			&cli.BoolFlag{Name: "text", Usage: "print only the text content"},
			&cli.BoolFlag{Name: "json", Hidden: true}, // the default
			&cli.BoolFlag{Name: "check", Usage: "run the gate without connecting"},
			&cli.StringFlag{Name: "batch", Usage: "make a call for each JSON line of `FILE`, or of stdin with -", TakesFile: true},
			&cli.IntFlag{Name: "parallelism", Value: 1, Usage: "in a batch, make `N` calls at once", Validator: atLeast(1)},
			&cli.BoolFlag{Name: "keep-going", Usage: "in a batch, go on after a failure"},
			&cli.BoolFlag{Name: "help", Aliases: []string{"h"}, Usage: "show help, or the tool's parameters"},
		}, poolFlags()...),
		ShellComplete: a.complete(2),
		Action:        a.call,
	}
}

func (a *app) call(ctx context.Context, cmd *cli.Command) error {
	switch {
	case cmd.Bool("help"):
		return a.callHelp(ctx, cmd)
	case cmd.IsSet("batch"):
		return a.batch(ctx, cmd)
	}
	names, err := operands(cmd, 2, 2)
	if err != nil {
		return err
	}
	server, tool := names[0], names[1]
	opts := a.poolOptions(cmd)
	opts.Recheck = mcpclient.EveryCall // one call has no use for announcements
	return withClient(ctx, cmd, location(cmd), opts, func(client *mcpclient.Client) error {
		approved, _ := client.Tool(server, tool) // the gate gives the same refusal below, and records it
		arguments, err := a.arguments(ctx, cmd, approved)
		if err != nil {
			return err
		}
		if cmd.Bool("check") {
			return client.Check(server, tool, arguments)
		}
		result, err := client.Call(ctx, server, tool, arguments)
		if result == nil {
			return err
		}
		if result.Redacted {
			a.noteRedaction()
		}
		if lost := a.printResult(cmd, result); lost != nil {
			return &mcpclient.Error{Status: mcpclient.StatusUncertain, Reason: "the tool ran, but its result is lost", Cause: lost}
		}
		return err
	})
}

func (a *app) noteRedaction() {
	fmt.Fprintln(a.stderr, "Note: a credential in the result was replaced by its reference. --reveal leaves it in.")
}

func (a *app) printResult(cmd *cli.Command, result *mcpclient.Result) error {
	if !cmd.Bool("text") {
		return a.print(append(exact.Indent(result.Raw), '\n'))
	}
	text := result.Text()
	if _, ok := terminal(a.stdout); ok {
		text = hidden.Controls(text) // a pipe gets the text exactly
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return a.print([]byte(text))
}

// open opens a file, or stdin for "-".
func (a *app) open(name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(a.stdin), nil
	}
	return os.Open(name)
}

// read returns the text of a file, or of stdin for "-".
func (a *app) read(ctx context.Context, name string) ([]byte, error) {
	const limit = 64 << 20
	file, err := a.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	input := stream.Interruptible(ctx, textfile.NewReader(file))
	defer input.Close()
	text, err := io.ReadAll(io.LimitReader(input, limit+1))
	if len(text) > limit {
		return nil, fmt.Errorf("%s is larger than 64 MiB, which is the limit", name)
	}
	return text, err
}

// arguments puts each --arg over --arguments. The gate judges the result.
func (a *app) arguments(ctx context.Context, cmd *cli.Command, tool mcpclient.Tool) (text []byte, err error) {
	text = []byte(cmd.String("arguments"))
	if name, isFile := strings.CutPrefix(string(text), "@"); isFile || name == "-" {
		if text, err = a.read(ctx, name); err != nil {
			return nil, fmt.Errorf("cannot read --arguments: %w", err)
		}
	}
	if cmd.IsSet("arguments") && len(text) == 0 {
		return nil, errors.New("--arguments is empty; for no arguments, leave it out or give {}")
	}
	pairs := cmd.StringSlice("arg")
	object, _ := exact.Parse(text)
	if len(pairs) == 0 || len(text) > 0 && object.Kind() != '{' {
		return text, nil
	}

	definition, _ := exact.Parse(tool.Definition)
	parameters := schema.Parameters(definition.Get("inputSchema"))
	seen := make(map[string]bool)
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, errors.New("write --arg as NAME=VALUE")
		} else if seen[name] {
			return nil, fmt.Errorf(`--arg gives %q twice; write a list as --arg '%s=["a", "b"]'`, name, name)
		}
		var parameter schema.Parameter
		if i := slices.IndexFunc(parameters, func(p schema.Parameter) bool { return p.Name == name }); i >= 0 {
			parameter = parameters[i]
		}
		object, seen[name] = object.With(name, parameter.Read(value)), true
	}
	return object.Raw, nil
}

func (a *app) callHelp(ctx context.Context, cmd *cli.Command) error {
	if cmd.Args().Len() < 2 {
		return cli.ShowCommandHelp(ctx, cmd.Root(), cmd.Name)
	}
	lock, err := location(cmd).ReadLock()
	if err != nil {
		return err
	}
	address, tool := cmd.Args().Get(0), cmd.Args().Get(1)
	s, err := lockedTool(lock, address, tool)
	if err != nil {
		return err
	}
	return a.print(report.Usage(address, s, tool, a.reportOptions(cmd)))
}

func (a *app) batch(ctx context.Context, cmd *cli.Command) error {
	if cmd.Args().Present() || cmd.IsSet("arguments") || cmd.IsSet("arg") {
		return errors.New("with --batch, each line names its server, tool and arguments")
	}
	in, err := a.open(cmd.String("batch"))
	if err != nil {
		return fmt.Errorf("cannot read the batch: %w", err)
	}
	defer in.Close()
	return withClient(ctx, cmd, location(cmd), a.poolOptions(cmd), func(client *mcpclient.Client) error {
		status, err := batch.Run(ctx, client, in, a.stdout, batch.Options{
			Parallelism: cmd.Int("parallelism"), KeepGoing: cmd.Bool("keep-going"), Check: cmd.Bool("check"), Text: cmd.Bool("text"),
			Redacted: sync.OnceFunc(a.noteRedaction),
		})
		if status == mcpclient.StatusOK {
			return err
		}
		if err != nil {
			a.printError(err)
		}
		return exitCode(status)
	})
}
