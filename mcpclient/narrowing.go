package mcpclient

import (
	"cmp"
	"context"
	"time"

	"github.com/mcpctl/mcpctl/internal/model/confinement"
)

// A Narrowing holds some calls to less than the [Options] of their client permit. Its fields mean what they do
// there, and a call needs the leave of both.
type Narrowing struct {
	AllowMutation   bool
	AllowMutationOf []string
	Offline, Reveal bool
	Recheck         time.Duration // zero for the client's
}

type narrowingKey struct{}

// WithNarrowing returns a context whose calls are held to n.
func WithNarrowing(ctx context.Context, n Narrowing) context.Context {
	return context.WithValue(ctx, narrowingKey{}, &Options{
		AllowMutation: n.AllowMutation, AllowMutationOf: n.AllowMutationOf,
		Offline: n.Offline, Reveal: n.Reveal, Recheck: n.Recheck,
	})
}

// narrowed returns the options that a call must meet besides the client's. Without a narrowing they are the same.
func (c *Client) narrowed(ctx context.Context) *Options {
	if opts, given := ctx.Value(narrowingKey{}).(*Options); given {
		return opts
	}
	return &c.opts
}

// availableTo is [approval.available], and the same under the narrowing of a context.
func (a *approval) availableTo(ctx context.Context) error {
	if opts, given := ctx.Value(narrowingKey{}).(*Options); given {
		return cmp.Or(a.availableUnder(opts), a.available())
	}
	return a.available()
}

// reachableUnder also refuses a server whose sandbox would have no hosts, had it been started under these options.
func (s *server) reachableUnder(opts *Options) error {
	sandbox := confinement.Of(s.locked.Launch)
	if opts.Offline && !s.gate.opts.Offline && sandbox != nil && len(sandbox.Hosts) > 0 {
		return failure(StatusRefused, "%s runs with the hosts of its sandbox, and this call is offline", s.address).
			as(ErrOffline)
	}
	return checkOffline(opts, s.address, &s.locked.Launch)
}
