package mcpclient

import (
	"context"

	"github.com/mcpctl/mcpctl/internal/pool"
)

// A Restart tells a caller that a server no longer has what the caller's earlier calls left in it.
type Restart struct {
	Server string
	// Reason is a clause such as "it was idle for too long". It holds no text from the server.
	Reason string
}

type restartKey struct{}

// WithRestarts returns a context in which a call reports, before it is sent, that its connection is not the one
// that its caller was last on. Each restart is reported once to each caller, however the call then ends.
func WithRestarts(ctx context.Context, report func(Restart)) context.Context {
	return context.WithValue(ctx, restartKey{}, report)
}

// visit notes that the caller of ctx depends on the connection of a lease, and reports the loss of the one before.
func visit(ctx context.Context, place *lease) {
	loss := place.Visit()
	report, wanted := ctx.Value(restartKey{}).(func(Restart))
	if wanted && loss != pool.NoLoss && place.Conn.KeepsState() {
		report(Restart{Server: place.Conn.address, Reason: reasonFor(loss)})
	}
}

func reasonFor(loss pool.Loss) string {
	switch loss {
	case pool.Idled:
		return "it was idle for too long"
	case pool.Evicted:
		return "another server needed its place"
	case pool.Replaced:
		return "its configuration changed"
	}
	return "it exited, or its connection was lost"
}
