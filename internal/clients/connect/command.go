package connect

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/clients/scan"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/gitsource"
	"github.com/mcpctl/mcpctl/internal/model/template"
)

// withCommand adds the command line, or to one that is there the flags that it lacks.
func (s *site) withCommand(entry *exact.Node) *exact.Node {
	if s.existing != nil {
		return s.withFlags(entry)
	}
	program, args := s.program(), slices.Concat([]string{"serve"}, s.location(), s.words(s.Flags))
	switch s.group.Client {
	case clientfile.OpenCode:
		return ofType("local").With("command", array(append([]string{program}, args...)))
	case clientfile.ClaudeCode, clientfile.VSCode:
		entry = ofType("stdio")
	case clientfile.ACORN:
		entry = ofType("child-process")
	}
	return entry.With("command", exact.String(program)).With("args", array(args))
}

func (s *site) withFlags(entry *exact.Node) *exact.Node {
	line, _ := importer.VerbatimLaunchOf(s.existing.Entry).CommandLine()
	missing := slices.DeleteFunc(s.words(s.Flags), func(flag string) bool { return hasFlag(line, flag) })
	if len(missing) == 0 {
		return entry
	}
	member := "args"
	if entry.Get("command").Kind() == '[' {
		member = "command"
	}
	return entry.With(member, exact.Array(slices.Concat(entry.Get(member).Elements(), array(missing).Elements())...))
}

// hasFlag reports whether a command line has --NAME=VALUE, in one word or in two.
func hasFlag(line []string, flag string) bool {
	name, value, hasValue := strings.Cut(flag, "=")
	for i := 1; i < len(line); i++ {
		if line[i] == flag || hasValue && line[i-1] == name && line[i] == value {
			return true
		}
	}
	return false
}

// root returns the folder in which the gateway runs, or "" for a file that is not shared with a project.
func (s *site) root() string {
	if s.group.Project != "" {
		return ""
	}
	return s.RootOf(s.rewrite.Path)
}

// program is the bare name in a project's file, which is read on other machines too.
// A user's file gets a path, since a desktop program does not have the PATH of a shell.
func (s *site) program() string {
	installed, err := exec.LookPath(scan.Program)
	if s.root() != "" {
		if err == nil {
			return scan.Program
		}
		s.note("%s is not on PATH, so the entry has this machine's path to it. Write the bare name before you commit it.",
			scan.Program)
	}
	running, _ := os.Executable()
	if paths.SameFile(installed, running) {
		return paths.Absolute(installed) // a link that a package manager keeps up to date
	}
	return running
}

// location returns the flags that lead the gateway to the project, from wherever the client starts it.
func (s *site) location() (words []string) {
	root, client := s.root(), s.group.Client
	_, name, _ := clientfile.ProjectOf(paths.Absolute(s.rewrite.Path))
	switch {
	case root == "" && client == clientfile.ClaudeDesktop && s.usesCwd():
		words = []string{"--chdir", paths.Absolute(".")} // it has no project of its own
	case root == "", client == clientfile.Gemini, client == clientfile.Zed:
		// Those two read a project's file only in the folder where they run.
	case client.KnowsWorkspace():
		words = []string{"--chdir", clientfile.Workspace}
	default:
		words = []string{"--find-root", name}
	}
	if config := s.path(cmp.Or(s.ConfigFlag, ".")); config != "." {
		words = append(words, "--config", config)
	}
	if s.LockFlag != "" {
		words = append(words, "--lock", s.path(s.LockFlag))
	}
	return words
}

func (s *site) usesCwd() bool {
	for _, declared := range s.Config.Servers {
		if slices.ContainsFunc(declared.Launch.Templates(), template.UsesCwd) {
			return true
		}
	}
	return false
}

func (s *site) words(flags []Flag) (words []string) {
	for _, f := range flags {
		switch {
		case f.Value == "":
			words = append(words, "--"+f.Name)
		case f.IsPath:
			words = append(words, "--"+f.Name+"="+s.path(f.Value))
		default:
			words = append(words, "--"+f.Name+"="+f.Value)
		}
	}
	return words
}

// path returns what the gateway must be given for a path that we were given.
func (s *site) path(given string) string {
	if gitsource.Is(given) {
		return given
	}
	root := s.root()
	if root == "" {
		return paths.Absolute(given)
	}
	relative, err := filepath.Rel(paths.Real(root), paths.Real(given))
	if err != nil || filepath.IsAbs(given) && !filepath.IsLocal(relative) {
		return paths.Absolute(given)
	}
	return filepath.ToSlash(relative)
}
