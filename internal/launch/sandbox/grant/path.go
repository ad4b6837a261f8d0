//go:build linux && (amd64 || arm64)

package grant

import (
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A route is the way that the kernel takes to a file.
type route struct {
	target string
	links  []string // where each link on the way lies
}

// follow resolves an absolute path. If it does not exist, the route has what is missing as it was written.
func follow(path string) (route, error) {
	const mostLinks = 40 // the kernel's limit
	r := route{target: "/"}
	for rest := strings.Split(path, "/"); len(rest) > 0; {
		next := filepath.Join(r.target, rest[0])
		rest = rest[1:]
		to, err := os.Readlink(next)
		if err == nil && len(r.links) == mostLinks {
			err = syscall.ELOOP
		}
		switch {
		case errors.Is(err, syscall.EINVAL): // it is no link
			r.target = next
		case err != nil:
			r.target = filepath.Join(next, filepath.Join(rest...))
			return r, err
		default:
			r.links = append(r.links, next)
			rest = append(strings.Split(to, "/"), rest...)
			if filepath.IsAbs(to) {
				r.target = "/"
			}
		}
	}
	return r, nil
}

// linkIn returns the first link on the way that lies in any of the folders, or else "".
func (r route) linkIn(folders ...string) string {
	for _, link := range r.links {
		if withinAny(link, folders) {
			return link
		}
	}
	return ""
}

// resolveExisting resolves the links in as much of path as exists.
func resolveExisting(path string) string {
	path, _ = filepath.Abs(path)
	r, _ := follow(path)
	return r.target
}

// Within reports whether path is folder or lies beneath it. Both must be clean and absolute.
func Within(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

func withinAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return Within(path, folder) })
}

func containsAny(folder string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return Within(path, folder) })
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

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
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
