package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/words"
)

func (a *app) validateCommand() *cli.Command {
	return &cli.Command{
		Name:  "validate",
		Usage: "check the configuration, and the policies",
		Description: "Contacts no server, and needs no secret and no value for a variable.\n\n" +
			example("mcpctl validate --json"),
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "json", Usage: "print the problems as Terraform's validate does"}},
		Action: a.validate,
	}
}

// The shape of "terraform validate -json".
type (
	validation struct {
		FormatVersion string       `json:"format_version"`
		Valid         bool         `json:"valid"`
		ErrorCount    int          `json:"error_count"`
		WarningCount  int          `json:"warning_count"`
		Diagnostics   []diagnostic `json:"diagnostics"`
	}
	diagnostic struct {
		Severity string      `json:"severity"`
		Summary  string      `json:"summary"`
		Detail   string      `json:"detail"`
		Range    sourceRange `json:"range,omitzero"`
		Snippet  snippet     `json:"snippet,omitzero"`
	}
	sourceRange struct {
		Filename string         `json:"filename"`
		Start    sourcePosition `json:"start"`
		End      sourcePosition `json:"end"`
	}
	sourcePosition struct {
		Line   int `json:"line"`
		Column int `json:"column"`
		Byte   int `json:"byte"`
	}
	snippet struct {
		Code      string `json:"code"`
		StartLine int    `json:"start_line"`
	}
)

func (a *app) validate(ctx context.Context, cmd *cli.Command) error {
	if _, err := operands(cmd, 0, 0); err != nil {
		return err
	}
	checks, err := a.loadAll(ctx, cmd)
	switch {
	case cmd.Bool("json"):
		return a.printValidation(err)
	case err != nil:
		return err
	case checks > 0:
		return a.print(fmt.Appendf(nil, "The configuration is valid, with %s for a plan to run.\n",
			words.Count(checks, "check")))
	}
	return a.print([]byte("The configuration is valid.\n"))
}

// printValidation prints the outcome of loading as JSON, and returns the exit code.
func (a *app) printValidation(err error) error {
	result := validation{FormatVersion: "1.0", Valid: err == nil}
	if problems, ok := errors.AsType[*hclconfig.Error](err); ok {
		for _, d := range problems.Diagnostics {
			result.Diagnostics = append(result.Diagnostics, newDiagnostic(d, problems.Snippet(d)))
		}
	} else if err != nil {
		const summary = "Cannot read the configuration"
		result.Diagnostics = []diagnostic{{Severity: "error", Summary: summary, Detail: err.Error()}}
	}
	result.ErrorCount = len(result.Diagnostics)
	if err := a.print(exact.Document(result)); err != nil || result.Valid {
		return err
	}
	return exitError
}

// loadAll reads the configuration and the policies, and counts their checks.
// A policy can be validated by itself, in a folder without a configuration.
func (a *app) loadAll(ctx context.Context, cmd *cli.Command) (checks int, err error) {
	l, err := a.governed(ctx, cmd)
	if err != nil {
		return 0, err
	}
	l.Variables.CheckOnly = true
	_, own, err := l.LoadWithChecks()
	isAlone := isUnconfigured(cmd, err) && cmd.IsSet("policy")
	if err != nil && !isAlone {
		return 0, err
	}
	policies, err := l.LoadPolicies()
	return own.Len() + policies.Len(), err
}

func newDiagnostic(d *hcl.Diagnostic, line string) diagnostic {
	out := diagnostic{Severity: "error", Summary: d.Summary, Detail: d.Detail}
	if r := d.Subject; r != nil {
		out.Range = sourceRange{r.Filename, sourcePosition(r.Start), sourcePosition(r.End)}
	}
	if line != "" {
		out.Snippet = snippet{line, d.Subject.Start.Line}
	}
	return out
}
