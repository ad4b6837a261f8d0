package npm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/atomicfile"
	"github.com/mcpctl/mcpctl/internal/launcher"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

// ErrIntegrity reports that the registry now serves other content under a pinned version.
var ErrIntegrity = errors.New("the registry serves other content for this version than the lock pins")

// The cache has a folder for each release, and in it one for each date at which
// its dependencies were resolved. That one appears whole, by a rename, or not at all.
func (in *Installer) releaseDir(p state.Package) string {
	key := strings.TrimPrefix(exact.Digest([]byte(p.Name+"@"+p.Version+" "+p.Integrity)), "sha256:")
	return filepath.Join(in.cache, path.Base(p.Name)+"-"+key[:32])
}

// Before returns the date at which to resolve the dependencies of a release that
// is about to be pinned: now, or that of a fresh install, so that an apply locks
// what the plan before it ran.
func (in *Installer) Before(p state.Package) time.Time {
	const fresh = 15 * time.Minute
	entries, _ := os.ReadDir(in.releaseDir(p)) // there may be none
	for _, entry := range slices.Backward(entries) {
		if ms, err := strconv.ParseInt(entry.Name(), 10, 64); err == nil && time.Since(time.UnixMilli(ms)).Abs() < fresh {
			return time.UnixMilli(ms).UTC()
		}
	}
	return time.Now().UTC().Truncate(time.Millisecond)
}

// Program returns the path of what npx would run, installing the package if it is not in the cache.
func (in *Installer) Program(ctx context.Context, npx *launcher.Npx, p state.Package, offline bool) (string, error) {
	if err := check(npx, p); err != nil {
		return "", err
	}
	dir := filepath.Join(in.releaseDir(p), strconv.FormatInt(p.Before.UnixMilli(), 10))
	if !exists(dir) {
		if offline {
			return "", fmt.Errorf("%s@%s is not in the cache yet; run once without --offline", p.Name, p.Version)
		}
		if err := in.install(ctx, p, dir); err != nil {
			return "", fmt.Errorf("cannot install %s@%s: %w", p.Name, p.Version, err)
		}
	}
	bin := npx.Bin
	if bin == "" {
		var err error
		if bin, err = mainProgram(dir, p.Name); err != nil {
			return "", err
		}
	}
	program, err := exec.LookPath(filepath.Join(dir, "node_modules", ".bin", bin))
	if err != nil {
		return "", fmt.Errorf("the package %s has no program %q", p.Name, bin)
	}
	return program, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (in *Installer) install(ctx context.Context, p state.Package, dir string) error {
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
		return nil
	}
	abandoned, _ := filepath.Glob(filepath.Join(parent, "partial-*"))
	for _, old := range abandoned {
		_ = os.RemoveAll(old)
	}
	work, err := os.MkdirTemp(parent, "partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)

	manifest := fmt.Appendf(nil, `{"private": true, "dependencies": %s}`, exact.Marshal(map[string]string{p.Name: p.Version}))
	if err := os.WriteFile(filepath.Join(work, "package.json"), manifest, 0o600); err != nil {
		return err
	}
	// No script runs until the content is known to be the pinned one.
	_, err = in.run(ctx, work, in.env, "install", "--before", p.Before.Format(time.RFC3339Nano),
		"--ignore-scripts", "--package-lock", "--bin-links", "--prefer-online")
	if err != nil {
		return err
	}
	installed, err := readJSON[struct {
		Packages map[string]struct {
			Integrity        string `json:"integrity"`
			HasInstallScript bool   `json:"hasInstallScript"`
		} `json:"packages"`
	}](filepath.Join(work, "package-lock.json"))
	if err != nil {
		return err
	}
	if installed.Packages["node_modules/"+p.Name].Integrity != p.Integrity {
		return ErrIntegrity
	}
	for _, entry := range installed.Packages {
		if entry.HasInstallScript {
			if _, err := in.run(ctx, work, slices.DeleteFunc(slices.Clone(in.env), holdsSecret), "rebuild"); err != nil {
				return err
			}
			break
		}
	}
	return os.Rename(work, dir)
}

func holdsSecret(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return secret.LooksNamed(name)
}

// mainProgram picks among a package's programs as npx does.
func mainProgram(dir, name string) (string, error) {
	text, err := os.ReadFile(filepath.Join(dir, "node_modules", filepath.FromSlash(name), "package.json"))
	if err != nil {
		return "", fmt.Errorf("the cache is damaged: %w\nDelete %s", err, dir)
	}
	members, _ := exact.Members(text)
	var programs map[string]string
	if json.Unmarshal(members["bin"], &programs) != nil || programs[path.Base(name)] != "" {
		return path.Base(name), nil
	}
	if len(slices.Compact(slices.Sorted(maps.Values(programs)))) != 1 {
		return "", fmt.Errorf(`the package %s has no main program; name one with args = ["-y", "--package", "%[1]s", "PROGRAM"]`, name)
	}
	return path.Base(slices.Min(slices.Collect(maps.Keys(programs)))), nil
}

func readJSON[T any](path string) (value T, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}
