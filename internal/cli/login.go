package cli

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"strings"

	"github.com/pkg/browser"
	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

func (a *app) loginCommand() *cli.Command {
	return &cli.Command{
		Name:      "login",
		Usage:     "log in to a server that has an oauth block",
		ArgsUsage: "SERVER",
		Description: "Opens a browser, or the program in BROWSER. " +
			"The tokens are kept in your own configuration folder.\n\n" + example("mcpctl login wiki"),
		Flags: []cli.Flag{
			&cli.IntFlag{
				Name:        "port",
				Usage:       "take the callback on loopback at `PORT`, for a client with a fixed redirect",
				HideDefault: true,
			},
			&cli.BoolFlag{Name: "no-browser", Usage: "only print the address to open"},
		},
		ShellComplete: a.complete(1),
		Action:        a.login,
	}
}

// declaredServer returns the configuration, and the address of the server in it that the command names.
func (a *app) declaredServer(cmd *cli.Command) (*state.Config, string, error) {
	server, err := operands(cmd, 1, 1)
	if err != nil {
		return nil, "", err
	}
	config, err := a.location(cmd).LoadConfig()
	if err != nil {
		return nil, "", err
	}
	name := server[0]
	if config.Servers[name] == nil {
		return nil, "", fmt.Errorf("there is no server %q.%s", name, suggest.Hint(name, maps.Keys(config.Servers)))
	}
	return config, name, nil
}

func (a *app) login(ctx context.Context, cmd *cli.Command) error {
	config, address, err := a.declaredServer(cmd)
	if err != nil {
		return err
	}
	base, err := a.loadBase(ctx, cmd)
	if err != nil {
		return err
	}
	// A branch that has changed the server's URL or issuer must not get a login.
	if err := base.Judge(address, &config.Servers[address].Launch, state.Pins{}).Err(); err != nil {
		return &mcpclient.Error{Status: mcpclient.StatusDrift, Reason: address + " is held", Cause: err}
	}
	if cmd.Bool("offline") {
		const reason = "a login needs the network, which --offline rules out"
		return &mcpclient.Error{Status: mcpclient.StatusRefused, Reason: reason}
	}
	err = mcpclient.Login(ctx, config, address, cmd.Int("port"), func(url string) {
		fmt.Fprintf(a.stderr, "To log in to %s, open:\n\n  %s\n\n", address, hidden.Escape(url))
		if !cmd.Bool("no-browser") {
			rescue.Go(func() error { return a.openBrowser(url) }) // if that fails, the URL is there to open by hand
		}
	})
	if err != nil {
		return err
	}
	return a.print(fmt.Appendf(nil, "Logged in to %s.\n", address))
}

func (a *app) openBrowser(url string) error {
	if command := strings.Fields(a.env.Get("BROWSER")); len(command) > 0 {
		return exec.Command(command[0], append(command[1:], url)...).Run()
	}
	return browser.OpenURL(url)
}

func (a *app) logoutCommand() *cli.Command {
	return &cli.Command{
		Name:          "logout",
		Usage:         "forget the tokens of a server",
		ArgsUsage:     "SERVER",
		Description:   example("mcpctl logout wiki"),
		ShellComplete: a.complete(1),
		Action:        a.logout,
	}
}

func (a *app) logout(ctx context.Context, cmd *cli.Command) error {
	config, address, err := a.declaredServer(cmd)
	if err != nil {
		return err
	}
	wasLoggedIn, err := mcpclient.Logout(ctx, config, address)
	if err != nil {
		return err
	}
	if !wasLoggedIn {
		return a.print(fmt.Appendf(nil, "You were not logged in to %s.\n", address))
	}
	return a.print(fmt.Appendf(nil, "Logged out of %s.\n", address))
}
