package trust

import (
	"context"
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
		return "", "", err
	}
	path, err = filepath.Rel(paths.Real(root), file)
	return Repository(root), filepath.ToSlash(path), err
}

// Git runs git at the root, and returns its output.
func (r Repository) Git(ctx context.Context, args ...string) (string, error) {
	return gitLine(ctx, string(r), args...)
}
