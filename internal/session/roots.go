package session

import (
	"context"
	"sync"
	"time"

	"github.com/mcpctl/mcpctl/internal/wire"
)

const (
	// rootsGrace is how long a request for roots waits for a call. Servers send it as soon as they have shaken hands.
	rootsGrace = 3 * time.Second
	// rootsRecall is how long a call waits for a server to ask again, once it is told that the roots have changed.
	rootsRecall = time.Second
	// rootsUptake is how long a call then waits for the server to apply them, which nothing in the protocol reports.
	rootsUptake = 100 * time.Millisecond
)

// knownRoots is what a server before 2026-07-28 has been told of its caller's roots. Many ask only once.
type knownRoots struct {
	mu      sync.Mutex
	asked   bool
	changes int64 // the [wire.RootsChanges] of the last answer, or [noRoots]
}

// noRoots stands for a request that nobody answered.
const noRoots = -1

func (k *knownRoots) set(changes int64) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.asked, k.changes = true, changes
}

// differ reports whether the server has asked, and been told something else.
func (k *knownRoots) differ(changes int64) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.asked && k.changes != changes
}

// renewRoots has a server ask for the roots again, if those that it has are not this caller's.
func (s *Session) renewRoots(ctx context.Context, answer Answerer) {
	changes := wire.RootsChanges(ctx)
	if !s.roots.differ(changes) {
		return
	}
	s.roots.set(changes) // a server that takes no notice is waited for only once
	if err := s.notify(ctx, "notifications/roots/list_changed", nil); err != nil {
		return // the call fails for the same reason
	}
	select {
	case q := <-s.questions.queue:
		s.relayBeforeCall(ctx, q, answer)
	case <-time.After(rootsRecall):
	case <-ctx.Done():
	}
}
