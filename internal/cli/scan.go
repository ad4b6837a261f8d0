package cli

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/clients/scan"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/internal/workspace"
)

func userFlag() cli.Flag {
	return &cli.BoolFlag{Name: "user", Usage: "also take in the files that hold for all of your projects"}
}

func (a *app) scanCommand() *cli.Command {
	return &cli.Command{
		Name:      "scan",
		Usage:     "find the servers that agents and editors reach around the gate",
		ArgsUsage: "[FILE...]",
		Description: "Reads the project's agent and editor files, and starts nothing. " +
			"Exits 2 for a server that is not\ndeclared, or for a literal secret.\n\n" +
			example("mcpctl scan", "mcpctl scan --user --strict"),
		Flags: append([]cli.Flag{
			userFlag(),
			&cli.BoolFlag{Name: "strict", Usage: "exit 2 also for a declared server that is reached directly"},
		}, choiceOfFormats(report.Text, report.JSON, report.SARIF)...),
		Action: a.scan,
	}
}

func (a *app) scan(_ context.Context, cmd *cli.Command) error {
	project, err := a.clientProject(cmd)
	if err != nil {
		return err
	}
	files := a.clientFiles(cmd, project)
	result := project.Files(files)
	if err := a.print(renderScan(result, format(cmd))); err != nil {
		return err
	}
	if files == nil {
		fmt.Fprintln(a.stderr, "No file of an agent or editor was found. Name one, or pass --user for your own.")
	}
	for _, failure := range result.Errors {
		a.printError(fmt.Errorf("%s could not be scanned: %s", failure.File, failure.Message))
	}
	switch {
	case len(result.Errors) > 0:
		return exitError
	case result.Count(scan.Unmanaged) > 0, result.Secrets() > 0, cmd.Bool("strict") && result.Count(scan.Direct) > 0:
		return exitDrift
	}
	return nil
}

func renderScan(result scan.Result, format report.Format) []byte {
	switch format {
	case report.JSON:
		return exact.Document(result)
	case report.SARIF:
		return result.SARIF(workspace.FromRoot)
	}
	return result.Text()
}

// clientProject returns what clients' files are compared with. A folder without a configuration declares nothing.
func (a *app) clientProject(cmd *cli.Command) (scan.Project, error) {
	project := scan.Project{ConfigFlag: cmd.String("config"), LockFlag: cmd.String("lock"), Env: a.env}
	config, err := a.location(cmd).LoadConfig()
	if isUnconfigured(cmd, err) {
		return project, nil
	}
	project.Config = config
	return project, err
}

// clientFiles returns the files that are named or else the project's, and with --user the user's, each once.
func (a *app) clientFiles(cmd *cli.Command, project scan.Project) (files []string) {
	candidates := cmd.Args().Slice()
	if len(candidates) == 0 {
		candidates = project.ProjectFiles()
	}
	if cmd.Bool("user") {
		candidates = append(candidates, clientfile.OfUser(a.env)...)
	}
	seen := make(map[string]bool)
	for _, path := range candidates {
		place := paths.InRealFolder(path)
		if !seen[place] {
			files = append(files, path)
		}
		seen[place] = true
	}
	return files
}
