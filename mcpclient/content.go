package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"sync"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/internal/session"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/state"
)

// Prompt gets a prompt that allow_prompt allows, if the server still lists it as it is locked.
// The messages in the result are live text, like a tool's.
func (c *Client) Prompt(ctx context.Context, server, name string, arguments map[string]string) (*Result, error) {
	return c.perform(ctx, request{methodPrompt, state.KindPrompt, server, name, exact.Marshal(arguments)})
}

// ReadResource reads a URI that allow_resource allows.
func (c *Client) ReadResource(ctx context.Context, server, uri string) (*Result, error) {
	return c.perform(ctx, request{methodRead, state.KindResource, server, uri, orNone(nil)})
}

// A Completion asks for the values that an argument could have.
type Completion struct {
	// Kind is [state.KindPrompt] or [state.KindResourceTemplate], and Name names one that is allowed.
	Kind state.Kind
	Name string
	// Argument has been typed as far as Value. Given are the other arguments.
	Argument, Value string
	Given           map[string]string
}

// Complete returns a server's suggestions. One that makes none gives an empty list.
func (c *Client) Complete(ctx context.Context, server string, of Completion) (*Result, error) {
	params := exact.Marshal(map[string]json.RawMessage{
		"argument": exact.Marshal(map[string]string{"name": of.Argument, "value": of.Value}),
		"context":  exact.Marshal(map[string]map[string]string{"arguments": of.Given}),
	})
	result, err := c.perform(ctx, request{methodComplete, of.Kind, server, of.Name, params})
	if rpc, refused := errors.AsType[*session.RPCError](err); refused && rpc.MethodNotFound() {
		return &Result{Raw: []byte(`{"completion":{"values":[]}}`)}, nil
	}
	return result, err
}

// approveContent is [server.approve] for a prompt, a resource or a template.
func (s *server) approveContent(kind state.Kind, name string) (*approval, error) {
	a := &approval{
		Tool:   Tool{Server: s.address, Name: name, Policy: policy.OfContent(s.locked.Allowlist)},
		server: s, address: string(kind) + " " + s.address + "/" + hidden.Escape(name),
	}
	locked := *s.locked.Catalog.List(kind)
	a.Definition = locked[name]
	isWanted := policy.Offers(s.locked.Allowlist, kind, name)
	if s.declared != nil {
		isWanted = policy.Offers(s.declared.Allowlist, kind, name)
	}
	switch {
	case !isWanted:
		return nil, failure(StatusRefused, "%s is not allowed", a.address).advise("Nothing was sent.")
	case kind == state.KindResource && !policy.IsPlainURI(name):
		return nil, failure(StatusRefused, `%s is refused: a URI may hold no ".." and no control character`, a.address)
	case s.unapproved != nil:
		return nil, s.unapproved
	case !policy.Offers(s.locked.Allowlist, kind, name), kind != state.KindResource && a.Definition == nil:
		return nil, failure(StatusDrift, "%s is not yet approved in the lock", a.address).
			advise(applyAdvice + suggest.Hint(name, maps.Keys(locked)))
	}
	a.digest = sync.OnceValue(func() string { return definition.Digest(kind, a.Definition) })
	return a, nil
}

// matchPrompt returns an error if the server does not now list a prompt as it is locked.
// Prompts are asked for by people, and seldom, so there is no listing to keep.
func (a *approval) matchPrompt(ctx context.Context, conn *connection) error {
	live, err := conn.Catalog(ctx, state.KindPrompt)
	if err != nil {
		return unreachable(a.Server, err)
	}
	if prompt := live.Prompts[a.Name]; prompt == nil || !definition.Equal(state.KindPrompt, a.Definition, prompt) {
		return failure(StatusDrift, "%s no longer matches the lock", a.address).advise(reviewAdvice)
	}
	return nil
}
