//go:build linux && (amd64 || arm64)

// Package grant works out which files a confined server may use: those that it
// was given, and those without which its program would not run.
package grant

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/launch/proc"
)

// A Request is a command, and the paths that a sandbox names for it.
type Request struct {
	Command proc.Command
	// Read and Write may not overlap Forbidden.
	Read, Write, Forbidden []string
	// Code is read and Own is written, wherever they lie.
	Code, Own []string
}

// A Set is existing paths without links. Write includes reading.
type Set struct {
	Read, Write []string
	// Devices may be read and written, but their mode, owner and times are not the server's to change.
	Devices []string
	// UserBase is where Python must look for packages, if the program was installed with pip's user scheme.
	UserBase string
}

// Resolve checks a request, and adds what its command needs.
func Resolve(r Request) (Set, error) {
	forbidden := make([]string, len(r.Forbidden))
	for i, path := range r.Forbidden {
		forbidden[i] = resolveExisting(path)
	}
	read, readErr := resolveAll(r.Read, forbidden)
	write, writeErr := resolveAll(r.Write, forbidden)
	code, codeErr := resolveAll(r.Code, nil)
	own, ownErr := resolveAll(r.Own, nil)
	if err := errors.Join(readErr, writeErr, codeErr, ownErr); err != nil {
		return Set{}, err
	}
	if err := checkLinks(slices.Concat(r.Read, r.Write, r.Code), write); err != nil {
		return Set{}, err
	}

	needs := newNeeds(r.Command, forbidden)
	needs.addSystem()
	needs.addCommand()
	return Set{
		Read:     slices.Concat(read, code, needs.paths),
		Write:    slices.Concat(write, own),
		Devices:  devices(),
		UserBase: needs.userBase,
	}, nil
}

func resolveAll(paths, forbidden []string) ([]string, error) {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		if !filepath.IsAbs(path) {
			return nil, fmt.Errorf("the sandbox cannot grant %s: give an absolute path", path)
		}
		target, err := filepath.EvalSymlinks(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the sandbox cannot grant %s: %w; create it, or take it out", path, fs.ErrNotExist)
		}
		if err != nil {
			return nil, fmt.Errorf("the sandbox cannot grant %s: %w", path, err)
		}
		for _, kept := range forbidden {
			if Within(kept, target) {
				return nil, fmt.Errorf("the sandbox cannot grant %s: it contains %s, which is mcpctl's own; "+
					"grant only the folders in it that the server needs", path, kept)
			}
			if Within(target, kept) {
				return nil, fmt.Errorf("the sandbox cannot grant %s: it lies in %s, which is mcpctl's own; "+
					"keep the server's files elsewhere", path, kept)
			}
		}
		resolved[i] = target
	}
	return resolved, nil
}

// checkLinks refuses a grant that passes through a writable folder and comes out elsewhere.
// The server could have made that link in an earlier run.
func checkLinks(grants, writable []string) error {
	for _, path := range grants {
		target := resolveExisting(path)
		for above := range ancestors(filepath.Dir(path)) {
			passed := resolveExisting(above)
			for _, folder := range writable {
				if Within(passed, folder) && !Within(target, folder) {
					return fmt.Errorf("the sandbox cannot grant %s: it leads to %s by a link in %s, which the server "+
						"may change; remove the link, or grant its target by name", path, target, folder)
				}
			}
		}
	}
	return nil
}

// Within reports whether path is folder or lies beneath it. Both must be clean and absolute.
func Within(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

// resolveExisting resolves the links in as much of path as exists.
func resolveExisting(path string) string {
	path, _ = filepath.Abs(path)
	for above := range ancestors(path) {
		if resolved, err := filepath.EvalSymlinks(above); err == nil {
			return filepath.Join(resolved, strings.TrimPrefix(path, above))
		}
	}
	return path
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
