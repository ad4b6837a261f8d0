// Mcpctl pins what MCP servers advertise, and runs only what was approved.
//
// Run "mcpctl demo" to see it work, and "mcpctl help" for the commands.
package main

import (
	"os"

	"github.com/mcpctl/mcpctl/internal/cli"
)

func main() { os.Exit(cli.Main()) }
