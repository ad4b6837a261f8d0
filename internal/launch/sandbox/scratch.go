//go:build linux && (amd64 || arm64)

package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A scratch folder lasts for one run. The server reads its certificates in root, and writes in temp.
type scratch struct{ root, temp string }

func newScratch() (*scratch, error) {
	root, err := os.MkdirTemp("", "mcpctl-sandbox-")
	if err != nil {
		return nil, fmt.Errorf("making the server's temporary folder: %w; set TMPDIR to a writable one", err)
	}
	s := &scratch{root: root, temp: filepath.Join(root, "tmp")}
	if err := os.Mkdir(s.temp, 0o700); err != nil {
		return nil, errors.Join(fmt.Errorf("making the server's temporary folder: %w", err), os.Remove(root))
	}
	return s, nil
}

// remove also gets rid of folders that the server made read-only, as Go's module cache does.
func (s *scratch) remove() {
	if err := os.RemoveAll(s.root); err == nil {
		return
	}
	root, err := os.OpenRoot(s.root)
	if err != nil {
		return
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = root.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(s.root)
}
