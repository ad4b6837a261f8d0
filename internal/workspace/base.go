package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/launcher"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/pins"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// NoBase is the value of --base that opts out.
const NoBase = "none"

// A Base is a lock that the branch under review cannot have edited. A server
// that it does not vouch for is held: running it would hand the branch the pipeline's secrets.
type Base struct {
	lock   *state.Lock
	others map[string]string // the other tracked files that the branch changes, with their digests
	trust  []string          // ADDRESS or ADDRESS@DIGEST
}

// LoadBase returns the base that operand names, or else that of the pull request
// whose pipeline this is. It returns nil if there is none.
func (l Location) LoadBase(ctx context.Context, operand string, trust []string) (*Base, error) {
	candidates, branch := []string{operand}, strings.TrimPrefix(operand, "origin/")
	if operand == "" {
		candidates, branch = pipelineBase()
	}
	if operand == NoBase || len(candidates) == 0 {
		return nil, nil
	}
	b := &Base{trust: trust}
	var commit string
	var err error
	for _, candidate := range candidates {
		if b.lock, commit, err = l.Resolve(ctx, candidate); err == nil && commit == "" && !isPlainlyFile(ctx, operand) {
			err = fmt.Errorf("git has no revision %q", candidate)
		}
		if err == nil {
			break
		}
	}
	if err != nil && strings.HasSuffix(operand, ".json") {
		return nil, fmt.Errorf("cannot read the base: %w", err)
	} else if err != nil {
		refspec := fmt.Sprintf("%s:refs/remotes/origin/%[1]s", branch)
		if len(branch) >= 40 && strings.Trim(branch, "0123456789abcdef") == "" {
			refspec = branch
		}
		return nil, fmt.Errorf("cannot read the base: %w\nFetch it with \"git fetch --depth=1 origin %s\", or opt out with --base none", err, refspec)
	}
	if commit == "" {
		// A file does not tell which other files the branch changes. The repository, if there is one, may.
		targets, _ := pipelineBase()
		for _, revision := range append(targets, "refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master", "HEAD") {
			if commit == "" {
				commit, _ = l.commit(ctx, revision)
			}
		}
	}
	if commit != "" {
		b.others, err = l.otherChanges(ctx, commit)
	}
	return b, err
}

// isPlainlyFile is false for a file that a branch may have added to pass for a revision.
func isPlainlyFile(ctx context.Context, operand string) bool {
	if operand == "" || strings.HasSuffix(operand, ".json") {
		return operand != ""
	}
	tracked, _ := git(ctx, ".", "ls-files", "--", strings.SplitN(filepath.ToSlash(operand), "/", 2)[0]) // outside a repository nothing is
	return len(tracked) == 0 || filepath.IsAbs(operand) || strings.HasPrefix(operand, ".")
}

// pipelineBase returns the revisions that may hold a pull request's target, best first, and what to fetch.
func pipelineBase() (candidates []string, fetch string) {
	branch := cmp.Or(os.Getenv("GITHUB_BASE_REF"), os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"))
	tip, fork := os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), os.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA")
	candidates = []string{tip, "", fork}
	if branch != "" {
		candidates[1] = "refs/remotes/origin/" + branch
	}
	return slices.DeleteFunc(candidates, func(c string) bool { return c == "" }), cmp.Or(branch, tip, fork)
}

func (l Location) otherChanges(ctx context.Context, commit string) (map[string]string, error) {
	root, err := gitLine(ctx, filepath.Dir(l.LockPath()), "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	changed, err := changedSince(ctx, root, commit)
	if err != nil {
		return nil, fmt.Errorf("cannot tell what the branch changes: %w", err)
	}
	others := make(map[string]string)
	for _, name := range changed {
		if strings.HasSuffix(name, hclconfig.Extension) || name == fromRoot(l.LockPath()) {
			continue
		}
		path := filepath.Join(root, filepath.FromSlash(name))
		digest, _ := pins.Digest(path) // a file that is gone has none
		link, _ := os.Readlink(path)
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			link, _ = gitLine(ctx, root, "ls-files", "--stage", "--", name) // a submodule's commit
		}
		others[name] = digest + link
	}
	return others, nil
}

// hold says whether a server may run with this launch and these pins.
func (b *Base) hold(addr string, launch *state.Launch, pinned state.Pins) (plan.Held, bool) {
	var reason string
	switch trusted := b.lock.Servers[addr]; {
	case trusted == nil:
		reason = "It is not in the base's lock."
	case !trusted.Launch.Equal(launch):
		reason = "Its launch differs from that in the base's lock."
	case !trusted.Pins.Equal(pinned):
		reason = "Its pins differ from those in the base's lock."
	case b.mayRunBranchCode(launch, pinned) && getsSecret(launch):
		reason = "It gets a credential and has no pins, and the branch changes other files, which it may run (pin_files would tell)."
	default:
		return plan.Held{}, false
	}

	// The digest takes in all that the branch controls, so trust ends with the next push.
	// An exact version in the launch already says which release runs, before it is locked and after.
	if npx := launcher.Pinned(launch.Stdio); npx != nil && npx.Exact() != "" {
		pinned.Package = state.Package{}
	}
	covered := []state.Definition{exact.Marshal(addr), exact.Marshal(launch), exact.Marshal(pinned)}
	if launch.Stdio != nil {
		covered = append(covered, exact.Marshal(b.others))
	}
	digest := strings.TrimPrefix(exact.Digest(exact.Marshal(covered)), "sha256:")[:32]
	for _, entry := range b.trust {
		selector, given, hasDigest := strings.Cut(entry, "@")
		if !address.Selects(selector, addr) {
			continue
		}
		if !hasDigest || given == digest {
			return plan.Held{}, false
		}
		reason += " The digest given to --trust is not the current one."
	}
	return plan.Held{Server: addr, Digest: digest, Message: reason + " It was not started or contacted."}, true
}

func (b *Base) mayRunBranchCode(launch *state.Launch, pinned state.Pins) bool {
	return launch.Stdio != nil && pinned.IsZero() && len(b.others) > 0
}

func getsSecret(launch *state.Launch) bool {
	return len(launch.Credentials()) > 0 || slices.ContainsFunc(launch.Stdio.InheritEnv, secret.LooksNamed)
}

// Refusal returns an error if a server is held. b may be nil.
func (b *Base) Refusal(addr string, launch *state.Launch, pinned state.Pins) error {
	if b == nil {
		return nil
	}
	if h, held := b.hold(addr, launch, pinned); held {
		return fmt.Errorf("%s\nAfter review, pass --trust %s@%s to release it", h.Message, addr, h.Digest)
	}
	return nil
}

// screen holds servers, and with Changed leaves out those that the branch does not touch.
func (w *Workspace) screen(p *Proposal, prior *state.Lock, opts Options) {
	b := opts.Base
	p.Base = b.lock
	for _, addr := range plan.Servers(w.Config, prior) {
		declared := w.Config.Servers[addr]
		if declared == nil || !p.Targets.Selects(addr) {
			continue
		}
		var pinned state.Pins
		var err error
		if pinned.Files, err = pins.Files(w.Config.Dir, declared.Launch.Stdio); err != nil && !errors.Is(err, pins.ErrNoMatch) {
			p.Errors = append(p.Errors, plan.Failure{Server: addr, Message: err.Error()})
			continue
		}
		// A package that would be resolved afresh is one that the base cannot have pinned.
		locked, trusted := prior.Servers[addr], b.lock.Servers[addr]
		if npx := launcher.Pinned(declared.Launch.Stdio); npx != nil && locked != nil && locked.Pins.Package.Spec == npx.Spec && !opts.Upgrade {
			pinned.Package = locked.Pins.Package
		} else if npx != nil {
			pinned.Package.Spec = npx.Spec
		}

		untouched := opts.Changed && declared.Matches(trusted) && trusted.Pins.Equal(pinned) && !b.mayRunBranchCode(&declared.Launch, pinned) &&
			exact.SameText(exact.Marshal(locked), exact.Marshal(trusted))
		if untouched {
			p.Targets.Exclude = append(slices.Clone(p.Targets.Exclude), addr)
		} else if h, held := b.hold(addr, &declared.Launch, pinned); held && opts.Refresh {
			p.Held = append(p.Held, h)
		}
	}
}
