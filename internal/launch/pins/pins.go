// Package pins measures the files that hold a server's code.
package pins

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/state"
)

// ErrNoMatch reports a pattern that matches no file.
var ErrNoMatch = errors.New("matches no file")

// Path resolves a path of the configuration against the folder where it starts.
func Path(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

// Files returns the digest of each file that a launch's pin_files match.
// root is the configuration's folder. With [ErrNoMatch], it still returns what the other patterns match.
func Files(root string, s *state.Stdio) (map[string]string, error) {
	if s == nil || len(s.PinFiles) == 0 {
		return nil, nil
	}
	dir := Path(root, s.Dir)
	var names []string
	var unmatched error
	for _, pattern := range s.PinFiles {
		matches, err := match(dir, pattern)
		if err != nil {
			return nil, fmt.Errorf("pin_files pattern %q: %w", pattern, err)
		}
		if len(matches) == 0 {
			unmatched = noMatch(dir, pattern)
		}
		names = append(names, matches...)
	}

	digests := make([]string, len(names))
	err := rescue.Each(names, runtime.GOMAXPROCS(0), func(i int, name string) (err error) {
		digests[i], err = Digest(Path(dir, name))
		return err
	})
	files := make(map[string]string, len(names))
	for i, name := range names {
		files[name] = digests[i]
	}
	return files, cmp.Or(err, unmatched)
}

// match returns the files that a pattern matches in dir, named as the lock names them.
func match(dir, pattern string) ([]string, error) {
	base, glob := doublestar.SplitPattern(path.Clean(pattern))
	tree := os.DirFS(Path(dir, base))
	matches, err := doublestar.Glob(tree, glob, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, err
	}
	var names []string
	for _, name := range matches {
		// The lock cannot hold its own digest, and git's files change by themselves.
		if path.Base(name) != state.FileName && !slices.Contains(strings.Split(name, "/"), ".git") {
			names = append(names, path.Join(base, name))
		}
	}
	return names, nil
}

func noMatch(dir, pattern string) error {
	err := fmt.Errorf("pin_files pattern %q %w", pattern, ErrNoMatch)
	if info, statErr := os.Stat(Path(dir, pattern)); statErr == nil && info.IsDir() {
		return fmt.Errorf("%w; for all that a folder holds, end it in /**", err)
	}
	return err
}
