package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/trust"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// poolFlags are those of the commands that may keep connections open.
func poolFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{
			Name:      "recheck",
			Value:     mcpclient.DefaultRecheck.String(),
			Usage:     "compare a live server with the lock again after `TIME`; 0 is before each call",
			Validator: durationOrZero,
		},
		&cli.StringFlag{
			Name:      "idle-timeout",
			Value:     mcpclient.DefaultIdleTimeout.String(),
			Usage:     "stop a server that has been unused for `TIME`; in exec only if it is set, and never on stdio",
			Validator: duration,
		},
		&cli.IntFlag{
			Name:      "max-children",
			Value:     mcpclient.DefaultMaxChildren,
			Usage:     "run at most `N` child processes; in exec and on stdio only if it is set",
			Validator: atLeast(1),
		},
		&cli.IntFlag{
			Name:      "max-calls",
			Value:     mcpclient.DefaultMaxCalls,
			Usage:     "have at most `N` calls in flight on one connection",
			Validator: atLeast(1),
		},
		&cli.StringFlag{
			Name:      "fetch-every",
			Value:     workspace.DefaultFetchInterval.String(),
			Usage:     "fetch a git source of --config or --policy again after `TIME`",
			Validator: duration,
		},
		&cli.BoolFlag{Name: "reveal", Usage: "leave credentials in results"},
	}
}

// duration takes what the configuration does: seconds, or text such as 500ms.
func duration(text string) error {
	_, err := state.ParseDuration(text)
	return err
}

func durationOrZero(text string) error {
	if d, err := time.ParseDuration(text); err == nil && d == 0 {
		return nil
	}
	return duration(text)
}

// trace returns where messages are traced, or nil.
func (a *app) trace(cmd *cli.Command) io.Writer {
	if cmd.Bool("debug") {
		return a.stderr
	}
	return nil
}

func (a *app) clientOptions(cmd *cli.Command) mcpclient.Options {
	opts := mcpclient.Options{
		Offline:         cmd.Bool("offline"),
		AllowMutation:   mutableOf(cmd).all,
		AllowMutationOf: mutableOf(cmd).only,
		AuditLog:        cmd.String("audit-log"),
		Trace:           a.trace(cmd),
		Warn:            a.warn,
	}
	if !cmd.IsSet("audit-log") {
		opts.AuditLog = a.env.Get("MCPCTL_AUDIT_LOG")
	}
	return opts
}

// poolOptions is clientOptions for a command that has the poolFlags.
func (a *app) poolOptions(cmd *cli.Command) mcpclient.Options {
	opts := a.clientOptions(cmd)
	recheck, _ := state.ParseDuration(cmd.String("recheck")) // the flags have checked them
	idle, _ := state.ParseDuration(cmd.String("idle-timeout"))
	opts.Recheck = cmp.Or(time.Duration(recheck), mcpclient.EveryCall)
	opts.IdleTimeout = time.Duration(idle)
	opts.MaxChildren = cmd.Int("max-children")
	opts.MaxCalls = cmd.Int("max-calls")
	opts.Reveal = cmd.Bool("reveal")
	return opts
}

// gateBase returns the base of a command that passes the gate. With --check it connects
// to nothing, and so does not need a pipeline's.
func (a *app) gateBase(ctx context.Context, cmd *cli.Command) (*trust.Base, error) {
	if cmd.Bool("check") && !cmd.IsSet("base") {
		return nil, nil
	}
	return a.loadBase(ctx, cmd)
}

// openClient returns a client for the files as they are now. The caller passes it to closeClient.
func (a *app) openClient(ctx context.Context, cmd *cli.Command, opts mcpclient.Options) (*mcpclient.Client, error) {
	base, err := a.gateBase(ctx, cmd)
	if err != nil {
		return nil, err
	}
	l, err := a.governed(ctx, cmd)
	if err != nil {
		return nil, err
	}
	return l.Client(ctx, base, opts)
}

// follow is openClient for a command that lasts, and so must notice when the files change.
func (a *app) follow(ctx context.Context, cmd *cli.Command, reach workspace.Reach, opts mcpclient.Options) (
	*workspace.Follower, error,
) {
	base, err := a.gateBase(ctx, cmd)
	if err != nil {
		return nil, err
	}
	l, err := a.governed(ctx, cmd)
	if err != nil {
		return nil, err
	}
	if !cmd.Bool("offline") {
		every, _ := state.ParseDuration(cmd.String("fetch-every")) // the flag has checked it
		interval := cmp.Or(time.Duration(every), workspace.DefaultFetchInterval)
		a.stopFetching = l.KeepFetching(ctx, interval, a.sourceWarner(cmd))
	}
	return l.Follow(ctx, reach, base, opts)
}

// closeClient only warns. The call's own status matters more: 1 would say that it was not made.
func (a *app) closeClient(client *mcpclient.Client) {
	if lost := client.Close(); lost != nil {
		fmt.Fprintln(a.stderr, "Warning:", lost)
	}
}
