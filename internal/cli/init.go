package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
	"github.com/mcpctl/mcpctl/internal/model/address"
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
	files, err := operands(cmd, 1, max(1, cmd.Args().Len()))
	if err != nil {
		return err
	}
	im := importer.New()
	if out := cmd.String("out"); out != "" {
		im = importerFor(filepath.Dir(out))
	}
	for _, name := range files {
		content, err := a.read(ctx, name)
		if err == nil {
			err = im.AddFile(name, content)
		}
		if err != nil {
			return err
		}
	}
	if len(im.HCL()) == 0 {
		a.printNotes(im)
		return errors.New("no server could be imported")
	}
	if out := cmd.String("out"); out == "" {
		err = a.print(im.HCL())
	} else if err = create(out, im.HCL()); err == nil {
		fmt.Fprintf(a.stderr, "Wrote %s.\n", out)
	}
	if err == nil {
		a.printNotes(im)
	}
	return err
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

func (a *app) printNotes(im *importer.Importer) {
	for _, note := range im.Notes() {
		fmt.Fprintln(a.stderr, "Note:", note)
	}
}

func create(name string, content []byte) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, and nothing is overwritten", name)
	} else if err != nil {
		return err
	}
	_, err = f.Write(content)
	if err = errors.Join(err, f.Close()); err != nil {
		_ = os.Remove(name)
	}
	return err
}

func (a *app) initCommand() *cli.Command {
	return &cli.Command{
		Name:      "init",
		Usage:     "start a configuration, or add a server to it",
		ArgsUsage: "[NAME -- COMMAND ARGS... | NAME --url URL]",
		Description: "Alone, it imports the agent and editor files of this project, or writes a starter. Nothing is overwritten.\n\n" +
			example("mcpctl init", "mcpctl init files -- npx -y @modelcontextprotocol/server-filesystem .", "mcpctl init wiki --url https://wiki.example.com/mcp"),
		Flags:  []cli.Flag{&cli.StringFlag{Name: "url", Usage: "add the server at `URL`"}},
		Action: a.initialize,
	}
}

func (a *app) initialize(_ context.Context, cmd *cli.Command) error {
	dir, name := a.location(cmd).ConfigPath(), "main"
	im := importerFor(dir)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("init writes into a folder, and %s is not one", dir)
	}
	var err error
	if cmd.Args().Present() || cmd.IsSet("url") {
		name, err = cmd.Args().First(), addServer(cmd, im)
	} else if existing, _ := hclconfig.Files(dir); existing != nil {
		err = fmt.Errorf("there is already a configuration (%s), and nothing is overwritten\nAdd a server with \"mcpctl init NAME -- COMMAND\" or \"mcpctl import FILE\"", existing[0])
	} else {
		err = a.importProject(dir, im)
	}
	if err != nil {
		return err
	}

	path, content := filepath.Join(dir, name+hclconfig.Extension), im.HCL()
	next := fmt.Sprintf("  mcpctl plan    # see what is advertised\n  mcpctl apply   # lock it\n  mcpctl show %s --format hcl   # allow blocks to paste; then apply again\n",
		append(im.Servers(), "SERVER")[0])
	if im.Servers() == nil {
		content = append(content, importer.Starter...)
		next = "  mcpctl init NAME -- COMMAND ARGS...   # or edit " + path + "\n  mcpctl plan\n"
	}
	if err := create(path, content); err != nil {
		return err
	}
	a.printNotes(im)
	return a.print(fmt.Appendf(nil, "Wrote %s.\n\nNext:\n%s", path, next))
}

func (a *app) importProject(dir string, im *importer.Importer) error {
	for _, name := range importer.ProjectFiles() {
		content, err := textfile.Read(filepath.Join(dir, filepath.FromSlash(name)))
		if err == nil {
			err = im.AddFile(name, content)
		}
		if err == nil {
			fmt.Fprintf(a.stdout, "Imported %s.\n", name)
		} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, importer.ErrNoServers) {
			return err
		}
	}
	return nil
}

func addServer(cmd *cli.Command, im *importer.Importer) error {
	name, command, url := cmd.Args().First(), cmd.Args().Tail(), cmd.String("url")
	switch {
	case name == "" || (len(command) == 0) == (url == ""):
		return errors.New("the usage is: mcpctl init NAME -- COMMAND ARGS..., or mcpctl init NAME --url URL")
	case !address.IsName(name):
		return errors.New("a server's name has only letters, digits, _ and -")
	}
	return im.AddServer(name, command, url)
}
