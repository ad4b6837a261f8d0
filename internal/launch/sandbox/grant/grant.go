//go:build linux && (amd64 || arm64)

// Package grant works out which files a confined server may use: those that it
// was given, and those without which its program would not run.
package grant

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
)

// A Request is a command, and the paths that a sandbox names for it.
type Request struct {
	Command proc.Command
	// Projects are folders whose files are not trusted, as are those around the command's Dir.
	Projects []string
	// Read and Write may not overlap Forbidden.
	Read, Write, Forbidden []string
	// Make are those of Read and Write that are made as folders if they are missing, and could be granted.
	Make []string
	// Code is read and Own is written, wherever they lie.
	Code, Own []string
}

// A Set is existing paths without links. Write includes reading.
type Set struct {
	Read, Write []string
	// Devices may be read and written, but their mode, owner and times are not the server's to change.
	Devices []string
	// Variables tell Python and version managers where their software is, which they would look for under HOME.
	Variables map[string]string
}

// Resolve checks a request, and adds what its command needs.
func Resolve(r Request) (Set, error) {
	// What is only read in this run may have been writable in an earlier one.
	var granted []string
	for _, path := range slices.Concat(r.Read, r.Write, r.Own) {
		granted = append(granted, resolveExisting(path))
	}
	needs := newNeeds(r, granted)
	if err := r.check(granted, needs.projects); err != nil {
		return Set{}, err
	}
	if err := makeFolders(r.Make); err != nil {
		return Set{}, err
	}
	read, readErr := resolveAll(r.Read)
	write, writeErr := resolveAll(r.Write)
	code, codeErr := resolveAll(r.Code)
	own, ownErr := resolveAll(r.Own)
	if err := errors.Join(readErr, writeErr, codeErr, ownErr); err != nil {
		return Set{}, err
	}
	// A link may have been put in place meanwhile, so what is granted is checked again.
	if err := r.check(slices.Concat(read, write, own), needs.projects); err != nil {
		return Set{}, err
	}

	needs.addSystem()
	needs.addCommand()
	return Set{
		Read:      slices.Concat(read, code, needs.paths),
		Write:     slices.Concat(write, own),
		Devices:   devices(),
		Variables: needs.variables,
	}, nil
}

func makeFolders(folders []string) error {
	for _, path := range folders {
		err := os.Mkdir(path, 0o777)
		if err != nil && !paths.Exists(path) {
			return fmt.Errorf("the sandbox cannot grant %s: %w; create it, or take it out", path, errors.Unwrap(err))
		}
	}
	return nil
}

func resolveAll(granted []string) ([]string, error) {
	resolved := make([]string, len(granted))
	for i, path := range granted {
		r, err := follow(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the sandbox cannot grant %s: %w; create it, or take it out; "+
				"for a file that the server makes, grant its folder", path, fs.ErrNotExist)
		}
		if err != nil {
			return nil, fmt.Errorf("the sandbox cannot grant %s: %w", path, err)
		}
		resolved[i] = r.Target
	}
	return resolved, nil
}
