package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/file/watch"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/trust"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// PollInterval is how often to call [Follower.Refresh] for the sake of calls that are waiting, and of idle agents.
const PollInterval = 200 * time.Millisecond

// retryInterval is how often files are read again that could not be used, or not whole.
const retryInterval = 5 * time.Second

// A Reach says how far a [Follower] goes with a lock that changes. It always takes in what narrows.
type Reach int

// The reaches.
const (
	AsStarted   Reach = iota // no further than the lock that it started with
	AsConfirmed              // no further than this user's receipt
	Everything
)

// A Follower keeps a client in line with the configuration and the lock. It is safe for concurrent use.
type Follower struct {
	Client *mcpclient.Client

	source  source
	first   *state.Lock    // for AsStarted
	receipt *trust.Receipt // for AsConfirmed

	checks atomic.Pointer[Checks] // those that go with the client's lock

	mu      sync.Mutex
	marks   []*watch.Mark
	readAt  time.Time
	expires time.Time // when a git source's copy stops serving; may be zero
	reading *Reading
}

// A Reading is what a [Follower] last made of the files. Each reload makes a new one.
type Reading struct {
	// Err, if set, is why the files cannot be used. The client then approves nothing.
	Err error
	// Lock is what the client obeys.
	Lock *state.Lock
	// Withheld names what the lock file has beyond that.
	Withheld []string
}

// Follow is [Location.Client] for a client that lasts. The caller closes the follower's Client.
func (l Location) Follow(ctx context.Context, reach Reach, base *trust.Base, opts mcpclient.Options) (
	*Follower, error,
) {
	source, err := l.source(ctx, base)
	if err != nil {
		return nil, err
	}
	f := &Follower{source: source}
	if reach != AsStarted {
		f.source.needsLock = true // an agent would otherwise be told that there are no tools
	}
	// A git source needs no receipt: it is the reviewed branch itself, and its copy lies outside the project.
	if reach == AsConfirmed && !l.hasFetchedLock() {
		receipt, err := l.receipt()
		if err != nil {
			return nil, withoutReceipt(err)
		}
		f.receipt = receipt
	}

	a, withheld, unusable := f.read(ctx)
	if errors.Is(unusable, ErrNoLock) && reach != AsStarted {
		a.lock = new(state.Lock) // a gateway can say so to its agent, and wait for one
	} else if unusable != nil {
		return nil, unusable
	}
	if reach == AsStarted {
		f.first = a.lock
	}
	f.reading = &Reading{Err: unusable, Lock: a.lock, Withheld: withheld}
	f.checks.Store(&a.checks)
	opts.Vet = func(address string, locked *state.Server, tool string) error {
		return f.checks.Load().vet(address, locked, tool)
	}
	f.Client, err = source.newClient(a, opts)
	return f, err
}

// Refresh reloads the client if a file has changed, and returns what it now obeys.
// Called before each call, it makes a revocation hold from the next one on.
func (f *Follower) Refresh(ctx context.Context) *Reading {
	f.mu.Lock()
	defer f.mu.Unlock()
	changed := slices.ContainsFunc(f.marks, (*watch.Mark).Changed)
	if f.reading.Err == nil && hasPassed(f.expires) {
		f.expires = f.source.expiry() // a fetch may have put it off
		changed = changed || hasPassed(f.expires)
	}
	// A fetch, or the end of a passing fault, can mend things without a change to the files.
	mayBeMended := f.reading.Err != nil || f.receipt != nil && f.reading.Withheld != nil
	if !changed && (!mayBeMended || time.Since(f.readAt) < retryInterval) {
		return f.reading
	}

	// The reading serves every caller, so it does not end with the one that happened to ask.
	a, withheld, err := f.read(context.WithoutCancel(ctx))
	if err != nil {
		a = approved{lock: new(state.Lock)}
	}
	if changed || (err == nil) != (f.reading.Err == nil) || !slices.Equal(withheld, f.reading.Withheld) {
		if err != nil {
			f.Client.Suspend()
		} else {
			f.checks.Store(&a.checks)
			f.Client.Reload(a.lock, a.config)
		}
		f.reading = &Reading{Err: err, Lock: a.lock, Withheld: withheld}
	}
	return f.reading
}

func hasPassed(t time.Time) bool { return !t.IsZero() && !time.Now().Before(t) }

// Poll refreshes f until stop is called, so that calls that are waiting for their turn see a revocation too.
func (f *Follower) Poll(ctx context.Context) (stop func()) {
	return rescue.Every(ctx, PollInterval, func(ctx context.Context) { f.Refresh(ctx) })
}

// read returns the files, with the lock cut down to what may be taken in.
func (f *Follower) read(ctx context.Context) (a approved, withheld []string, err error) {
	f.mark()
	a, err = f.source.read()
	switch {
	case errors.Is(err, ErrNoLock) && f.receipt != nil:
		// Else the first lock to appear would be trusted, and an agent could write that one.
		err = cmp.Or(f.receipt.Begin(ctx), err)
	case err != nil:
	case f.first != nil:
		a.lock, withheld = trust.Narrow(f.first, a.lock)
	case f.receipt != nil:
		a.lock, withheld, err = f.confirmed(ctx, a)
	}
	return a, withheld, err
}

func (f *Follower) confirmed(ctx context.Context, a approved) (*state.Lock, []string, error) {
	lock, unconfirmed, err := f.receipt.Admit(ctx, a.lock, a.content)
	if err != nil {
		return nil, nil, withoutReceipt(err)
	}
	lock, undecided := trust.WithholdUndecided(lock, a.config)
	return lock, slices.Concat(unconfirmed, undecided), nil
}

// mark comes before the reading, so that a change during it is seen the next time.
func (f *Follower) mark() {
	s := f.source
	f.readAt = time.Now()
	f.expires = s.expiry()
	f.marks = nil
	files := slices.Clone(s.Variables.VarFiles)
	if !s.hasFetchedLock() {
		files = append(files, s.LockPath())
	}
	if f.receipt != nil {
		files = append(files, f.receipt.Path())
	}
	for _, source := range s.gitSources() {
		files = append(files, source.Marker())
	}
	for _, name := range files {
		f.marks = append(f.marks, watch.File(name))
	}
	if !s.alone && s.Catalog == nil {
		f.markHCL(s.ConfigPath())
	}
	for _, policy := range s.Policies {
		if policy.Source == nil {
			f.markHCL(policy.Path)
		}
	}
}

// markHCL marks a file, or a folder with its configuration files.
func (f *Follower) markHCL(path string) {
	list := func() []string {
		names, _ := hclconfig.Files(path) // reading them reports that there are none
		return names
	}
	f.marks = append(f.marks, watch.Folder(folderOf(path), func() string { return strings.Join(list(), "\x00") }))
	for _, name := range list() {
		f.marks = append(f.marks, watch.File(name))
	}
}

func withoutReceipt(err error) error {
	return fmt.Errorf("%w\nName a folder that can be written in MCPCTL_STATE_DIR or, "+
		"if no agent and no checkout can change these files, pass --follow", err)
}
