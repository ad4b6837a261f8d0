package trust

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/launch"
	"github.com/mcpctl/mcpctl/internal/launch/pins"
	"github.com/mcpctl/mcpctl/internal/launch/source"
	"github.com/mcpctl/mcpctl/state"
)

// An exposure is how a child whose launch is trusted may still come to run a file that the branch changes.
type exposure struct {
	reason string // ends a sentence; empty if nothing in its launch leads there
	inDir  bool   // it could find one in its working folder
}

func (b *Base) exposure(stdio *state.Stdio, pinned state.Pins) exposure {
	if stdio == nil || len(b.branch.changed) == 0 {
		return exposure{}
	}
	dir := paths.Real(pins.Path(b.opts.Dir, stdio.Dir))
	written := b.writtenPaths(stdio, dir)

	if len(pinned.Files) > 0 {
		// The pins say which files are its code. One that it is given by name, and that they leave out, may be too.
		if changed, found := b.branch.changedCode(written); found {
			return exposure{reason: fmt.Sprintf("is given %s, which the branch changes and pin_files leaves out.",
				b.branch.name(changed))}
		}
		return exposure{}
	}
	if pinned.Package.IsZero() && !source.Of(stdio).Digested {
		return exposure{
			reason: "has no pins, and the branch changes other files, which it may run (pin_files would tell).",
		}
	}
	if b.isKeptFromChanges(stdio, dir) {
		return exposure{}
	}
	if path, found := b.pathInRepository(stdio, written, dir); found {
		return exposure{reason: fmt.Sprintf("is given a path in the repository (%s), where the branch changes "+
			"files that it may run (pin_files or a sandbox would tell).", b.branch.name(path))}
	}
	return exposure{inDir: true}
}

// writtenPaths returns each word of a launch that is a path: an absolute one, or one that exists in dir.
func (b *Base) writtenPaths(stdio *state.Stdio, dir string) (found []string) {
	var texts []string
	if strings.ContainsAny(stdio.Command, `/\`) {
		texts = append(texts, stdio.Command)
	}
	values := slices.Concat(stdio.Args, slices.Sorted(maps.Values(stdio.Env)))
	for _, value := range values {
		texts = append(texts, launch.Expand(value, b.opts.Env.Get))
	}
	for _, text := range texts {
		for _, word := range pathWords(text) {
			path := pins.Path(dir, word)
			if _, err := os.Lstat(path); err == nil || filepath.IsAbs(word) {
				found = append(found, filepath.Clean(path), paths.Real(path))
			}
		}
	}
	return found
}

// pathWords returns a text, and the pieces of it that may be paths, as in --config=a, -v a:b or file:///a.
func pathWords(text string) []string {
	pieces := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("=,:; \t\n\"'", r) })
	if len(text) > 2 && text[0] == '-' && text[1] != '-' && len(pieces) > 0 && len(pieces[0]) > 2 {
		pieces = append(pieces, pieces[0][2:]) // joined to a short flag
	}
	return slices.DeleteFunc(append(pieces, text), func(word string) bool { return word == "" || word == "//" })
}

// pathInRepository returns a path by which a child reaches the repository from any working folder.
func (b *Base) pathInRepository(stdio *state.Stdio, written []string, dir string) (string, bool) {
	if stdio.Dir != "" {
		written = append(written, dir)
	}
	for _, path := range written {
		if paths.Overlap(path, b.branch.root) {
			return path, true
		}
	}
	// What it inherits counts only if it leads inside: HOME is nearly always above the repository.
	for _, name := range launch.Inherited(stdio) {
		for _, word := range pathWords(b.opts.Env.Get(name)) {
			if name != "HOME" && filepath.IsAbs(word) && paths.Within(paths.Real(word), b.branch.root) {
				return word, true
			}
		}
	}
	return "", false
}

// isKeptFromChanges reports whether a sandbox is sure to be enforced, and grants no file that the branch changes.
func (b *Base) isKeptFromChanges(stdio *state.Stdio, dir string) bool {
	if !launch.Enforces(stdio.Sandbox) {
		return false
	}
	for _, grant := range slices.Concat(stdio.Sandbox.Read, stdio.Sandbox.Write) {
		path, err := launch.GrantPath(dir, grant)
		reaches := func(changed string) bool {
			return paths.Overlap(changed, path) || paths.Overlap(changed, paths.Real(path))
		}
		if err != nil || slices.ContainsFunc(b.branch.changed, reaches) {
			return false
		}
	}
	return true
}

// changedCode returns a changed file that is among given, or is a script or a manifest in a folder that is.
func (b *branch) changedCode(given []string) (string, bool) {
	for _, changed := range b.changed {
		isCode := paths.IsScript(changed) || filepath.Base(changed) == "package.json"
		for _, path := range given {
			if changed == path || isCode && paths.Within(changed, path) {
				return changed, true
			}
		}
	}
	return "", false
}

// name returns a path for a message. One that is not in the repository may have come from a credential.
func (b *branch) name(path string) string {
	relative, err := filepath.Rel(b.root, path)
	if _, statErr := os.Lstat(path); err != nil || statErr != nil || !filepath.IsLocal(relative) {
		relative = "."
	}
	return strconv.Quote(filepath.ToSlash(relative))
}
