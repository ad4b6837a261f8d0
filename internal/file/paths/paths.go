// Package paths says where files lie in relation to each other.
package paths

import (
	"os"
	"path/filepath"
	"slices"
)

// Absolute returns a path from the root.
func Absolute(path string) string {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return path // there is no working folder
	}
	return absolute
}

// Real returns an absolute path with its symbolic links followed, as far as it exists.
func Real(path string) string {
	path = Absolute(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}

// InRealFolder is [Real] for the folder of a file that may itself be a link, which is not followed.
func InRealFolder(path string) string {
	return filepath.Join(Real(filepath.Dir(path)), filepath.Base(path))
}

// Nearest returns the folder that has name: dir, which is absolute, or else the closest above it.
func Nearest(dir, name string) (holder string, found bool) {
	if Exists(filepath.Join(dir, name)) {
		return dir, true
	}
	if parent := filepath.Dir(dir); parent != dir {
		return Nearest(parent, name)
	}
	return "", false
}

// SameFile reports whether two paths lead to one file.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Within reports whether path is dir or lies below it. It compares text, and follows no link.
func Within(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// WithinAny reports whether path is [Within] one of the folders.
func WithinAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return Within(path, folder) })
}

// Exists reports whether a path leads to a file or a folder that we may look at.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Overlap reports whether either path is [Within] the other.
func Overlap(a, b string) bool { return Within(a, b) || Within(b, a) }

// IsScript reports whether a file is named like one that an interpreter runs.
func IsScript(path string) bool {
	extensions := []string{
		".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".py", ".rb", ".pl", ".php", ".sh",
	}
	return slices.Contains(extensions, filepath.Ext(path))
}
