package gateway

import (
	"context"
	"slices"
	"time"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// current returns the view of the caller of ctx, after reloading the files if they have changed.
// Every request looks, so a revocation holds from the next call on.
func (g *Gateway) current(ctx context.Context) *view {
	g.mu.Lock()
	defer g.mu.Unlock()
	reading := g.files.Refresh(ctx)
	if reading != g.view.reading {
		g.reload(reading)
	}
	today := state.DateOf(time.Now())
	if today != g.day {
		g.day = today
		g.expire()
	}
	return g.viewFor(mcpclient.CallerOf(ctx))
}

// reload takes in a new reading of the files. The caller holds g.mu.
func (g *Gateway) reload(reading *workspace.Reading) {
	g.drifted = nil
	g.publish(reading)
	if reading.Err == nil {
		g.opts.Log.Info("reloaded", "tools", len(g.view.Tools))
	}
	g.warn()
}

// expire takes out the tools whose last day has passed. The caller holds g.mu.
func (g *Gateway) expire() {
	before := g.view.Warnings
	g.publish(g.view.reading)
	for _, warning := range without(g.view.Warnings, slices.Sorted(slices.Values(before))) {
		g.opts.Log.Warn("left out", "reason", warning)
	}
}

// refresh brings the view in line with what has been seen to drift, or to match again.
func (g *Gateway) refresh(ctx context.Context) (*view, []mcpclient.Health) {
	g.current(ctx)
	g.mu.Lock()
	defer g.mu.Unlock()
	health := g.client.Health()
	var drifted []string
	for _, h := range health {
		for _, tool := range h.Drifted {
			drifted = append(drifted, h.Server+"/"+tool)
		}
	}
	slices.Sort(drifted)
	if !slices.Equal(drifted, g.drifted) {
		for _, tool := range without(drifted, g.drifted) {
			g.opts.Log.Warn("tool withdrawn: it no longer matches the lock", "tool", hidden.Escape(tool))
		}
		for _, tool := range without(g.drifted, drifted) {
			g.opts.Log.Info("tool restored: it matches the lock again", "tool", hidden.Escape(tool))
		}
		g.drifted = drifted
		g.publish(g.view.reading)
	}
	return g.viewFor(mcpclient.CallerOf(ctx)), health
}

// without returns those of all that are not in sorted.
func without(all, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool {
		_, found := slices.BinarySearch(sorted, s)
		return found
	})
}

// publish builds the view anew, and tells the clients what differs. The caller holds g.mu.
func (g *Gateway) publish(reading *workspace.Reading) {
	previous, previousAudiences := g.view, g.audiences
	next := g.build(reading, &g.opts.ModelOptions)
	g.audiences = newAudiences(reading.Lock)
	next.remember(previous)
	g.view = next
	g.announce(previous, next, !previousAudiences.equal(g.audiences))
}

// regroup has the clients list the tools again, since a caller's groups may have changed.
func (g *Gateway) regroup() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.announce(g.view, g.view, len(g.audiences.limited) > 0)
}
