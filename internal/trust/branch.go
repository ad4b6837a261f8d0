package trust

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/launch/pins"
)

// A branch is what a work tree changes on top of its base, besides the configuration and the lock.
// It is zero outside a repository.
type branch struct {
	root    string
	fork    string   // the commit where it left the base; empty if that is not known
	since   string   // the commit that it is compared with: the fork, or else the base
	changed []string // absolute paths, sorted
	// contents has what a trust digest covers: by each path from the root, a digest of that file.
	contents map[string]string
}

func readBranch(ctx context.Context, lockPath, base string) (branch, error) {
	root, err := gitLine(ctx, filepath.Dir(lockPath), "rev-parse", "--show-toplevel")
	if err != nil {
		return branch{}, err
	}
	b := branch{root: filepath.FromSlash(root)}
	lock := paths.InRealFolder(lockPath)
	isOurs := func(name, _ string) bool { return strings.HasSuffix(name, hclconfig.Extension) || b.path(name) == lock }

	// What the base has gained since is not the branch's doing.
	fork, forkErr := gitLine(ctx, root, "merge-base", base, "HEAD")
	b.fork = fork
	b.since = cmp.Or(fork, base)
	b.contents, err = b.changesSince(ctx, b.since)
	if err != nil {
		return branch{}, err
	}
	maps.DeleteFunc(b.contents, isOurs)
	for _, name := range slices.Sorted(maps.Keys(b.contents)) {
		b.changed = append(b.changed, b.path(name))
	}
	if forkErr == nil {
		return b, nil
	}

	// A shallow clone may not know where the two parted. Every difference then counts as a change,
	// and trust covers the whole branch, which unlike that difference stays the same when the base moves.
	b.contents, err = b.whole(ctx)
	maps.DeleteFunc(b.contents, isOurs)
	return b, err
}

func (b *branch) path(name string) string { return filepath.Join(b.root, filepath.FromSlash(name)) }

// changesSince returns the tracked files in which the work tree differs from a commit.
func (b *branch) changesSince(ctx context.Context, commit string) (map[string]string, error) {
	names, err := gitList(ctx, b.root,
		"diff", "--name-only", "--no-renames", "--no-ext-diff", "--ignore-submodules=untracked", "-z", commit, "--")
	contents := make(map[string]string, len(names))
	for _, name := range names {
		path := b.path(name)
		digest, _ := pins.Digest(path) // a file that is gone has none
		link, _ := os.Readlink(path)
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			link, _ = gitLine(ctx, b.root, "ls-files", "--stage", "--", name) // a submodule's commit
		}
		contents[name] = digest + link
	}
	return contents, err
}

// whole returns every tracked file of the work tree.
func (b *branch) whole(ctx context.Context) (map[string]string, error) {
	entries, err := gitList(ctx, b.root, "ls-tree", "-r", "-z", "HEAD")
	if err != nil {
		return nil, err
	}
	contents := make(map[string]string, len(entries))
	for _, entry := range entries {
		object, name, _ := strings.Cut(entry, "\t")
		contents[name] = object
	}
	uncommitted, err := b.changesSince(ctx, "HEAD")
	maps.Copy(contents, uncommitted)
	return contents, err
}

// Root returns the folder of the repository, or "" if there is none.
func (b *Base) Root() string { return b.branch.root }

// Changed returns the tracked files that the branch changes, by their absolute paths.
func (b *Base) Changed() []string { return b.branch.changed }

// FileBefore returns what a file held where the branch left the base, or [fs.ErrNotExist].
// name starts in [Base.Root].
func (b *Base) FileBefore(ctx context.Context, name string) ([]byte, error) {
	return fileAt(ctx, b.branch.root, name, b.branch.since)
}

// Ignores reports whether a file is one that git neither tracks nor offers to, and so is part of no branch.
// name starts in [Base.Root].
func (b *Base) Ignores(ctx context.Context, name string) (bool, error) {
	listed, err := gitLine(ctx, b.branch.root, "ls-files", "--others", "--ignored", "--exclude-standard", "--", name)
	return listed != "", err
}
