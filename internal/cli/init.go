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
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

func (a *app) setupCommands() []*cli.Command {
	return []*cli.Command{
		a.initCommand(), a.importCommand(), a.allowCommand(), a.connectCommand(), a.scanCommand(),
		a.validateCommand(), a.fmtCommand(),
	}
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
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("init writes into a folder, and %s is not one", dir)
	}
	im, name := importerFor(dir), "main"
	var imported []string
	var err error
	if cmd.Args().Present() || cmd.IsSet("url") {
		name = cmd.Args().First()
		err = addServer(cmd, im)
	} else {
		imported, err = a.importProject(dir, im)
	}
	if err != nil {
		return err
	}

	path := filepath.ToSlash(filepath.Join(dir, name+hclconfig.Extension))
	content := im.HCL()
	var next string
	if servers := im.Servers(); len(servers) > 0 {
		next = nextSteps(servers[0], len(imported) > 0)
	} else {
		content = append(content, importer.Starter...)
		next = "  mcpctl init NAME -- COMMAND ARGS...   # or edit " + path + "\n  mcpctl plan\n"
	}
	if err := create(path, content); err != nil {
		return err
	}
	a.printNotes(im)
	var summary []byte
	for _, file := range imported {
		summary = fmt.Appendf(summary, "Imported %s.\n", file)
	}
	return a.print(fmt.Appendf(summary, "Wrote %s.\n\nNext:\n%s", path, next))
}

func nextSteps(server string, hasClients bool) string {
	allow := "mcpctl allow " + server + " --read-only"
	steps := fmt.Sprintf("  %s   # or name the tools; with neither, it lists them\n", allow) +
		fmt.Sprintf("  %-*s   # review and lock them\n", len(allow), "mcpctl apply")
	if hasClients {
		steps += fmt.Sprintf("  %-*s   # point your agents at the gateway\n", len(allow), "mcpctl connect")
	}
	return steps
}

// importProject takes in the agents' and editors' files of a project that has no configuration yet.
// It returns the names of those that had servers.
func (a *app) importProject(dir string, im *importer.Importer) (imported []string, err error) {
	if existing, _ := hclconfig.Files(dir); existing != nil {
		return nil, fmt.Errorf("there is already a configuration (%s), and nothing is overwritten\n"+
			`Add a server with "mcpctl init NAME -- COMMAND" or "mcpctl import FILE"`, filepath.ToSlash(existing[0]))
	}
	for _, path := range clientfile.InProject(dir) {
		path = filepath.ToSlash(path) // so that every message spells it alike
		file, err := clientfile.Read(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w\nNothing was written. Correct that file, or name the others to \"mcpctl import\"",
				path, err)
		}
		if err := im.Add(file); err != nil {
			fmt.Fprintf(a.stderr, "Note: %s.\n", hidden.Escape(err.Error()))
		} else {
			imported = append(imported, path)
		}
	}
	return imported, nil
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
