package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/state"
)

func git(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--literal-pathspecs"}, args...)...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		first, _, _ := strings.Cut(string(failed.Stderr), "\n")
		return nil, fmt.Errorf("git: %s", hidden.Escape(first))
	}
	return out, err
}

func gitLine(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := git(ctx, dir, args...)
	return strings.TrimSpace(string(out)), err
}

// commit resolves a revision in the repository that holds the lock.
func (l Location) commit(ctx context.Context, revision string) (string, error) {
	id, err := gitLine(ctx, filepath.Dir(l.LockPath()), "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if _, silent := errors.AsType[*exec.ExitError](err); silent {
		return "", errors.New("git has no such revision")
	}
	return id, err
}

// lockAt returns the lock as of a commit, where it may not exist yet.
func (l Location) lockAt(ctx context.Context, commit string) (*state.Lock, error) {
	dir, name := filepath.Dir(l.LockPath()), "./"+filepath.Base(l.LockPath())
	if listed, err := git(ctx, dir, "ls-tree", commit, "--", name); err != nil || len(listed) == 0 {
		return new(state.Lock), err
	}
	content, err := git(ctx, dir, "cat-file", "blob", commit+":"+name)
	if err != nil {
		return nil, err
	}
	return state.Decode(content)
}

// Resolve reads the lock that a git revision or a file holds, and returns the
// commit if it is a revision. That is tried first: a branch can add a file of any name.
func (l Location) Resolve(ctx context.Context, operand string) (lock *state.Lock, commit string, err error) {
	commit, err = l.commit(ctx, operand)
	if err == nil {
		if lock, err = l.lockAt(ctx, commit); err != nil {
			err = fmt.Errorf("the lock at %s: %w", operand, err)
		}
		return lock, commit, err
	}
	if info, statErr := os.Stat(operand); statErr != nil || info.IsDir() {
		return nil, "", fmt.Errorf("%q is not a file, and %w", operand, err)
	}
	lock, err = Location{Lock: operand}.ReadLock()
	return lock, "", err
}

// changedSince returns the tracked files that the work tree changes on top of a base commit.
func changedSince(ctx context.Context, root, commit string) ([]string, error) {
	// What the base has gained since is not the branch's doing. A shallow clone
	// may not know where they parted, and then every difference counts.
	if fork, err := gitLine(ctx, root, "merge-base", commit, "HEAD"); err == nil {
		commit = fork
	}
	out, err := git(ctx, root, "diff", "--name-only", "--no-renames", "--no-ext-diff", "--ignore-submodules=untracked", "-z", commit, "--")
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}

// repositoryRoot returns the nearest folder at or above dir that has a .git, or "".
func repositoryRoot(dir string) string {
	for dir = absolute(dir); ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func absolute(path string) string {
	path, _ = filepath.Abs(path) // it fails only without a working folder
	return path
}

// fromRoot returns a path as code scanning wants it: from the repository's root, with slashes.
func fromRoot(path string) string {
	root := repositoryRoot(filepath.Dir(path))
	if root == "" {
		root = absolute(".")
	}
	relative, err := filepath.Rel(root, absolute(path))
	if err != nil {
		return filepath.Base(path)
	}
	return filepath.ToSlash(relative)
}

// Sources returns where the servers of config are declared, and where the lock
// is, with paths from the repository's root. config may be nil.
func (l Location) Sources(config *state.Config) (sources map[string]state.Source, lock string) {
	sources = make(map[string]state.Source)
	if config != nil {
		files := make(map[string]string)
		for address, declared := range config.Servers {
			source := declared.Source
			if files[source.Server.File] == "" {
				files[source.Server.File] = fromRoot(source.Server.File)
			}
			file := files[source.Server.File]
			source.Server.File, source.Launch.File, source.Allow = file, file, maps.Clone(source.Allow)
			for tool, position := range source.Allow {
				source.Allow[tool] = state.Position{File: file, Line: position.Line}
			}
			sources[address] = source
		}
	}
	return sources, fromRoot(l.LockPath())
}
