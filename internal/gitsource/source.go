// Package gitsource keeps a copy, in the user's cache, of a folder of a git repository. The user's own git fetches it.
//
// The copy moves only forward, and whole: a commit that cannot be fetched, does not follow the last one, is too
// large or has a link that leads out leaves it as it was. It then serves for a day.
package gitsource

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/atomicfile"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/file/userdir"
)

// lifetime is how long a copy serves after it was last found to be current.
const lifetime = 24 * time.Hour

// limits bound what a source can cost.
type limits struct {
	answer, fetch time.Duration // for the first word from the source if there is a copy, and for all
	transfer      int64         // bytes of one fetch
	size          int64         // bytes of the copy
	entries       int           // files and folders of the copy
}

// A Source is one git::URL[//DIR][?ref=REF]. It is safe for concurrent use, also by several processes.
//
// Its folder holds
//
//	repo/       what git has fetched
//	copies/ID/  the files of a commit, which never change
//	work/       the same files again, for servers to run in
//	current     the path below copies/ that the address names
//	checked     when that was last found to be current
type Source struct {
	address
	home   string
	env    environ.Env
	limits limits
}

// New reads the address of a source. It fetches nothing yet.
func New(text string, env environ.Env) (*Source, error) {
	a, err := parse(text)
	if err != nil {
		return nil, err
	}
	cache, err := userdir.Cache(env)
	if err != nil {
		return nil, err
	}
	return &Source{
		address: a, env: env, home: filepath.Join(cache, "git", exact.HexDigest([]byte(a.String()))[:32]),
		limits: limits{
			answer: 10 * time.Second, fetch: 2 * time.Minute, transfer: 256 << 20, size: 128 << 20, entries: 20_000,
		},
	}, nil
}

// A Copy is the files of a source as of one commit.
type Copy struct {
	Commit string
	// Path is the folder or the file that the address names.
	Path string
	// Checked is when the source was last found to have that commit.
	Checked time.Time
	// Expires is when the copy stops serving. It is zero if the address names a commit.
	Expires time.Time
}

// Current returns the copy, unless there is none. Of one that is too old it returns only when it expired.
func (s *Source) Current() (Copy, error) {
	c := s.stored()
	switch {
	case c.Commit == "":
		return Copy{}, fmt.Errorf("there is no copy of %s", s)
	case !s.isFixed() && time.Since(c.Checked).Abs() >= lifetime:
		return Copy{Expires: c.Expires}, fmt.Errorf("the copy of %s is more than a day old", s)
	}
	return c, nil
}

// stored returns the zero copy if there is none.
func (s *Source) stored() Copy {
	current, _ := os.ReadFile(s.Marker())
	checked, _ := os.ReadFile(s.file("checked"))
	commit, _, _ := strings.Cut(string(current), "/")
	if !isCommitID(commit) {
		return Copy{}
	}
	c := Copy{Commit: commit, Path: s.file("copies", string(current))}
	_ = c.Checked.UnmarshalText(checked) // without a time it is too old
	if !s.isFixed() {
		c.Expires = c.Checked.Add(lifetime)
	}
	return c
}

// isWhole is false if a cleaning of the cache has taken a folder of the copy.
func (s *Source) isWhole(c Copy) bool {
	return paths.Exists(c.Path) && paths.Exists(s.WorkDir())
}

// Marker returns the file that changes when the copy does.
func (s *Source) Marker() string { return s.file("current") }

// WorkDir returns the folder where the paths of a launch start. It has the files of the copy, at a path that
// stays the same. Nothing is read back from it, so a server that writes there approves nothing.
func (s *Source) WorkDir() string { return s.file("work") }

// Name returns how to speak of a file of a copy.
func (s *Source) Name(path string) string {
	a := s.address
	if name := filepath.Base(path); name != filepath.Base(a.dir) {
		a.dir = strings.TrimPrefix(a.dir+"/"+name, "/")
	}
	return a.String()
}

func (s *Source) file(names ...string) string {
	return filepath.Join(s.home, filepath.Join(names...))
}

// A StaleError says why a source could not be brought up to date, while its copy still serves.
type StaleError struct {
	Copy
	source *Source
	cause  error
}

func (e *StaleError) Error() string {
	return fmt.Sprintf("cannot update %s: %v\nIts copy of commit %.12s serves until %s",
		e.source, e.cause, e.Commit, e.Expires.UTC().Format("2006-01-02 15:04 UTC"))
}

// Fetch brings the copy up to date. If it cannot, and the copy still serves, the error is a [*StaleError].
func (s *Source) Fetch(ctx context.Context) error {
	if s.isFixed() && s.isWhole(s.stored()) {
		return nil
	}
	err := s.fetchInTurn(ctx)
	if err == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	c, unusable := s.Current()
	switch {
	case unusable == nil:
		return &StaleError{c, s, err}
	case s.stored().Commit != "":
		return fmt.Errorf("%w, and cannot be updated: %w", unusable, err)
	}
	return fmt.Errorf("cannot fetch %s: %w", s, err)
}

func (s *Source) fetchInTurn(ctx context.Context) error {
	started := time.Now()
	ctx, cancel := within(ctx, s.limits.fetch)
	defer cancel()
	// With a copy at hand, nobody should wait long for a source that does not answer.
	patience := s.limits.fetch
	if _, err := s.Current(); err == nil {
		patience = s.limits.answer
	}
	waiting, stopWaiting := within(ctx, patience)
	defer stopWaiting()

	if err := os.MkdirAll(s.home, 0o700); err != nil {
		return err
	}
	unlock, err := atomicfile.Lock(waiting, s.home)
	if waiting.Err() != nil && err != nil {
		return errors.New("another process is still fetching it")
	} else if err != nil {
		return err
	}
	defer unlock()
	if checked := s.stored().Checked; checked.After(started) && checked.Before(time.Now()) {
		return nil // by the process that had its turn first
	}
	return s.update(ctx, waiting)
}

func within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("it took more than %v", limit))
}
