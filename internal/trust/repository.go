package trust

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/mcpctl/mcpctl/internal/file/paths"
)

// A Repository is a work tree, by its root.
type Repository string

// RepositoryOf returns the repository that holds a file, and the file's path from its root.
func RepositoryOf(ctx context.Context, file string) (r Repository, path string, err error) {
	file = paths.Real(file)
	root, err := gitLine(ctx, filepath.Dir(file), "rev-parse", "--show-toplevel")
	if err != nil {
		return "", "", whyNoRepository(file, err)
	}
	path, err = filepath.Rel(paths.Real(root), file)
	return Repository(root), filepath.ToSlash(path), err
}

// whyNoRepository puts the usual causes in our own words. It does not read git's, which may be in any language.
func whyNoRepository(file string, err error) error {
	if _, found := paths.Nearest(filepath.Dir(file), ".git"); !found {
		return fmt.Errorf(`%s is in no git repository; run "git init" and commit it`, filepath.Base(file))
	}
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("git is not on PATH; install it")
	}
	return err
}

// Git runs git at the root, and returns its output.
func (r Repository) Git(ctx context.Context, args ...string) (string, error) {
	return gitLine(ctx, string(r), args...)
}
