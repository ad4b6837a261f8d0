package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/clients/scan"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
)

func (a *app) importCommand() *cli.Command {
	return &cli.Command{
		Name:      "import",
		Usage:     "write HCL for the servers in an agent's or editor's configuration",
		ArgsUsage: "FILE...",
		Description: "Starts nothing. Secrets become credentials; what cannot be carried over is named on stderr.\n\n" +
			example("mcpctl import .cursor/mcp.json --out cursor.mcp.hcl"),
		Flags:  []cli.Flag{&cli.StringFlag{Name: "out", Usage: "write to `FILE`, which must not exist", TakesFile: true}},
		Action: a.importFiles,
	}
}

func (a *app) importFiles(ctx context.Context, cmd *cli.Command) error {
	files, err := someOperands(cmd)
	if err != nil {
		return err
	}
	im := importer.New()
	if out := cmd.String("out"); out != "" {
		im = importerFor(filepath.Dir(out))
		im.Declared = a.projectIn(cmd, filepath.Dir(out)).Declared
	}
	for _, name := range files {
		content, err := a.read(ctx, name)
		if err != nil {
			return err
		}
		if err := im.AddFile(name, content); err != nil {
			return err
		}
	}
	hcl := im.HCL()
	if len(hcl) == 0 {
		a.printNotes(im)
		return errors.New("no server could be imported")
	}
	if err := a.writeImport(cmd.String("out"), hcl); err != nil {
		return err
	}
	a.printNotes(im)
	return nil
}

// writeImport writes to a new file, or to stdout if out is empty.
func (a *app) writeImport(out string, content []byte) error {
	if out == "" {
		return a.print(content)
	}
	if err := create(out, content); err != nil {
		return err
	}
	fmt.Fprintf(a.stderr, "Wrote %s.\n", out)
	return nil
}

// importerFor returns an importer whose names do not clash with those in dir.
func importerFor(dir string) *importer.Importer {
	files, _ := hclconfig.Files(dir) // there may be none
	var sources [][]byte
	for _, name := range files {
		source, _ := textfile.Read(name) // validate reports one that cannot be read
		sources = append(sources, source)
	}
	return importer.New(sources...)
}

// projectIn returns what the configuration in dir declares, which is nothing if it cannot be read.
func (a *app) projectIn(cmd *cli.Command, dir string) scan.Project {
	location := a.location(cmd)
	location.Config = dir
	config, _ := location.LoadConfig()
	return scan.Project{Config: config, Env: a.env}
}

func (a *app) printNotes(im *importer.Importer) {
	for _, note := range im.Notes() {
		fmt.Fprintln(a.stderr, "Note:", note)
	}
}
