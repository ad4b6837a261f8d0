package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/gitsource"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/workspace"
)

const policyEnv = "MCPCTL_POLICY"

// location says where the configuration and the lock are. A git source has been fetched by now.
func (a *app) location(cmd *cli.Command) workspace.Location {
	l := workspace.Location{
		Config: cmd.String("config"), Lock: cmd.String("lock"), Env: a.env,
		Variables: hclconfig.Options{VarFiles: cmd.StringSlice("var-file"), Vars: cmd.StringSlice("var")},
	}
	if gitsource.Is(l.Config) {
		l.Config, l.Catalog = a.catalog.Config, a.catalog.Catalog
	}
	return l
}

// isUnconfigured reports whether loading failed only because no configuration is here, and none was meant to be.
func isUnconfigured(cmd *cli.Command, err error) bool {
	_, isMisnamed := errors.AsType[*hclconfig.NameError](err)
	return errors.Is(err, hclconfig.ErrNoFiles) && !isMisnamed && !cmd.IsSet("config")
}

// fetchCatalog runs before every command, and fetches a --config that is a git source.
func (a *app) fetchCatalog(ctx context.Context, root *cli.Command) error {
	// A flag's own OnlyOnce would print the value, which may hold a token.
	for _, name := range []string{"config", "lock"} {
		if root.Count(name) > 1 {
			return fmt.Errorf("--%s is given more than once, and only one can be used\n"+
				"A configuration is one folder or file with one lock. To add checks from elsewhere, use --policy", name)
		}
	}
	if gitsource.Is(root.String("lock")) {
		return errors.New("--lock names a file; a git source goes in --config, and brings its own lock")
	}
	if !gitsource.Is(root.String("config")) {
		return nil
	}
	source, err := gitsource.New(root.String("config"), a.env)
	if err != nil {
		return fmt.Errorf("--config: %w", err)
	}
	command := root.Args().First()
	writesConfig := slices.Contains([]string{"init", "import", "allow", "fmt"}, command)
	if writesConfig || command == "apply" && root.String("lock") == "" {
		return fmt.Errorf("%s is read-only\nRun \"mcpctl %s\" in a clone of it, and push the change", source, command)
	}
	if err := a.fetch(ctx, root, source); err != nil {
		return err
	}
	a.catalog, err = workspace.Location{Catalog: source}.Latest()
	return err
}

// governed is location for a command that runs checks: it has the policies too, fetched.
func (a *app) governed(ctx context.Context, cmd *cli.Command) (workspace.Location, error) {
	l := a.location(cmd)
	var sources []*gitsource.Source
	for _, name := range slices.Concat(splitPolicies(a.env.Get(policyEnv)), cmd.StringSlice("policy")) {
		if name == "" {
			return l, errors.New("--policy is empty; name a folder, a file or a git source")
		}
		if !gitsource.Is(name) {
			l.Policies = append(l.Policies, workspace.Policy{Path: name})
			continue
		}
		source, err := gitsource.New(name, a.env)
		if err != nil {
			return l, fmt.Errorf("cannot use a policy: %w", err)
		}
		l.Policies = append(l.Policies, workspace.Policy{Source: source})
		sources = append(sources, source)
	}
	return l, a.fetch(ctx, cmd, sources...)
}

// splitPolicies reads a list in the manner of PATH. A URL has colons of its own, so it runs to the next git source.
func splitPolicies(list string) (names []string) {
	const separator = string(filepath.ListSeparator)
	for line := range strings.Lines(strings.ReplaceAll(list, separator+"git::", "\ngit::")) {
		line = strings.TrimSpace(line)
		if gitsource.Is(line) {
			names = append(names, line)
		} else {
			names = append(names, filepath.SplitList(line)...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// fetch leaves the copies as they are if the run is offline.
func (a *app) fetch(ctx context.Context, cmd *cli.Command, sources ...*gitsource.Source) error {
	if !cmd.Bool("offline") {
		return workspace.Fetch(ctx, sources, a.sourceWarner(cmd))
	}
	for _, source := range sources {
		if _, err := source.Current(); err != nil {
			return fmt.Errorf("%w\nFetching it needs the network, which --offline rules out", err)
		}
	}
	return nil
}

// sourceWarner keeps the stderr of a gateway to JSON lines.
func (a *app) sourceWarner(cmd *cli.Command) func(message string) {
	if cmd.Root().Args().First() == "serve" {
		log := slog.New(slog.NewJSONHandler(a.stderr, nil))
		return func(message string) { log.Warn(hidden.Escape(strings.ReplaceAll(message, "\n", ". "))) }
	}
	return func(message string) { fmt.Fprintf(a.stderr, "Warning: %s.\n", hidden.Lines("", message)) }
}
