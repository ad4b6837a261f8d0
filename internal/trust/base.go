// Package trust decides what may run when the project's own files cannot be trusted.
//
// In a pull request, a [Base] holds the servers that the branch changes. On a workstation, a [Receipt] keeps
// a gateway to the last lock that a person approved. [Narrow] is what a running process may still take in.
package trust

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/state"
)

// NoBase is the value of --base that opts out.
const NoBase = "none"

// BaseOptions say which base to load, and for which project.
type BaseOptions struct {
	// Operand is a revision or a file. If it is empty, the base is that of the pull request whose pipeline this is.
	Operand string
	// Trusted has the servers that a reviewer has released, as ADDRESS or ADDRESS@DIGEST.
	Trusted  []string
	LockPath string
	Dir      string // where the paths of a launch start
	Env      environ.Env
}

// A Base is a lock that the branch under review cannot have edited. A server that it does not vouch for is held:
// running it would hand the branch the pipeline's secrets.
type Base struct {
	Lock *state.Lock
	// Fork is the lock where the branch left the base, if that is known, and else Lock.
	// What the base has done since is not the branch's doing.
	Fork *state.Lock

	opts   BaseOptions
	commit string // of the base; empty outside a repository
	branch branch
}

// LoadBase returns nil if there is no base.
func LoadBase(ctx context.Context, opts BaseOptions) (*Base, error) {
	if opts.Operand == NoBase {
		return nil, nil
	}
	ci, err := detectPipeline(opts.Env)
	if err != nil {
		return nil, err
	}
	if opts.Operand == "" && len(ci.targets) == 0 {
		return nil, nil
	}
	if err := ci.checkCheckout(ctx, opts.LockPath); err != nil {
		return nil, err
	}
	lock, commit, err := readBase(ctx, opts, ci)
	if err != nil {
		return nil, err
	}
	isFile := commit == ""
	if isFile {
		// A file does not tell which other files the branch changes. The repository, if there is one, may.
		usual := []string{remoteDefault, "refs/heads/main", "refs/heads/master", "HEAD"}
		commit, _ = firstCommit(ctx, opts.LockPath, slices.Concat(ci.targets, usual))
	}

	b := &Base{Lock: lock, Fork: lock, opts: opts, commit: commit}
	if commit == "" {
		return b, nil
	}
	b.branch, err = readBranch(ctx, opts.LockPath, commit)
	if err != nil {
		return nil, fmt.Errorf("cannot tell what the branch changes: %w", err)
	}
	if fork := b.branch.fork; !isFile && fork != "" && fork != commit {
		if forked, err := lockAt(ctx, opts.LockPath, fork); err == nil {
			b.Fork = forked
		}
	}
	return b, nil
}

// readBase returns no commit for a base that is a file.
func readBase(ctx context.Context, opts BaseOptions, ci pipeline) (*state.Lock, string, error) {
	revisions, wanted := ci.targets, ci.fetch
	if opts.Operand != "" {
		revisions, wanted = []string{opts.Operand}, strings.TrimPrefix(opts.Operand, "origin/")
	}
	commit, err := firstCommit(ctx, opts.LockPath, revisions)
	if err != nil && !isPlainlyFile(ctx, opts.Operand) {
		return nil, "", notFetched(fmt.Errorf("%q: %w", revisions[0], err), wanted)
	}
	lock, commit, err := ReadLock(ctx, opts.LockPath, cmp.Or(commit, opts.Operand))
	switch {
	case err == nil:
		return lock, commit, nil
	case strings.HasSuffix(opts.Operand, ".json"):
		return nil, "", fmt.Errorf("cannot read the base: %w", err)
	}
	return nil, "", notFetched(err, wanted)
}

func firstCommit(ctx context.Context, lockPath string, revisions []string) (commit string, err error) {
	for _, revision := range revisions {
		commit, err = commitOf(ctx, lockPath, revision)
		if err == nil {
			break
		}
	}
	return commit, err
}

func notFetched(err error, wanted string) error {
	refspec := wanted + ":refs/remotes/origin/" + wanted
	if isCommit := len(wanted) >= 40 && strings.Trim(wanted, "0123456789abcdef") == ""; isCommit {
		refspec = wanted
	}
	return fmt.Errorf("cannot read the base: %w\n"+
		`Fetch it with "git fetch --depth=1 origin %s", or opt out with --base none`, err, refspec)
}

// isPlainlyFile is false for a file that a branch may have added to pass for a revision.
func isPlainlyFile(ctx context.Context, operand string) bool {
	if operand == "" {
		return false
	}
	if strings.HasSuffix(operand, ".json") || filepath.IsAbs(operand) || strings.HasPrefix(operand, ".") {
		return true
	}
	top, _, _ := strings.Cut(filepath.ToSlash(operand), "/")
	tracked, _ := git(ctx, ".", "ls-files", "--", top) // outside a repository nothing is
	return len(tracked) == 0
}
