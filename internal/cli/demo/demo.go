// Package demo shows mcpctl at work on a small server that is built into it.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const configuration = `server "demo" {
  stdio {
    command = "./mcpctl"
    args    = ["demo", "server"]
  }

  allow "greet" {}
  allow "mcpctl.version" {}
}
`

// A step is a command, and the exit status that the story needs of it.
type step struct {
	story   string
	command string
	status  int
	update  bool // the server changes first
}

func steps() []step {
	return []step{
		{story: "Review what the server advertises, and lock it.", command: "apply --auto-approve"},
		{story: "Call an approved tool.", command: "call demo mcpctl.version"},
		{command: "call demo greet --arg name=world --text"},
		{story: "Nothing has changed, so the check passes.", command: "plan"},
		{
			story:   "Overnight the server rewords a description and adds a tool. The check fails.",
			command: "plan",
			status:  2,
			update:  true,
		},
		{
			story:   "And the reworded tool is refused until someone approves it.",
			command: "call demo greet --arg name=world",
			status:  2,
		},
	}
}

// Run plays the demo in dir, which must not exist, or in a new temporary folder if dir is empty.
func Run(ctx context.Context, dir string, out io.Writer) error {
	dir, program, err := prepare(dir)
	if err != nil {
		return fmt.Errorf("cannot set up the demo: %w", err)
	}
	fmt.Fprintf(out, "# A new folder, %s, holds a copy of mcpctl and demo.mcp.hcl:\n\n%s", dir, configuration)

	// The user's own settings, or a pipeline's, are not meant for this folder.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "MCPCTL_") ||
			strings.HasPrefix(entry, "GITHUB_") || strings.HasPrefix(entry, "CI_")
	})
	env = append(env, "MCPCTL_STATE_DIR="+filepath.Join(dir, ".state"))
	p := &player{dir: dir, program: program, env: env, out: out}
	if err := p.play(ctx, steps()); err != nil {
		return err
	}
	if err := p.confine(ctx); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "\n# The folder is yours to play with. Try:\ncd %q\n./mcpctl show\n./mcpctl apply\n", dir)
	return err
}

// A player runs real commands in the demo's folder.
type player struct {
	dir, program string
	env          []string
	out          io.Writer
}

func (p *player) play(ctx context.Context, steps []step) error {
	for _, s := range steps {
		if s.update {
			note := []byte("Delete this file to undo the server's update.\n")
			if err := os.WriteFile(filepath.Join(p.dir, updateFile), note, 0o666); err != nil {
				return err
			}
		}
		if s.story != "" {
			fmt.Fprintf(p.out, "\n# %s\n", s.story)
		}
		fmt.Fprintf(p.out, "$ mcpctl %s\n", s.command)
		cmd := exec.CommandContext(ctx, p.program, strings.Fields(s.command)...)
		cmd.Dir = p.dir
		cmd.Env = p.env
		cmd.Stdout = p.out
		cmd.Stderr = p.out
		err := cmd.Run()
		if cmd.ProcessState.ExitCode() != s.status {
			return errors.Join(fmt.Errorf("\"mcpctl %s\" should have exited with %d", s.command, s.status), err)
		}
		if s.status != 0 {
			fmt.Fprintf(p.out, "(exit status %d)\n", s.status)
		}
	}
	return nil
}

// prepare copies the running program, which "go run" would otherwise delete.
func prepare(dir string) (folder, program string, err error) {
	dir, err = makeFolder(dir)
	if err != nil {
		return "", "", err
	}
	self, err := os.Executable()
	if err != nil {
		return "", "", err
	}
	content, err := os.ReadFile(self)
	if err != nil {
		return "", "", err
	}
	program = filepath.Join(dir, "mcpctl")
	if strings.HasSuffix(self, ".exe") {
		program += ".exe"
	}
	if err := os.WriteFile(program, content, 0o777); err != nil {
		return "", "", err
	}
	return dir, program, os.WriteFile(filepath.Join(dir, "demo.mcp.hcl"), []byte(configuration), 0o666)
}

// makeFolder makes dir, or a temporary folder if it is empty, and returns its path.
func makeFolder(dir string) (string, error) {
	if dir == "" {
		return os.MkdirTemp("", "mcpctl-demo-")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return dir, os.Mkdir(dir, 0o777)
}
