package cli

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/file/paths"
)

// findRootFlag is for a committed entry of a client that starts its servers in whatever subfolder its user is in.
func findRootFlag() cli.Flag {
	return &cli.StringFlag{Name: "find-root", Usage: "run in the nearest folder, here or above, that has `FILE`"}
}

// findRoot moves to the folder that --find-root asks for, if it is given.
func findRoot(cmd *cli.Command) error {
	marker := cmd.String("find-root")
	if marker == "" {
		return nil
	}
	start, err := os.Getwd()
	if err != nil {
		return err
	}
	root, found := paths.Nearest(start, marker)
	if !found {
		return fmt.Errorf("--find-root: neither %s nor a folder above it has %s", start, marker)
	}
	return os.Chdir(root)
}
