package npm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/atomicfile"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

// ErrIntegrity reports that the registry now serves other content under a pinned version.
var ErrIntegrity = errors.New("the package's integrity is not the pinned one")

// The cache has a folder for each release, and in it one for each date at which
// its dependencies were resolved. That one appears whole, by a rename, or not at all.
func (in *Installer) releaseDir(p state.Package) string {
	key := exact.HexDigest([]byte(p.Name + "@" + p.Version + " " + p.Integrity))
	return filepath.Join(in.cache, path.Base(p.Name)+"-"+key[:32])
}

// before returns the date at which to resolve the dependencies of a release that
// is about to be pinned: now, or that of a fresh install, so that an apply locks
// what the plan before it ran.
func (in *Installer) before(p state.Package) time.Time {
	const fresh = 15 * time.Minute
	entries, _ := os.ReadDir(in.releaseDir(p)) // there may be none
	for _, entry := range slices.Backward(entries) {
		ms, err := strconv.ParseInt(entry.Name(), 10, 64)
		if err == nil && time.Since(time.UnixMilli(ms)).Abs() < fresh {
			return time.UnixMilli(ms).UTC()
		}
	}
	return time.Now().UTC().Truncate(time.Millisecond)
}

// Locate returns the folder of a pinned release, and whether it is installed there.
func (in *Installer) Locate(p state.Package) (dir string, installed bool, err error) {
	if err := in.check(p); err != nil {
		return "", false, err
	}
	dir = filepath.Join(in.releaseDir(p), strconv.FormatInt(p.Before.UnixMilli(), 10))
	return dir, exists(dir), nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Install puts a pinned release into dir, which is from [Installer.Locate].
func (in *Installer) Install(ctx context.Context, p state.Package, dir string) error {
	parent := filepath.Dir(dir)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}
	unlock, err := atomicfile.Lock(ctx, parent)
	if err != nil {
		return err
	}
	defer unlock()
	if exists(dir) {
		return nil // another process was first
	}
	// With the folder locked, any other partial install is that of a process that was killed.
	abandoned, _ := filepath.Glob(filepath.Join(parent, "partial-*"))
	for _, old := range abandoned {
		_ = os.RemoveAll(old)
	}
	work, err := os.MkdirTemp(parent, "partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := in.fill(ctx, p, work); err != nil {
		return err
	}
	return os.Rename(work, dir)
}

// fill installs into an empty folder. No script runs until the content is known to be the pinned one.
func (in *Installer) fill(ctx context.Context, p state.Package, dir string) error {
	dependencies := exact.Marshal(map[string]string{p.Name: p.Version})
	manifest := fmt.Appendf(nil, `{"private": true, "dependencies": %s}`, dependencies)
	if err := os.WriteFile(filepath.Join(dir, "package.json"), manifest, 0o600); err != nil {
		return err
	}
	_, err := in.run(ctx, dir, in.env, "install", "--before", p.Before.Format(time.RFC3339Nano),
		"--ignore-scripts", "--package-lock", "--bin-links", "--prefer-online")
	if err != nil {
		return err
	}
	tree, err := readTree(dir)
	if err != nil {
		return err
	}
	if tree["node_modules/"+p.Name].Integrity != p.Integrity {
		return ErrIntegrity
	}
	for _, entry := range tree {
		if entry.HasInstallScript {
			// The scripts are the packages' own code, so they do not get the registry's token.
			harmless := in.env.Filter(func(name string) bool { return !secret.LooksNamed(name) })
			_, err := in.run(ctx, dir, harmless, "rebuild")
			return err
		}
	}
	return nil
}

// A treeEntry is one package of a package-lock.json.
type treeEntry struct {
	Integrity        string `json:"integrity"`
	HasInstallScript bool   `json:"hasInstallScript"`
}

func readTree(dir string) (map[string]treeEntry, error) {
	text, err := os.ReadFile(filepath.Join(dir, "package-lock.json"))
	if err != nil {
		return nil, err
	}
	var lock struct {
		Packages map[string]treeEntry `json:"packages"`
	}
	err = json.Unmarshal(text, &lock)
	return lock.Packages, err
}
