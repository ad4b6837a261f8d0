package gateway

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// A visit is one client's use of the gateway: a session, or all the requests of a client that has none.
// It has its own upstream connections and artifacts.
type visit struct {
	caller  atomic.Pointer[mcpclient.Caller] // as of its last request; its name and session never change
	session *mcp.ServerSession               // nil unless it is a session over HTTP
	life    context.Context
	cancel  context.CancelFunc

	rootsChanges atomic.Int64 // that the client has announced

	requests sync.Map // from the id of an open request to what ends its stream

	mu       sync.Mutex
	restarts []mcpclient.Restart // that the model has yet to be told of

	// The mutex of [visits] guards these.
	open      int // requests and streams
	holding   int // those of them that keep its servers running
	lastUsed  time.Time
	heldUntil time.Time
	release   func() // nil unless it holds its servers
}

func newVisit(caller mcpclient.Caller, session *mcp.ServerSession) *visit {
	v := &visit{session: session}
	v.caller.Store(&caller)
	v.life, v.cancel = context.WithCancel(context.Background())
	return v
}

type visitKey struct{}

// visitOf returns the visit of a request.
func visitOf(ctx context.Context) *visit { return ctx.Value(visitKey{}).(*visit) }

func (v *visit) noteRestart(r mcpclient.Restart) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.restarts = slices.DeleteFunc(v.restarts, func(earlier mcpclient.Restart) bool { return earlier.Server == r.Server })
	v.restarts = append(v.restarts, r)
}

// tellRestarts adds a text to a tool's result for each server that has lost its state.
// A result without content, such as a request for input, leaves that to the next.
func (v *visit) tellRestarts(result []byte) []byte {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.restarts == nil {
		return result
	}
	whole := exact.Shallow(result)
	content, _ := exact.Parse(whole.Get("content").JSON(), exact.Lenient)
	if content.Kind() != '[' {
		return result
	}
	blocks := content.Children
	for _, r := range v.restarts {
		note := fmt.Sprintf("Note from mcpctl: the server %s has been restarted, because %s. Whatever it kept from "+
			"your earlier calls, such as open pages, logins or handles, is gone.", r.Server, r.Reason)
		blocks = append(blocks, exact.Object(exact.String("text").Named("type"), exact.String(note).Named("text")))
	}
	v.restarts = nil
	return whole.With("content", exact.Array(blocks...)).Raw
}
