// Package gate is the way of call and list to the gate: their own, or the one that exec keeps open.
package gate

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/mcpctl/mcpctl/internal/cli/dialog"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// A Gate has the methods of [mcpclient.Client] that scripts use. It is safe for concurrent use.
type Gate interface {
	Tool(ctx context.Context, server, tool string) (mcpclient.Tool, error)
	List(ctx context.Context, server string) ([]mcpclient.Tool, error)
	Check(ctx context.Context, call Call) error
	Call(ctx context.Context, call Call, caller *dialog.Dialog) (*mcpclient.Result, error)
}

// A Call names a tool and its arguments, which may be nil or malformed.
type Call struct {
	Server, Tool string
	Arguments    json.RawMessage
}

// Own is a gate in this process.
type Own struct {
	Client *mcpclient.Client
	// Refresh and Turns are set for a gate that serves more than one call.
	// Refresh brings the client up to date before each request, and returns its lock. Its error refuses the request.
	Refresh func() (*state.Lock, error)
	Turns   *Turns
}

func (g Own) refresh() (*state.Lock, error) {
	if g.Refresh == nil {
		return new(state.Lock), nil
	}
	return g.Refresh()
}

// Tool implements [Gate].
func (g Own) Tool(_ context.Context, server, tool string) (mcpclient.Tool, error) {
	if _, err := g.refresh(); err != nil {
		return mcpclient.Tool{}, err
	}
	return g.Client.Tool(server, tool)
}

// List implements [Gate].
func (g Own) List(ctx context.Context, server string) ([]mcpclient.Tool, error) {
	if _, err := g.refresh(); err != nil {
		return nil, err
	}
	return g.Client.List(ctx, server)
}

// Check implements [Gate].
func (g Own) Check(ctx context.Context, call Call) error {
	if _, err := g.refresh(); err != nil {
		return err
	}
	return g.Client.CheckContext(ctx, call.Server, call.Tool, call.Arguments)
}

// Call implements [Gate].
func (g Own) Call(ctx context.Context, call Call, caller *dialog.Dialog) (*mcpclient.Result, error) {
	lock, err := g.refresh()
	if err != nil {
		g.Client.RecordRefusal(ctx, call.Server+"/"+call.Tool, call.Arguments)
		return nil, fmt.Errorf("the call was not made, because the files have changed: %w", err)
	}
	inTurn, leave, err := g.Turns.take(ctx, lock, call.Server, caller)
	if err != nil {
		g.Client.RecordRefusal(ctx, call.Server+"/"+call.Tool, call.Arguments)
		return nil, err
	}
	defer leave()
	ctx, release := caller.Context(inTurn)
	defer release()
	return g.Client.Call(ctx, call.Server, call.Tool, call.Arguments)
}
