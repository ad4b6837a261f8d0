package gate

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/mcpctl/mcpctl/internal/cli/dialog"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// Turns keep the answers of one call from another. A server before 2026-07-28 does not say which call a question
// is for, so a call that brings answers, or other roots, has it alone. The zero value is ready for use.
type Turns struct{ servers sync.Map } // from an address to its *turn

// A turn is the sharing of one server.
type turn struct {
	places *semaphore.Weighted
	// Only a call that has all the places changes these.
	roots   []string
	changes int64
}

const allPlaces = math.MaxInt32

// take waits until a call may go to its server, and returns the context for it.
func (ts *Turns) take(ctx context.Context, lock *state.Lock, server string, caller *dialog.Dialog) (
	_ context.Context, leave func(), err error,
) {
	locked := lock.Servers[server]
	if locked == nil || len(locked.Launch.Forward) == 0 || locked.Catalog.ProtocolVersion >= wire.Stateless {
		return ctx, func() {}, nil
	}
	var roots []string
	if slices.Contains(locked.Launch.Forward, state.Roots) {
		roots = caller.Roots
	}
	shared, _ := ts.servers.LoadOrStore(server, &turn{places: semaphore.NewWeighted(allPlaces)})
	t := shared.(*turn)

	leave, err = t.enter(ctx, 1)
	if err == nil && (len(caller.Forms) > 0 || !slices.Equal(roots, t.roots)) {
		leave()
		leave, err = t.enter(ctx, allPlaces)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case len(roots) == 0 && len(t.roots) > 0:
		leave()
		return nil, nil, fmt.Errorf("the server %s has the roots of an earlier call, and would keep them\n"+
			"Nothing was sent. Give this call a --root too", server)
	case !slices.Equal(roots, t.roots):
		t.roots = roots
		t.changes++
	}
	return wire.WithRootsChanges(ctx, t.changes), leave, nil
}

func (t *turn) enter(ctx context.Context, places int64) (leave func(), err error) {
	if t.places.Acquire(ctx, places) != nil {
		const reason = "the call was not sent"
		return nil, &mcpclient.Error{Status: mcpclient.StatusNotSent, Reason: reason, Cause: context.Cause(ctx)}
	}
	return func() { t.places.Release(places) }, nil
}
