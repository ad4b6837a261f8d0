//go:build linux && (amd64 || arm64)

// Package grant works out which files a confined server may use: those that it
// was given, and those without which its program would not run.
package grant

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/mcpctl/mcpctl/internal/launch/proc"
)

// A Request is a command, and the paths that a sandbox names for it.
type Request struct {
	Command proc.Command
	// Project is a folder whose files are not trusted, as are those around the command's Dir. It may be empty.
	Project string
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
	// Managers tell version managers, by their own variables, where the runtimes are under another HOME.
	Managers map[string]string
}

// Resolve checks a request, and adds what its command needs.
func Resolve(r Request) (Set, error) {
	read, readErr := resolveAll(r.Read)
	write, writeErr := resolveAll(r.Write)
	code, codeErr := resolveAll(r.Code)
	own, ownErr := resolveAll(r.Own)
	if err := errors.Join(readErr, writeErr, codeErr, ownErr); err != nil {
		return Set{}, err
	}
	// What is only read in this run may have been writable in an earlier one.
	granted := slices.Concat(read, write, own)
	needs := newNeeds(r, granted)
	for _, path := range slices.Concat(r.Read, r.Write) {
		if err := cmp.Or(checkForbidden(path, r.Forbidden), checkProjectLinks(path, needs.projects)); err != nil {
			return Set{}, err
		}
	}
	for _, path := range slices.Concat(r.Read, r.Write, r.Code) {
		if err := checkServerLinks(path, granted); err != nil {
			return Set{}, err
		}
	}

	needs.addSystem()
	needs.addCommand()
	return Set{
		Read:     slices.Concat(read, code, needs.paths),
		Write:    slices.Concat(write, own),
		Devices:  devices(),
		UserBase: needs.userBase,
		Managers: needs.managers,
	}, nil
}

func resolveAll(paths []string) ([]string, error) {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		if !filepath.IsAbs(path) {
			return nil, fmt.Errorf("the sandbox cannot grant %s: give an absolute path", path)
		}
		r, err := follow(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the sandbox cannot grant %s: %w; create it, or take it out", path, fs.ErrNotExist)
		}
		if err != nil {
			return nil, fmt.Errorf("the sandbox cannot grant %s: %w", path, err)
		}
		resolved[i] = r.target
	}
	return resolved, nil
}

// checkForbidden refuses a grant that overlaps one of mcpctl's folders, or holds a link by which mcpctl finds one.
func checkForbidden(path string, forbidden []string) error {
	granted, _ := follow(path)
	for _, folder := range forbidden {
		folder, _ = filepath.Abs(folder)
		kept, _ := follow(folder)
		if Within(kept.target, granted.target) || kept.linkIn(granted.target) != "" {
			return fmt.Errorf("the sandbox cannot grant %s: it contains %s, which is mcpctl's own; "+
				"grant only the folders in it that the server needs", path, folder)
		}
		if Within(granted.target, kept.target) {
			return fmt.Errorf("the sandbox cannot grant %s: it lies in %s, which is mcpctl's own; "+
				"keep the server's files elsewhere", path, folder)
		}
	}
	return nil
}

// checkProjectLinks refuses a grant that a branch could point at any file, with no change to the lock.
func checkProjectLinks(path string, projects []string) error {
	r, _ := follow(path)
	if link := r.linkIn(projects...); link != "" {
		return fmt.Errorf("the sandbox cannot grant %s: it leads to %s by a link in the project, %s; "+
			"grant its target by name", path, r.target, link)
	}
	return nil
}

// checkServerLinks refuses a grant that passes through a granted folder and comes out elsewhere.
// The server could have made that link in an earlier run.
func checkServerLinks(path string, granted []string) error {
	r, _ := follow(path)
	for _, folder := range granted {
		if r.linkIn(folder) != "" && !Within(r.target, folder) {
			return fmt.Errorf("the sandbox cannot grant %s: it leads to %s by a link in %s, which the server "+
				"may have made; remove the link, or grant its target by name", path, r.target, folder)
		}
	}
	return nil
}
