package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/clients/connect"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/state"
)

func (a *app) connectCommand() *cli.Command {
	return &cli.Command{
		Name:      "connect",
		Usage:     "point agents and editors at the gateway, in place of the declared servers",
		ArgsUsage: "[FILE...]",
		Description: "Rewrites the project's agent and editor files, after showing the change. " +
			"Flags such as --allow-mutation\nand --audit-log are passed on to the gateway.\n\n" +
			example("mcpctl connect", "mcpctl connect .codex/config.toml --allow-mutation=files",
				"mcpctl connect --url https://mcp.example.com/mcp --token-env GATEWAY_TOKEN"),
		Flags: []cli.Flag{
			userFlag(),
			&cli.BoolFlag{Name: "auto-approve", Usage: "do not ask"},
			&cli.StringFlag{Name: "url", Usage: "use the gateway at `URL`, and start none"},
			&cli.StringFlag{Name: "token-env", Usage: "take that gateway's token from the environment variable `NAME`"},
		},
		Action: a.connect,
	}
}

func (a *app) connect(ctx context.Context, cmd *cli.Command) error {
	gateway, err := a.gatewayToConnect(cmd)
	if err != nil {
		return err
	}
	files := a.clientFiles(cmd, gateway.Project)
	if files == nil {
		return errors.New("no file of an agent or editor was found\n" +
			`Name the one to make, as in "mcpctl connect .mcp.json", or pass --user for your own`)
	}
	changes, notes, err := gateway.Plan(files, cmd.Args().Slice())
	if err != nil {
		return err
	}
	if err := a.print(diffOf(changes)); err != nil {
		return err
	}
	for _, note := range notes {
		fmt.Fprintln(a.stderr, "Note:", hidden.Escape(note))
	}
	if changes == nil {
		return a.print([]byte("No changes.\n"))
	}
	if err := a.approveRewrites(ctx, cmd, changes); err != nil {
		return err
	}
	if err := connect.Write(ctx, changes); err != nil {
		return err
	}
	written := words.Count(len(changes), "file")
	return a.print(fmt.Appendf(nil, "Wrote %s. Restart the clients that are running.\n", written))
}

func (a *app) gatewayToConnect(cmd *cli.Command) (*connect.Gateway, error) {
	project, err := a.clientProject(cmd)
	if err != nil {
		return nil, err
	}
	project.GatewayURL = cmd.String("url")
	if cmd.IsSet("url") && project.GatewayURL == "" {
		return nil, errors.New("--url is empty")
	}
	lock, err := a.location(cmd).ReadLock()
	if errors.Is(err, workspace.ErrNoLock) {
		lock = new(state.Lock)
	} else if err != nil {
		return nil, err
	}
	g := &connect.Gateway{Project: project, Lock: lock, TokenEnv: cmd.String("token-env"), Flags: serveFlags(cmd)}
	return g, g.Check()
}

// serveFlags returns those of our flags that a gateway obeys.
func serveFlags(cmd *cli.Command) (flags []connect.Flag) {
	if cmd.Bool("offline") {
		flags = append(flags, connect.Flag{Name: "offline"})
	}
	if mutableOf(cmd).all {
		flags = append(flags, connect.Flag{Name: "allow-mutation"})
	}
	add := func(name string, isPath bool, values ...string) {
		for _, value := range values {
			if value != "" {
				flags = append(flags, connect.Flag{Name: name, Value: value, IsPath: isPath})
			}
		}
	}
	add("allow-mutation", false, mutableOf(cmd).only...)
	add("var", false, cmd.StringSlice("var")...)
	add("var-file", true, cmd.StringSlice("var-file")...)
	add("policy", true, cmd.StringSlice("policy")...)
	add("audit-log", true, cmd.String("audit-log"))
	return flags
}

func diffOf(changes []*connect.Rewrite) (text []byte) {
	for _, r := range changes {
		text = fmt.Appendf(text, "%s\n%s\n\n", hidden.Escape(r.Path), hidden.Lines("  ", strings.TrimSuffix(r.Diff, "\n")))
	}
	return text
}

func (a *app) approveRewrites(ctx context.Context, cmd *cli.Command, changes []*connect.Rewrite) error {
	if cmd.Bool("auto-approve") {
		return nil
	}
	if !a.canPrompt(cmd) {
		return notWritten("there is no terminal to ask on\nPass --auto-approve")
	}
	return a.askApproval(ctx, "Write these changes?", func() []byte { return diffOf(changes) })
}
