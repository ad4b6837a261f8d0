package gitsource

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/mcpctl/mcpctl/internal/file/atomicfile"
)

// FetchHistory fetches the commits before the first copy, which nothing else needs.
func (s *Source) FetchHistory(ctx context.Context) error {
	ctx, cancel := within(ctx, s.limits.fetch)
	defer cancel()
	unlock, err := atomicfile.Lock(ctx, s.home)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(s.file("repo", "shallow")); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	ref, _, err := s.resolve(ctx)
	if err != nil {
		return err
	}
	_, err = s.download(ctx, ref, "--unshallow")
	return err
}

// Git runs a command that only reads the fetched repository, and returns its output.
func (s *Source) Git(ctx context.Context, args ...string) (string, error) {
	return s.run(ctx, nil, int(s.limits.size), args)
}

// Locate returns the commit of a file of a copy, and its path from the repository's root.
func (s *Source) Locate(file string) (commit, fromRoot string) {
	dir := s.dir
	if c := s.stored(); filepath.Base(c.Path) != c.Commit {
		dir = path.Dir(dir) // the address names a file
	}
	return filepath.Base(filepath.Dir(file)), path.Join(dir, filepath.Base(file))
}
