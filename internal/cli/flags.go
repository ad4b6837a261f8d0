package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

func globalFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "config", Usage: "read the configuration from `PATH`, a folder or one file", TakesFile: true},
		&cli.StringFlag{Name: "lock", Usage: "use `FILE` as the lock, not the one beside the configuration", TakesFile: true, Validator: func(name string) error {
			if name == "true" || name == "false" {
				return errors.New("unlike Terraform's, it names the lock file; leave it out")
			}
			return nil
		}},
		&cli.StringFlag{Name: "chdir", Usage: "run in `DIR`", TakesFile: true},
		&cli.StringSliceFlag{Name: "var", Usage: "set a variable, as `NAME=VALUE`"},
		&cli.StringSliceFlag{Name: "var-file", Usage: "set variables from `FILE`", TakesFile: true},
		&cli.StringFlag{Name: "base", Usage: "hold servers that the lock at `REV` (or in a file) does not vouch for; none opts out"},
		&cli.StringSliceFlag{Name: "trust", Usage: "release a held server, as `ADDR[@DIGEST]`"},
		&cli.BoolFlag{Name: "offline", Usage: "refuse HTTP servers, and tools that read the network"},
		&cli.BoolFlag{Name: "allow-mutation", Usage: "make tools that change something available"},
		&cli.StringFlag{Name: "audit-log", Usage: "append each decision on a call to `FILE`", Sources: cli.EnvVars("MCPCTL_AUDIT_LOG"), TakesFile: true},
		&cli.BoolFlag{Name: "input", Value: true, Usage: "prompt on a terminal; --input=false never does"},
		&cli.BoolFlag{Name: "no-color", Usage: "print no colour"},
		&cli.BoolFlag{Name: "debug", Usage: "trace each message on stderr, with secrets replaced"},
	}
}

func location(cmd *cli.Command) workspace.Location {
	return workspace.Location{
		Config: cmd.String("config"), Lock: cmd.String("lock"),
		Variables: hclconfig.Options{Environ: os.Environ(), VarFiles: cmd.StringSlice("var-file"), Vars: cmd.StringSlice("var")},
	}
}

func loadBase(ctx context.Context, cmd *cli.Command) (*workspace.Base, error) {
	return location(cmd).LoadBase(ctx, cmd.String("base"), cmd.StringSlice("trust"))
}

func atLeast(least int) func(int) error {
	return func(n int) error {
		if n < least {
			return fmt.Errorf("it must be at least %d", least)
		}
		return nil
	}
}

func parallelism(n int) error {
	if n < 1 || n > 10_000 {
		return errors.New("it must be from 1 to 10000")
	}
	return nil
}

func formatFlags(more ...report.Format) []cli.Flag {
	known := append(report.Formats(), more...)
	formats := strings.ReplaceAll(strings.Trim(fmt.Sprint(known), "[]"), " ", ", ")
	return []cli.Flag{
		&cli.StringFlag{Name: "format", Value: string(report.Text), Usage: "print as `FORMAT`: " + formats, Validator: func(format string) error {
			if !slices.Contains(known, report.Format(format)) {
				return errors.New("the formats are " + formats)
			}
			return nil
		}},
		&cli.BoolFlag{Name: "json", Usage: "the same as --format json"},
		&cli.BoolFlag{Name: "verbose", Usage: "show cosmetic details, and changed texts in full"},
	}
}

func format(cmd *cli.Command) report.Format {
	if cmd.Bool("json") {
		return report.JSON
	}
	return report.Format(cmd.String("format"))
}

func verdictFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{
			Name: "fail-on", Value: plan.Cosmetic.String(), Usage: "exit 2 only for a risk of `LEVEL` or more: cosmetic, low, medium, high, critical or never",
			Validator: func(level string) error { return new(plan.Risk).UnmarshalText([]byte(level)) },
		},
		&cli.BoolFlag{Name: "detailed-exitcode", Hidden: true}, // Terraform's spelling of our default
	}
}

// verdict returns the exit code of a plan that has been printed.
func verdict(cmd *cli.Command, p *plan.Plan) error {
	var level plan.Risk
	_ = level.UnmarshalText([]byte(cmd.String("fail-on"))) // the flag has checked it
	switch {
	case len(p.Errors) > 0:
		return exitError
	case p.Fails(level):
		return exitDrift
	}
	return nil
}

func poolFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "recheck", Value: mcpclient.DefaultRecheck.String(), Usage: "compare a live server with the lock again after `TIME`; 0 is before each call", Validator: durationOrZero},
		&cli.StringFlag{Name: "idle-timeout", Value: mcpclient.DefaultIdleTimeout.String(), Usage: "stop a server that has been unused for `TIME`", Validator: duration},
		&cli.IntFlag{Name: "max-children", Value: mcpclient.DefaultMaxChildren, Usage: "run at most `N` child processes", Validator: atLeast(1)},
		&cli.IntFlag{Name: "max-calls", Value: mcpclient.DefaultMaxCalls, Usage: "have at most `N` calls in flight to a server", Validator: atLeast(1)},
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

func (a *app) clientOptions(cmd *cli.Command) mcpclient.Options {
	opts := mcpclient.Options{Offline: cmd.Bool("offline"), AllowMutation: cmd.Bool("allow-mutation"), AuditLog: cmd.String("audit-log")}
	if cmd.Bool("debug") {
		opts.Trace = a.stderr
	}
	return opts
}

// poolOptions is clientOptions for a command that has the poolFlags.
func (a *app) poolOptions(cmd *cli.Command) mcpclient.Options {
	opts := a.clientOptions(cmd)
	recheck, _ := state.ParseDuration(cmd.String("recheck")) // the flags have checked them
	idle, _ := state.ParseDuration(cmd.String("idle-timeout"))
	opts.Recheck, opts.IdleTimeout = cmp.Or(time.Duration(recheck), mcpclient.EveryCall), time.Duration(idle)
	opts.MaxChildren, opts.MaxCalls, opts.Reveal = cmd.Int("max-children"), cmd.Int("max-calls"), cmd.Bool("reveal")
	return opts
}

// withClient runs f on a client for the lock, and closes every connection that it opened.
func withClient(ctx context.Context, cmd *cli.Command, l workspace.Location, opts mcpclient.Options, f func(*mcpclient.Client) error) (err error) {
	var base *workspace.Base
	if !cmd.Bool("check") {
		if base, err = loadBase(ctx, cmd); err != nil {
			return err
		}
	}
	client, err := l.Client(base, opts)
	if err != nil {
		return err
	}
	defer func() {
		// The call's own status matters more: 1 would say that it was not made.
		if lost := client.Close(); lost != nil {
			fmt.Fprintln(cmd.Root().ErrWriter, "Warning:", lost)
		}
	}()
	return f(client)
}
