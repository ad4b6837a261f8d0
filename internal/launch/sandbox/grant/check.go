//go:build linux && (amd64 || arm64)

package grant

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mcpctl/mcpctl/internal/file/paths"
)

// check refuses the paths that may not be granted, whether or not they exist.
func (r Request) check(granted, projects []string) error {
	for _, path := range slices.Concat(r.Read, r.Write, r.Code, r.Own) {
		if !filepath.IsAbs(path) {
			return fmt.Errorf("the sandbox cannot grant %s: give an absolute path", path)
		}
	}
	for _, path := range slices.Concat(r.Read, r.Write) {
		if err := cmp.Or(checkForbidden(path, r.Forbidden), checkProjectLinks(path, projects)); err != nil {
			return err
		}
	}
	for _, path := range slices.Concat(r.Read, r.Write, r.Code) {
		if err := checkServerLinks(path, granted); err != nil {
			return err
		}
	}
	return nil
}

// checkForbidden refuses a grant that overlaps one of mcpctl's folders, or holds a link by which mcpctl finds one.
func checkForbidden(path string, forbidden []string) error {
	granted, _ := follow(path)
	for _, folder := range forbidden {
		folder, _ = filepath.Abs(folder)
		kept, _ := follow(folder)
		if paths.Within(kept.Target, granted.Target) || kept.LinkIn(granted.Target) != "" {
			return fmt.Errorf("the sandbox cannot grant %s: it contains %s, which is mcpctl's own; "+
				"grant only the folders in it that the server needs", path, folder)
		}
		if paths.Within(granted.Target, kept.Target) {
			return fmt.Errorf("the sandbox cannot grant %s: it lies in %s, which is mcpctl's own; "+
				"keep the server's files elsewhere", path, folder)
		}
	}
	return nil
}

// checkProjectLinks refuses a grant that a branch could point at any file, with no change to the lock.
func checkProjectLinks(path string, projects []string) error {
	r, _ := follow(path)
	if link := r.LinkIn(projects...); link != "" {
		return fmt.Errorf("the sandbox cannot grant %s: it leads to %s by a link in the project, %s; "+
			"grant its target by name", path, r.Target, link)
	}
	return nil
}

// checkServerLinks refuses a grant that passes through a granted folder and comes out elsewhere.
// The server could have made that link in an earlier run.
func checkServerLinks(path string, granted []string) error {
	r, _ := follow(path)
	for _, folder := range granted {
		if r.LinkIn(folder) != "" && !paths.Within(r.Target, folder) {
			return fmt.Errorf("the sandbox cannot grant %s: it leads to %s by a link in %s, which the server "+
				"may have made; remove the link, or grant its target by name", path, r.Target, folder)
		}
	}
	return nil
}
