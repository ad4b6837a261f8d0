package cli

import "github.com/urfave/cli/v3"

func (a *app) packageCommands() []*cli.Command { return nil }
