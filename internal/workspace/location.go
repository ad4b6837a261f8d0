package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/gitsource"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/trust"
	"github.com/mcpctl/mcpctl/state"
)

// A Location says where the configuration and the lock are, and in which environment they are read.
type Location struct {
	Config string // a folder or a file; empty for the current folder
	Lock   string // empty for the lock beside the configuration
	Env    environ.Env
	// Catalog, if set, is the git source that Config is a copy of.
	Catalog  *gitsource.Source
	Policies []Policy
	// Variables are as in [hclconfig.Options], whose Environ is taken from Env.
	Variables hclconfig.Options
}

// ConfigPath returns the folder or file of the configuration.
func (l Location) ConfigPath() string { return cmp.Or(l.Config, ".") }

func (l Location) configDir() string { return folderOf(l.ConfigPath()) }

// folderOf returns a folder itself, and of a file its folder.
func folderOf(path string) string {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return filepath.Dir(path)
	}
	return path
}

// LockPath returns the path of the lock, which may not exist.
func (l Location) LockPath() string {
	return cmp.Or(l.Lock, filepath.Join(l.configDir(), state.FileName))
}

// hasFetchedLock reports whether the lock is a git source's, which no file of the project can change.
func (l Location) hasFetchedLock() bool { return l.Catalog != nil && l.Lock == "" }

// isLockAlone reports whether --lock names a lock to use by itself, in a folder without a configuration.
func (l Location) isLockAlone() bool {
	if l.Config != "" || l.Lock == "" {
		return false
	}
	_, err := hclconfig.Files(l.ConfigPath())
	return errors.Is(err, hclconfig.ErrNoFiles)
}

// dir returns where the relative paths of a launch start.
func (l Location) dir() string {
	if l.Catalog != nil {
		return l.Catalog.WorkDir()
	}
	if l.isLockAlone() {
		return filepath.Dir(l.Lock)
	}
	return l.configDir()
}

// LoadConfig reads the configuration.
func (l Location) LoadConfig() (*state.Config, error) {
	config, _, err := l.LoadWithChecks()
	return config, err
}

// LoadWithChecks reads the configuration, with its own checks.
func (l Location) LoadWithChecks() (*state.Config, Checks, error) {
	config, checks, err := hclconfig.LoadWithChecks(l.ConfigPath(), l.variables())
	_, isMisnamed := errors.AsType[*hclconfig.NameError](err)
	switch {
	case err == nil:
	case l.Catalog != nil && errors.Is(err, hclconfig.ErrNoFiles) && !isMisnamed:
		return nil, nil, fmt.Errorf("%w in %s\nName their folder with //DIR", hclconfig.ErrNoFiles, l.Catalog)
	case l.Catalog != nil:
		return nil, nil, fmt.Errorf("%s: %w", l.Catalog, err)
	case errors.Is(err, hclconfig.ErrNoFiles) && !isMisnamed:
		return nil, nil, fmt.Errorf("%w\nRun \"mcpctl init\" to write one, or name one with --config", err)
	default:
		return nil, nil, err
	}
	if l.Catalog != nil {
		config.Dir = l.dir()
	}
	return config, Checks{{checks, l.reportedName}}, nil
}

// loadBeside reads the policies and, unless the lock stands alone, the configuration, whose checks come first.
// The lock is by far the largest file, so readLock runs meanwhile. Its error comes with the rest,
// and after any other error it may still be running.
func (l Location) loadBeside(alone bool, readLock func() error) (config *state.Config, checks Checks, err error) {
	lockRead := rescue.Go(readLock)
	if !alone {
		config, checks, err = l.LoadWithChecks()
	}
	if err != nil {
		return nil, nil, err
	}
	policies, err := l.LoadPolicies()
	if err != nil {
		return nil, nil, err
	}
	return config, slices.Concat(checks, policies), <-lockRead
}

func (l Location) variables() *hclconfig.Options {
	opts := l.Variables
	opts.Environ = l.Env
	return &opts
}

// ReadLock reads a lock that must exist.
func (l Location) ReadLock() (*state.Lock, error) {
	lock, _, err := l.readLock()
	return lock, err
}

// readLock also returns the lock's text. Its error is a [*noLockError] if there is no such file.
func (l Location) readLock() (*state.Lock, []byte, error) {
	path := l.LockPath()
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, &noLockError{l.name(path), l.hasFetchedLock()}
	} else if err != nil {
		return nil, nil, fmt.Errorf("cannot read the lock: %w", err)
	}
	lock, err := state.Decode(content)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", l.name(path), err)
	}
	return lock, content, nil
}

// ErrNoLock reports that there is no lock file.
var ErrNoLock = errors.New("there is no lock")

type noLockError struct {
	path    string
	fetched bool
}

func (e *noLockError) Is(target error) bool { return target == ErrNoLock }

func (e *noLockError) Error() string {
	advice := `Run "mcpctl apply" to review the servers and write it`
	if e.fetched {
		advice = `Run "mcpctl apply" in a clone of the repository, and push the lock`
	}
	return "there is no lock at " + e.path + "\n" + advice
}

// LoadBase returns the base that operand names, or else that of the pull request whose pipeline this is, or nil.
func (l Location) LoadBase(ctx context.Context, operand string, trusted []string) (*trust.Base, error) {
	opts := trust.BaseOptions{Operand: operand, Trusted: trusted, LockPath: l.LockPath(), Dir: l.dir(), Env: l.Env}
	if !l.hasFetchedLock() {
		return trust.LoadBase(ctx, opts)
	}
	// No branch can edit a git source, so its lock is its own base. The branch is that of the working folder,
	// whose files a server may still be given, and whose clients may go around the gate.
	opts.LockPath = state.FileName
	base, err := trust.LoadBase(ctx, opts)
	if base == nil {
		return nil, err
	}
	base.Lock, err = l.ReadLock()
	base.Fork = base.Lock
	return base, err
}
