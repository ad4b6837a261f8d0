package gitsource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mcpctl/mcpctl/internal/file/atomicfile"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/rescue"
)

// update holds the source's lock. asking bounds the first question to the remote.
func (s *Source) update(ctx, asking context.Context) error {
	now := time.Now()
	last := s.stored()
	ref, commit, err := s.resolve(asking)
	if err != nil {
		return err
	}
	if commit != last.Commit || !s.isWhole(last) {
		err = s.advance(ctx, ref, commit, last.Commit)
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(s.file("checked"), []byte(now.UTC().Format(time.RFC3339Nano)), 0o600)
}

// resolve asks the remote where the ref stands. A branch goes before a tag of the same name, unlike
// in git: a branch can be protected, and whoever may push a tag must not be able to stand in for it.
func (s *Source) resolve(ctx context.Context) (ref, commit string, err error) {
	if s.isFixed() {
		return s.ref, s.ref, nil
	}
	candidates := []string{"refs/heads/" + s.ref, "refs/tags/" + s.ref}
	if s.ref == "" || s.ref == "HEAD" || strings.HasPrefix(s.ref, "refs/") {
		candidates = []string{cmp.Or(s.ref, "HEAD")}
	}
	last := candidates[len(candidates)-1]
	listed, err := s.git(ctx, "ls-remote", "--", s.url, candidates[0], last, last+"^{}")
	if err != nil {
		return "", "", err
	}
	commits := make(map[string]string)
	for line := range strings.Lines(listed) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		commits[name] = id
	}
	for _, name := range candidates {
		if commit := cmp.Or(commits[name+"^{}"], commits[name]); isCommitID(commit) {
			return name, commit, nil
		}
	}
	return "", "", fmt.Errorf("it has no branch or tag %q", cmp.Or(s.ref, "HEAD"))
}

// advance moves the copy from last, which is empty for none, to where ref stands. That was at commit just now.
func (s *Source) advance(ctx context.Context, ref, commit, last string) error {
	if err := s.create(ctx, commit); err != nil {
		return err
	}
	var flags []string
	if last == "" {
		flags = []string{"--depth=1"} // history is needed only from the first copy on
	}
	commit, err := s.download(ctx, ref, flags...)
	if err != nil {
		return err
	}
	if last != "" {
		_, err = s.git(ctx, "merge-base", "--is-ancestor", last, commit)
	}
	if _, isNo := errors.AsType[*exec.ExitError](err); isNo {
		return fmt.Errorf("%s has been rewound: %.12s does not follow %.12s. Push a commit that follows both "+
			"or, if that was meant, remove %s", s.wanted(), commit, last, s.home)
	} else if err != nil {
		return err
	}
	file, err := s.unpack(ctx, commit)
	if err != nil {
		return err
	}
	// The ref keeps the commit from git's garbage collection, whatever the remote does.
	if _, err := s.git(ctx, "update-ref", "refs/copy", commit); err != nil {
		return err
	}
	if err := atomicfile.Write(s.Marker(), []byte(path.Join(commit, file)), 0o600); err != nil {
		return err
	}
	s.prune(commit, last)
	return nil
}

// create makes the repository if there is none. It has no hooks, and changes no file on its way out.
func (s *Source) create(ctx context.Context, commit string) error {
	s.removeLeftovers()
	attributes := s.file("repo", "info", "attributes")
	if paths.Exists(attributes) {
		return nil
	}
	args := []string{"init", "--quiet", "--bare", "--template="}
	if len(commit) == 64 {
		args = append(args, "--object-format=sha256")
	}
	if _, err := s.git(ctx, args...); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(attributes), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(attributes, []byte("* -text -filter -ident -working-tree-encoding\n"), 0o600)
}

// removeLeftovers undoes what a git that was stopped leaves. No other is running, since the source's lock is held.
func (s *Source) removeLeftovers() {
	for _, pattern := range []string{"*.lock", "refs/*.lock", "objects/pack/tmp_*"} {
		names, _ := fs.Glob(os.DirFS(s.file("repo")), pattern)
		for _, name := range names {
			_ = os.Remove(s.file("repo", name))
		}
	}
}

// download fetches a ref, and returns its commit.
func (s *Source) download(ctx context.Context, ref string, flags ...string) (commit string, err error) {
	const fetched = "refs/fetched"
	args := []string{
		"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head",
		"--update-shallow", // else git skips a ref of a shallow remote, and says nothing
	}
	args = append(args, flags...)
	limited, stop := s.limitGrowth(ctx)
	_, err = s.git(limited, append(args, "--", s.url, "+"+ref+":"+fetched)...)
	stop()
	if err != nil {
		s.removeLeftovers()
		return "", err
	}
	return s.git(ctx, "rev-parse", "--verify", fetched+"^{commit}")
}

// limitGrowth returns a context that ends when the repository has grown by too much. git has no such limit.
func (s *Source) limitGrowth(ctx context.Context) (limited context.Context, stop func()) {
	most := s.packedSize() + s.limits.transfer
	limited, cancel := context.WithCancelCause(ctx)
	stopWatching := rescue.Every(limited, 20*time.Millisecond, func(context.Context) {
		if s.packedSize() > most {
			cancel(fmt.Errorf("it sends more than %s, which is the limit", humanize.IBytes(uint64(s.limits.transfer))))
		}
	})
	return limited, func() {
		cancel(nil)
		stopWatching()
	}
}

func (s *Source) packedSize() (size int64) {
	entries, _ := os.ReadDir(s.file("repo", "objects", "pack"))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
	}
	return size
}

// prune keeps the last copy too, which another process may be reading.
func (s *Source) prune(current, last string) {
	entries, _ := os.ReadDir(s.file("copies"))
	for _, entry := range entries {
		if entry.Name() != current && entry.Name() != last {
			_ = os.RemoveAll(s.file("copies", entry.Name())) // the next update tries again
		}
	}
}
