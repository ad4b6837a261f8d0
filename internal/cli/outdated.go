package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/internal/text/columns"
	"github.com/mcpctl/mcpctl/internal/workspace"
)

func (a *app) outdatedCommand() *cli.Command {
	return &cli.Command{
		Name:      "outdated",
		Usage:     "list the locked and the newest version of each package and image",
		ArgsUsage: "[SERVER...]",
		Description: "Also looks beyond an exact version. Installs and starts nothing. Exits 2 if any is newer.\n\n" +
			example("mcpctl outdated --json"),
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "json", Usage: "print as JSON"}},
		Action: a.outdated,
	}
}

// A versions is one line of the list.
type versions struct {
	Server   string `json:"server"`
	Name     string `json:"name"`
	Spec     string `json:"spec"`
	Locked   string `json:"locked"`
	Newest   string `json:"newest,omitempty"`
	Outdated bool   `json:"outdated"`
	Error    string `json:"error,omitempty"`
}

func (a *app) outdated(ctx context.Context, cmd *cli.Command) error {
	opts, err := a.packageOptions(ctx, cmd)
	if err != nil {
		return err
	}
	packages, err := a.location(cmd).Outdated(ctx, opts)
	if err != nil {
		return err
	}
	list := []versions{}
	var newer error
	for _, p := range packages {
		v := versionsOf(p)
		if v.Outdated {
			newer = exitDrift
		}
		list = append(list, v)
	}
	output := versionsTable(list)
	if cmd.Bool("json") {
		output = exact.Document(map[string][]versions{"packages": list})
	}
	if err := a.print(output); err != nil {
		return err
	}
	return cmp.Or(a.packageVerdict(packages, "looked up"), newer)
}

func versionsOf(p workspace.Package) versions {
	v := versions{Server: p.Server, Name: p.Pinned.Name, Spec: p.Pinned.Spec, Locked: p.Pinned.Version}
	if err := cmp.Or(p.Held, p.Err); err != nil {
		v.Error = err.Error()
		return v
	}
	v.Newest, v.Outdated = p.Newest, p.Newest != p.Pinned.Version
	return v
}

func versionsTable(list []versions) []byte {
	if len(list) == 0 {
		return []byte("The lock pins no package or image.\n")
	}
	rows := [][]string{{"SERVER", "PACKAGE", "LOCKED", "NEWEST"}}
	for _, v := range list {
		newest := cmp.Or(shortVersion(v.Newest), "unknown")
		if v.Outdated {
			newest += " (newer)"
		}
		rows = append(rows, []string{report.Name(v.Server), v.Spec, shortVersion(v.Locked), newest})
	}
	return columns.Format("", rows)
}

// shortVersion cuts an image's digest as docker does.
func shortVersion(version string) string {
	const shown = len("sha256:") + 12
	if strings.HasPrefix(version, "sha256:") {
		return version[:min(len(version), shown)]
	}
	return version
}
