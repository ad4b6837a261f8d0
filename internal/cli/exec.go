package cli

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"syscall"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/cli/gate"
	"github.com/mcpctl/mcpctl/internal/cli/script"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

func (a *app) execCommand() *cli.Command {
	return &cli.Command{
		Name:      "exec",
		Usage:     "run a script whose calls share their servers",
		ArgsUsage: "-- COMMAND [ARG...]",
		Description: "Each \"mcpctl call\" and \"mcpctl list\" in the command uses the same connections,\n" +
			"so a server starts once and keeps its state.\n" +
			"Exits as the command does, and then stops every server.\n\n" +
			example("mcpctl exec -- ./report.sh", "mcpctl exec --allow-mutation=notes -- bash"),
		Flags:        poolFlags(),
		StopOnNthArg: new(1), // the rest is the command's
		Action:       a.exec,
	}
}

func (a *app) exec(ctx context.Context, cmd *cli.Command) error {
	if !cmd.Args().Present() {
		return errors.New(`name the command to run, as in "mcpctl exec -- ./script.sh"`)
	}
	opts := a.poolOptions(cmd)
	if !cmd.IsSet("max-children") {
		opts.MaxChildren = math.MaxInt32 // none gives way, and there is at most one for each server
	}
	// After a signal the command may still make calls, to clean up.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopServing()
	files, err := a.follow(ctx, cmd, workspace.AsStarted, opts)
	if err != nil {
		return err
	}
	defer a.closeClient(files.Client)
	if !cmd.IsSet("idle-timeout") {
		release := files.Client.Hold(mcpclient.CallerOf(ctx))
		defer release()
	}
	stopPolling := files.Poll(serving)
	defer stopPolling()

	listener, remove, err := gate.Listen()
	if err != nil {
		return err
	}
	defer remove()
	host := &gate.Host{
		Own: following(serving, files), Terms: a.terms(cmd, opts),
		Credentials: func(server string) []string {
			locked := cmp.Or(files.Refresh(serving).Lock.Servers[server], new(state.Server))
			return locked.Launch.Credentials()
		},
	}
	served := rescue.Go(func() error { return host.Serve(serving, listener) })

	code, err := script.Run(script.Command{
		Args: cmd.Args().Slice(), Env: append(slices.Clone(a.env), gate.SocketEnv+"="+listener.Addr().String()),
		Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr,
		Stop: ctx.Done(), Signal: func() os.Signal { return signalOf(ctx) }, Kill: a.insisted,
	})
	a.outlivedSignal = code != script.Interrupted
	// Calls that it has left in the background may finish, as they would alone, unless a signal has come.
	_ = listener.Close()
	stop := context.AfterFunc(ctx, stopServing)
	defer stop()
	if failure := errors.Join(err, <-served); failure != nil {
		a.printError(failure)
	}
	return exitCode(code)
}

func signalOf(ctx context.Context) os.Signal {
	if cause, ok := errors.AsType[signalError](context.Cause(ctx)); ok {
		return cause.signal
	}
	return syscall.SIGTERM
}
