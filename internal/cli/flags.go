package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/internal/trust"
)

func globalFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{
			Name:      "config",
			Usage:     "read the configuration from `PATH`: a folder, one file, or git::URL[//DIR][?ref=REF]",
			TakesFile: true,
		},
		&cli.StringSliceFlag{
			Name:      "policy",
			Usage:     "also run the checks at `PATH`, written as for --config; adds to " + policyEnv,
			TakesFile: true,
		},
		&cli.StringFlag{
			Name:      "lock",
			Usage:     "use `FILE` as the lock, not the one beside the configuration",
			TakesFile: true,
			Validator: lockName,
		},
		&cli.StringFlag{Name: "chdir", Usage: "run in `DIR`", TakesFile: true},
		findRootFlag(),
		&cli.StringSliceFlag{Name: "var", Usage: "set a variable, as `NAME=VALUE`"},
		&cli.StringSliceFlag{Name: "var-file", Usage: "set variables from `FILE`", TakesFile: true},
		&cli.StringFlag{
			Name:      "base",
			Usage:     "hold servers that the lock at `REV` (or in a file) does not vouch for; none opts out",
			Validator: baseName,
		},
		&cli.StringSliceFlag{Name: "trust", Usage: "release a held server, as `ADDR[@DIGEST]`"},
		&cli.BoolFlag{Name: "offline", Usage: "refuse HTTP servers, and tools that read the network"},
		mutationFlag(),
		&cli.StringFlag{
			Name:      "audit-log",
			Usage:     "append each decision on a call to `FILE`; also MCPCTL_AUDIT_LOG",
			TakesFile: true,
		},
		&cli.BoolFlag{Name: "input", Value: true, Usage: "prompt on a terminal; --input=false never does"},
		&cli.BoolFlag{Name: "no-color", Usage: "print no colour"},
		&cli.BoolFlag{Name: "debug", Usage: "trace each message on stderr, with secrets replaced"},
	}
}

// lockName catches Terraform's -lock=false.
func lockName(name string) error {
	if name == "true" || name == "false" {
		return errors.New("unlike Terraform's, it names the lock file; leave it out")
	}
	return nil
}

// baseName catches a pipeline's variable that is not set, which would otherwise hold nothing.
func baseName(name string) error {
	if name == "" {
		return errors.New("it is empty; name a revision or a lock file, or none")
	}
	return nil
}

func (a *app) loadBase(ctx context.Context, cmd *cli.Command) (*trust.Base, error) {
	return a.location(cmd).LoadBase(ctx, cmd.String("base"), cmd.StringSlice("trust"))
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
	return append(choiceOfFormats(append(report.Formats(), more...)...),
		&cli.BoolFlag{Name: "verbose", Usage: "fold nothing: show cosmetic details, and every text and schema in full"})
}

func choiceOfFormats(known ...report.Format) []cli.Flag {
	var names []string
	for _, format := range known {
		names = append(names, string(format))
	}
	formats := strings.Join(names, ", ")
	check := func(name string) error {
		if !slices.Contains(names, name) {
			return errors.New("the formats are " + formats)
		}
		return nil
	}
	return []cli.Flag{
		&cli.StringFlag{Name: "format", Value: string(report.Text), Usage: "print as `FORMAT`: " + formats, Validator: check},
		&cli.BoolFlag{Name: "json", Usage: "the same as --format json"},
	}
}

func format(cmd *cli.Command) report.Format {
	if cmd.Bool("json") {
		return report.JSON
	}
	return report.Format(cmd.String("format"))
}
