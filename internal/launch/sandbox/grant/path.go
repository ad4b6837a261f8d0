//go:build linux && (amd64 || arm64)

package grant

import (
	"cmp"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/mcpctl/mcpctl/internal/file/paths"
)

// follow resolves an absolute path. If it does not exist, the error says so, and the route is where it would be.
func follow(path string) (paths.Route, error) {
	route, err := paths.Follow("/", path)
	_, missing := os.Stat(path)
	return route, cmp.Or(err, missing)
}

// resolveExisting resolves the links in as much of path as exists.
func resolveExisting(path string) string {
	path, _ = filepath.Abs(path)
	r, _ := follow(path)
	return r.Target
}

func containsAny(folder string, files []string) bool {
	return slices.ContainsFunc(files, func(path string) bool { return paths.Within(path, folder) })
}

// ancestors yields path, and then each folder above it.
func ancestors(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			more := yield(path)
			if !more || filepath.Dir(path) == path {
				return
			}
			path = filepath.Dir(path)
		}
	}
}

// ReadRegular returns the start of a file that a project or a server may have
// put in place, or nothing if it is a pipe or a device, which might never end.
func ReadRegular(path string) []byte {
	const longest = 8 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	text := make([]byte, min(info.Size(), longest))
	n, _ := io.ReadFull(file, text)
	return text[:n]
}
