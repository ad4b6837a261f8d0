package npm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/state"
)

// A scriptPolicy is what the user's settings say of install scripts.
type scriptPolicy struct {
	none, all  bool
	onlyListed bool
	listed     []string // NAME, or NAME@VERSION with more versions after ||
}

func scriptPolicyOf(values map[string]string) scriptPolicy {
	return scriptPolicy{
		none:       values["ignore-scripts"] == "true",
		all:        values["dangerously-allow-all-scripts"] == "true",
		onlyListed: values["strict-allow-scripts"] == "true" || semver.Compare("v"+values["npm-version"], "v12.0.0-0") >= 0,
		listed:     strings.FieldsFunc(values["allow-scripts"], func(r rune) bool { return r == ',' || r == '\n' }),
	}
}

// refusal says why npx would not run a package's script, or is "".
func (p scriptPolicy) refusal(d state.Dependency) string {
	lists := func(entry string) bool {
		entry = strings.ReplaceAll(entry, " ", "")
		versions, found := strings.CutPrefix(entry, d.Name+"@")
		return entry == d.Name || found && (versions == "*" || slices.Contains(strings.Split(versions, "||"), d.Version))
	}
	switch {
	case p.none:
		return "ignore-scripts is set"
	case p.onlyListed && !p.all && !slices.ContainsFunc(p.listed, lists):
		return "allow-scripts does not name it"
	}
	return ""
}

// runScripts runs those that the lock names and npx would run: the deepest package's first, and that of main last.
func (c *client) runScripts(ctx context.Context, root string, tree []state.Dependency, main string) error {
	scripted := slices.DeleteFunc(slices.Clone(tree), func(d state.Dependency) bool { return !d.Script })
	rank := func(d state.Dependency) int {
		if placeOf(d) == main {
			return -1
		}
		return depthOf(d)
	}
	slices.SortStableFunc(scripted, func(a, b state.Dependency) int { return cmp.Compare(rank(b), rank(a)) })

	policy := scriptPolicyOf(c.settings.values)
	for _, d := range scripted {
		if reason := policy.refusal(d); reason != "" {
			c.machine.Warn(fmt.Sprintf("The install script of %s was not run: in your settings for npm, %s.", d.ID(), reason))
			continue
		}
		err := c.runScript(ctx, root, d)
		if err != nil && d.Optional && ctx.Err() == nil {
			c.machine.Warn(fmt.Sprintf("The optional package %s was left out: its install script failed.", d.ID()))
			err = os.RemoveAll(folderOf(root, d))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *client) runScript(ctx context.Context, root string, d state.Dependency) error {
	what := "the install script of " + d.ID()
	// The policy has been applied, and npm could not tell it from this project, which is not the user's.
	env := append(c.settings.forScripts(), settingPrefix+"dangerously_allow_all_scripts=true")
	cmd := c.command(root, env, "rebuild", "./"+modules+"/"+placeOf(d), "--no-bin-links", "--ignore-scripts=false")
	if c.machine.Sandbox == nil {
		_, err := machine.Run(ctx, what, cmd, c.settings.secrets...)
		return err
	}

	cmd.Env = environ.Env(cmd.Env).Filter(func(name string) bool {
		return !slices.Contains([]string{"cache", "userconfig", "globalconfig", "prefix", "logs-dir"}, settingOf(name))
	})
	read := []string{root}
	for _, folder := range c.buildFolders() {
		read = append(read, folder)
		if paths.Exists(filepath.Join(folder, "node", "node.h")) { // node-gyp would otherwise download these
			cmd.Env = append(cmd.Env, settingPrefix+"nodedir="+filepath.Dir(folder))
		}
	}
	if python := "/usr/bin/python3"; paths.Exists(python) { // the first on PATH may lie where a sandbox cannot read
		cmd.Env = append(cmd.Env, "PYTHON="+python)
	}
	confined, cleanup, err := c.machine.Sandbox.Confine(cmd, read, folderOf(root, d))
	if err != nil {
		return fmt.Errorf("%s cannot be confined: %w", what, err)
	}
	defer cleanup()
	if _, err := machine.Run(ctx, what, confined, c.settings.secrets...); err != nil {
		return fmt.Errorf("%w\nIt ran in a sandbox, where it writes only its own package's folder "+
			"and reaches only the hosts of the sandbox block", err)
	}
	return nil
}

// buildFolders returns the headers that compiling an addon needs. Those of npm's own Node.js are last.
func (c *client) buildFolders() []string {
	folders := []string{"/usr/include", "/usr/local/include"}
	if node, err := machine.Tool(c.npm, "node"); err == nil {
		folders = append(folders, filepath.Join(filepath.Dir(filepath.Dir(paths.Real(node))), "include"))
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return !paths.Exists(folder) })
}
