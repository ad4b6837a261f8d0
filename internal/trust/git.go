package trust

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/state"
)

var errNoRevision = errors.New("git has no such revision")

func git(ctx context.Context, dir string, args ...string) ([]byte, error) {
	return gitWithInput(ctx, dir, nil, args...)
}

// gitWithInput runs in dir. A branch can commit a folder that passes for a bare repository, so none is ever discovered.
func gitWithInput(ctx context.Context, dir string, input io.Reader, args ...string) ([]byte, error) {
	args = append([]string{"-c", "safe.bareRepository=explicit", "--literal-pathspecs"}, args...)
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Stdin = input
	cmd.Env = environ.Env(os.Environ()).Filter(isForGit)
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		first, _, _ := strings.Cut(string(failed.Stderr), "\n")
		return nil, fmt.Errorf("git: %s", hidden.Escape(first))
	}
	return out, err
}

// isForGit keeps credentials out of git's environment, which a running server could read.
func isForGit(name string) bool {
	isName := func(other string) bool { return strings.EqualFold(name, other) }
	isStandard := slices.ContainsFunc(environ.Standard(), isName)
	return isStandard || name == "SSH_AUTH_SOCK" || strings.HasPrefix(name, "GIT_CONFIG") ||
		strings.HasPrefix(name, "GIT_") && !secret.LooksNamed(name)
}

func gitLine(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := git(ctx, dir, args...)
	return strings.TrimSpace(string(out)), err
}

// gitList is for a command that has been given -z.
func gitList(ctx context.Context, dir string, args ...string) ([]string, error) {
	out, err := git(ctx, dir, args...)
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}

// commitOf resolves a revision in the repository that holds the lock.
func commitOf(ctx context.Context, lockPath, revision string) (string, error) {
	id, err := gitLine(ctx, filepath.Dir(lockPath),
		"rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if _, silent := errors.AsType[*exec.ExitError](err); silent {
		return "", errNoRevision
	}
	if err != nil {
		return "", whyNoRepository(paths.Real(lockPath), err)
	}
	return id, nil
}

// fileAt returns a file as of a commit, or [fs.ErrNotExist]. name starts in dir.
// It follows links as that commit has them, and not as the work tree does.
func fileAt(ctx context.Context, dir, name, commit string) ([]byte, error) {
	if strings.Contains(name, "\n") {
		return nil, errors.New("its name has a line break")
	}
	request := strings.NewReader(commit + ":./" + filepath.ToSlash(name) + "\n")
	out, err := gitWithInput(ctx, dir, request, "cat-file", "--batch=%(objecttype)", "--follow-symlinks")
	if err != nil {
		return nil, err
	}
	header, content, _ := bytes.Cut(out, []byte("\n"))
	switch kind, _, _ := strings.Cut(string(header), " "); kind {
	case "blob":
		return bytes.TrimSuffix(content, []byte("\n")), nil
	case "tree", "commit":
		return nil, errors.New("it is a folder")
	case "symlink", "loop":
		return nil, errors.New("it is a link that leads to no file of the repository")
	}
	// git says the same of a file that it has failed to fetch into a partial clone.
	listed, err := gitLine(ctx, dir, "ls-tree", commit, "--", "./"+filepath.ToSlash(name))
	if isFile := strings.HasPrefix(listed, "100"); isFile {
		return nil, errors.New("git does not have its content")
	}
	return nil, cmp.Or(err, fs.ErrNotExist)
}

// lockAt returns the lock as of a commit. Where it does not exist yet, it is empty.
func lockAt(ctx context.Context, lockPath, commit string) (*state.Lock, error) {
	content, err := fileAt(ctx, filepath.Dir(lockPath), filepath.Base(lockPath), commit)
	if errors.Is(err, fs.ErrNotExist) {
		return new(state.Lock), nil
	} else if err != nil {
		return nil, err
	}
	return state.Decode(content)
}

// ReadLock returns the lock that a git revision has at lockPath, with its commit, or else the lock in a file.
// The revision is tried first: a branch can add a file of any name.
func ReadLock(ctx context.Context, lockPath, operand string) (lock *state.Lock, commit string, err error) {
	commit, err = commitOf(ctx, lockPath, operand)
	if err == nil {
		lock, err = lockAt(ctx, lockPath, commit)
		if err != nil {
			return nil, "", fmt.Errorf("the lock at %s: %w", operand, err)
		}
		return lock, commit, nil
	}
	if info, statErr := os.Stat(operand); statErr != nil || info.IsDir() {
		return nil, "", fmt.Errorf("%q is not a file, and %w", operand, err)
	}
	file, err := state.ReadFile(operand)
	if err != nil {
		return nil, "", err
	}
	return file.Lock, "", nil
}
