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
	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
	"github.com/mcpctl/mcpctl/internal/model/address"
)

// create writes a file that does not exist yet. If that fails, it leaves none.
func create(name string, content []byte) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, and nothing is overwritten", name)
	}
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	err = errors.Join(err, f.Close())
	if err != nil {
		_ = os.Remove(name)
	}
	return err
}

func (a *app) setupCommands() []*cli.Command {
	return []*cli.Command{a.initCommand(), a.importCommand(), a.validateCommand(), a.fmtCommand()}
}

func (a *app) initCommand() *cli.Command {
	return &cli.Command{
		Name:      "init",
		Usage:     "start a configuration, or add a server to it",
		ArgsUsage: "[NAME -- COMMAND ARGS... | NAME --url URL]",
		Description: "Alone, it imports the agent and editor files of this project, or writes a starter. " +
			"Nothing is overwritten.\n\n" +
			example(
				"mcpctl init",
				"mcpctl init files -- npx -y @modelcontextprotocol/server-filesystem .",
				"mcpctl init wiki --url https://wiki.example.com/mcp",
			),
		Flags:  []cli.Flag{&cli.StringFlag{Name: "url", Usage: "add the server at `URL`"}},
		Action: a.initialize,
	}
}

func (a *app) initialize(_ context.Context, cmd *cli.Command) error {
	dir := a.location(cmd).ConfigPath()
	im := importerFor(dir)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("init writes into a folder, and %s is not one", dir)
	}
	name := "main"
	var err error
	if cmd.Args().Present() || cmd.IsSet("url") {
		name = cmd.Args().First()
		err = addServer(cmd, im)
	} else {
		err = a.importProject(dir, im)
	}
	if err != nil {
		return err
	}

	path := filepath.Join(dir, name+hclconfig.Extension)
	content := im.HCL()
	var next string
	if servers := im.Servers(); len(servers) > 0 {
		next = "  mcpctl plan    # see what is advertised\n" +
			"  mcpctl apply   # lock it\n" +
			"  mcpctl show " + servers[0] + " --format hcl   # allow blocks to paste; then apply again\n"
	} else {
		content = append(content, importer.Starter...)
		next = "  mcpctl init NAME -- COMMAND ARGS...   # or edit " + path + "\n  mcpctl plan\n"
	}
	if err := create(path, content); err != nil {
		return err
	}
	a.printNotes(im)
	return a.print(fmt.Appendf(nil, "Wrote %s.\n\nNext:\n%s", path, next))
}

// importProject takes in the agents' and editors' files of a project that has no configuration yet.
func (a *app) importProject(dir string, im *importer.Importer) error {
	if existing, _ := hclconfig.Files(dir); existing != nil {
		return fmt.Errorf("there is already a configuration (%s), and nothing is overwritten\n"+
			`Add a server with "mcpctl init NAME -- COMMAND" or "mcpctl import FILE"`, existing[0])
	}
	for _, name := range clientfile.ProjectNames() {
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
	name := cmd.Args().First()
	command := cmd.Args().Tail()
	url := cmd.String("url")
	hasOneLaunch := (len(command) > 0) != (url != "")
	switch {
	case name == "" || !hasOneLaunch:
		return errors.New("the usage is: mcpctl init NAME -- COMMAND ARGS..., or mcpctl init NAME --url URL")
	case !address.IsName(name):
		return errors.New("a server's name has only letters, digits, _ and -")
	}
	return im.AddServer(name, command, url)
}
