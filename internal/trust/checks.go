package trust

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/file/paths"
)

// Checks returns the checks of the configuration at a path as the base has it now, so that a branch cannot
// pass by removing one. There are none if b is nil, or if the configuration is not in its repository.
func (b *Base) Checks(ctx context.Context, configPath string, opts *hclconfig.Options) (*hclconfig.Checks, error) {
	if b == nil || b.commit == "" {
		return nil, nil
	}
	return b.checksAt(ctx, b.commit, configPath, opts)
}

// AlteredChecks returns, sorted, the base's checks that the branch has removed or changed. own are the branch's.
func (b *Base) AlteredChecks(ctx context.Context, configPath string, opts *hclconfig.Options, own *hclconfig.Checks) (
	altered []string, err error,
) {
	atTip, err := b.Checks(ctx, configPath, opts)
	if atTip == nil {
		return nil, err
	}
	// What the base has done since the branch left it is not the branch's doing.
	atFork, err := b.checksAt(ctx, b.branch.since, configPath, opts)
	if err != nil {
		atFork = atTip // the base has mended them since
	}
	was, is := atFork.Gists(), own.Gists()
	for name, gist := range atTip.Gists() {
		if is[name] != gist && is[name] != was[name] {
			altered = append(altered, name)
		}
	}
	slices.Sort(altered)
	return altered, nil
}

func (b *Base) checksAt(ctx context.Context, commit, configPath string, opts *hclconfig.Options) (
	*hclconfig.Checks, error,
) {
	files, err := b.configFiles(ctx, commit, configPath)
	if err != nil {
		return nil, fmt.Errorf("cannot read the base's checks: %w", err)
	}
	checks, err := hclconfig.BaseChecks(files, opts)
	if err != nil {
		return nil, fmt.Errorf("cannot read the base's checks, in commit %.12s: %w", commit, err)
	}
	return checks, nil
}

func (b *Base) configFiles(ctx context.Context, commit, configPath string) (files []hclconfig.File, err error) {
	root, place := paths.Real(b.branch.root), paths.Real(configPath)
	info, err := os.Stat(configPath)
	isFolder := err == nil && info.IsDir()
	if !isFolder {
		place = paths.InRealFolder(configPath)
	}
	relative, err := filepath.Rel(root, place)
	if err != nil || !filepath.IsLocal(relative) {
		return nil, nil
	}

	names := []string{filepath.ToSlash(relative)}
	if isFolder {
		names, err = gitList(ctx, root, "ls-tree", "-z", "--name-only", commit, "--", names[0]+"/")
		if err != nil {
			return nil, err
		}
		names = slices.DeleteFunc(names, func(name string) bool { return !hclconfig.IsFileName(path.Base(name)) })
	}
	for _, name := range names {
		text, err := fileAt(ctx, root, name, commit)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		files = append(files, hclconfig.File{Name: name, Text: text})
	}
	return files, nil
}
