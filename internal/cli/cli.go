// Package cli is the mcpctl command: flags, prompts and exit codes.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/advice"
	"github.com/mcpctl/mcpctl/internal/cli/script"
	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/version"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// Main runs the command line of this process, and returns its exit code.
func Main() int {
	first, second := untilSignals()
	// A closed stdout then gives an error, and our children are stopped. The signal would kill us first.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	a := &app{env: os.Environ(), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, insisted: second}
	if a.env.Get("GOGC") == "" {
		a.collector = startCollector()
	}
	code := a.run(first, os.Args[1:])
	if code != 0 && signalOf(first) == os.Interrupt && !a.outlivedSignal {
		script.DieOfKey()
	}
	return code
}

func (a *app) run(ctx context.Context, args []string) int {
	commandLine := append([]string{"mcpctl"}, args...)
	err := rescue.Call(func() error { return a.root().Run(ctx, commandLine) })
	if a.stopFetching != nil {
		a.stopFetching()
	}
	err = cmp.Or(err, a.unknownTopic)
	if code, reported := errors.AsType[exitCode](err); reported {
		return int(code)
	}
	if err != nil {
		a.printError(err)
	}
	return int(mcpclient.StatusOf(err))
}

// An exitCode ends a command whose output has said all there is to say.
type exitCode mcpclient.Status

func (c exitCode) Error() string { return mcpclient.Status(c).String() }

const (
	exitError   = exitCode(mcpclient.StatusError)
	exitDrift   = exitCode(mcpclient.StatusDrift)
	exitRefused = exitCode(mcpclient.StatusRefused)
)

// An app is what the commands of one run share.
type app struct {
	env            environ.Env
	stdin          io.Reader
	stdout, stderr io.Writer
	insisted       <-chan struct{} // closed at the second signal
	collector      *collector      // nil if GOGC is set

	catalog        workspace.Location // of a --config that is a git source
	stopFetching   func()             // nil unless git sources are being followed
	outlivedSignal bool               // the command of exec has ended in its own way, whatever signal came
	unknownTopic   error              // of a request for help, whose hook cannot return one
}

// warn prints what a server has done or been kept from, although no command fails for it.
func (a *app) warn(server, message string) {
	fmt.Fprintf(a.stderr, "Warning: server %s: %s\n", server, hidden.Lines("", message))
}

func (a *app) printError(err error) {
	// Our errors are Go's, without a full stop. A last line of advice is a sentence.
	message := advice.Message(err)
	if cut := strings.LastIndex(message, "\n"); cut >= 0 && isOpenSentence(message[cut+1:]) {
		message += "."
	}
	fmt.Fprintln(a.stderr, "Error:", hidden.Lines("", message))
}

// isOpenSentence reports whether a line starts as a sentence does, and lacks its end.
func isOpenSentence(line string) bool {
	starts := line != "" && line[0] >= 'A' && line[0] <= 'Z'
	return starts && !strings.HasSuffix(line, ".") && !strings.HasSuffix(line, "?")
}

func (a *app) print(output []byte) error {
	if _, err := a.stdout.Write(output); err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}

func (a *app) root() *cli.Command {
	root := &cli.Command{
		Name:  "mcpctl",
		Usage: "pin what MCP servers advertise, and run only what was approved",
		Description: "Declare servers in *.mcp.hcl, review them with plan, lock them with apply.\n\n" +
			example("mcpctl demo"),
		Version: version.String(),
		Flags:   globalFlags(),
		Commands: slices.Concat(
			// Help sorts the groups by name.
			group("Declare servers", a.setupCommands()),
			group("Manage packages", a.packageCommands()),
			group("Review and lock", a.reviewCommands()),
			group("Run tools", a.scriptCommands()),
			group("Serve agents", a.gatewayCommands()),
			[]*cli.Command{a.demoCommand(), a.versionCommand()},
		),
		Reader:                          a.stdin,
		Writer:                          a.stdout,
		ErrWriter:                       a.stderr,
		EnableShellCompletion:           true,
		ConfigureShellCompletionCommand: configureCompletion,
		ExitErrHandler:                  func(context.Context, *cli.Command, error) {}, // the default would exit
		Before: func(ctx context.Context, cmd *cli.Command) (context.Context, error) {
			if err := changeDir(cmd); err != nil {
				return ctx, err
			}
			return ctx, a.fetchCatalog(ctx, cmd)
		},
		CommandNotFound: func(_ context.Context, cmd *cli.Command, name string) {
			a.unknownTopic = unknownCommand(cmd.Root(), name)
		},
		Action: func(_ context.Context, cmd *cli.Command) error {
			if !cmd.Args().Present() {
				return cli.ShowRootCommandHelp(cmd)
			}
			return unknownCommand(cmd, cmd.Args().First())
		},
	}
	_ = root.Walk(func(cmd *cli.Command) error {
		cmd.DisableSliceFlagSeparator = true // a comma is part of a value
		cmd.HideHelpCommand = cmd != root    // a server may be called "help"
		cmd.OnUsageError = usageError
		return nil
	})
	return root
}

func group(name string, commands []*cli.Command) []*cli.Command {
	for _, cmd := range commands {
		cmd.Category = name
	}
	return commands
}

func changeDir(cmd *cli.Command) error {
	if dir := cmd.String("chdir"); dir != "" {
		if err := os.Chdir(dir); err != nil {
			return err
		}
	}
	return findRoot(cmd)
}
