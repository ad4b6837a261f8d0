package uv

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
	"github.com/mcpctl/mcpctl/state"
)

// Install builds the environment of a pinned tree in the cache, and reports whether that lacked it.
func (p Package) Install(ctx context.Context, m machine.Machine, pinned state.Package) (bool, error) {
	_, fetched, err := p.install(ctx, m, pinned)
	return fetched, err
}

// Program returns what uvx would run from a pinned tree. A launch that a lock of format 1 approved runs as written.
func (p Package) Program(ctx context.Context, m machine.Machine, pinned state.Package) (machine.Program, error) {
	if pinned.IsZero() {
		return machine.Program{Args: p.launch.Args}, nil
	}
	root, _, err := p.install(ctx, m, pinned)
	if err != nil {
		return machine.Program{}, err
	}
	bin := filepath.Join(root, filepath.Dir(interpreter()))
	program, err := exec.LookPath(filepath.Join(bin, p.program))
	if err != nil {
		return machine.Program{}, fmt.Errorf("the package %s has no program %q; "+
			`name one with args = ["--from", "%[1]s", "PROGRAM"]`, pinned.Name, p.program)
	}
	run := machine.Program{Path: program, Args: p.args, Folder: root, Bin: bin}
	// Where its path is long, a script reaches its Python by way of a shell, which a sandbox cannot follow.
	if python := filepath.Join(root, interpreter()); isScriptOf(program, python) {
		run.Path, run.Script = python, program
	}
	return run, nil
}

func isScriptOf(program, python string) bool {
	file, err := os.Open(program)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 4096))
	return bytes.HasPrefix(head, []byte("#!")) && bytes.Contains(head, []byte(python))
}

// interpreter returns where an environment has its Python. That is a link, whose target may be uninstalled.
func interpreter() string {
	if runtime.GOOS == "windows" {
		return `Scripts\python.exe`
	}
	return "bin/python"
}

func (p Package) install(ctx context.Context, m machine.Machine, pinned state.Package) (string, bool, error) {
	if err := p.check(pinned); err != nil {
		return "", false, err
	}
	python := cmp.Or(p.python, ">="+pinned.Python)
	// An environment records its own path, so one from a cache that was moved does not serve.
	entry := m.Entry(pinned.Name, fmt.Appendf(exact.Marshal(pinned.Tree), "%q %q %t", python, m.Cache, m.Sandbox != nil))
	fetched, err := entry.Ensure(ctx, interpreter(), func() error {
		return p.fill(ctx, m, pinned.Tree, python, entry.Folder())
	})
	if err != nil {
		return "", false, fmt.Errorf("cannot install %s@%s: %w", pinned.Name, pinned.Version, err)
	}
	return entry.Folder(), fetched, nil
}

func (p Package) fill(ctx context.Context, m machine.Machine, tree []state.Dependency, python, root string) error {
	c, err := p.open(m)
	if err != nil {
		return err
	}
	defer c.close()
	var requirements []string
	for _, d := range tree {
		requirements = append(requirements, pinOf(d)+" --hash="+strings.Join(d.Hashes, " --hash="))
	}
	if err := c.write("requirements.txt", requirements); err != nil {
		return err
	}
	if _, err := c.run(ctx, "venv", root, "--no-project", "--python="+python); err != nil {
		return err
	}
	// To compile, uv would start Python in the environment, which runs the .pth files of its packages.
	// A link into uv's cache would let a server that edits its own file change what other installs get.
	_, err = c.run(ctx, "pip sync", append([]string{
		"requirements.txt", "--python=" + filepath.Join(root, interpreter()), "--require-hashes", "--only-binary=:all:",
		"--no-compile-bytecode", "--link-mode=copy", "--refresh",
	}, p.index...)...)
	if err != nil {
		return asReplaced(err)
	}
	if m.Sandbox != nil {
		c.precompile(ctx, root)
	}
	return nil
}

var hashMismatch = lazy.Regexp("Hash mismatch for `([\\w.-]+)==([\\w.!+]+)")

// asReplaced turns uv's complaint about a hash into [machine.ErrReplaced], and leaves any other error as it is.
func asReplaced(err error) error {
	if mismatch := hashMismatch().FindStringSubmatch(err.Error()); mismatch != nil {
		return fmt.Errorf("%s@%s: %w", mismatch[1], mismatch[2], machine.ErrReplaced)
	}
	return err
}

// precompile writes the bytecode that a confined server cannot, and would otherwise make anew at each start.
// With -I and -S, Python runs nothing of the environment's.
func (c *client) precompile(ctx context.Context, root string) {
	args := []string{"-I", "-S", "-m", "compileall", "-qq", filepath.Join(root, "lib")}
	cmd := proc.Command{Path: filepath.Join(root, interpreter()), Args: args, Dir: c.scratch}
	_, _ = machine.Run(ctx, "python", cmd) // a package may hold a file that is for another Python
}
