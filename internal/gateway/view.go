package gateway

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// withheldNotice names nothing, since what is withheld is text that nobody has approved.
const withheldNotice = `Some tools are withheld, because the lock has changed and nobody has confirmed it here. ` +
	`Tell the user to review it by running "mcpctl apply" in a terminal.`

// A view is what agents are offered at one time.
type view struct {
	*mcpclient.ModelList
	content    *mcpclient.ModelContent
	reading    *workspace.Reading
	tools      []byte                     // as a JSON array
	olderTools []byte                     // the same, for revisions before 2026-07-28
	headers    map[string][]schema.Header // by tool
	former     map[string]subject         // by the names that earlier views offered
}

// build encodes the list of tools once, for all the requests until the next change.
func (g *Gateway) build(reading *workspace.Reading, opts *mcpclient.ModelOptions) *view {
	v := &view{reading: reading, headers: make(map[string][]schema.Header)}
	v.ModelList, _ = g.client.ModelTools(opts) // it cannot fail
	v.content = g.client.ModelContent(opts)
	v.Warnings = append(v.Warnings, v.content.Warnings...)

	v.tools, v.olderTools = g.encodeTools(v.Tools)
	for _, tool := range v.Tools {
		if bytes.Contains(tool.InputSchema, []byte("x-mcp-header")) {
			input, _ := exact.Parse(tool.InputSchema)
			v.headers[tool.Name], _ = schema.Headers(input) // invalid ones are not listed
		}
	}
	return v
}

// announce tells the clients which lists differ between two views.
// The SDK does so only when one of its own lists changes. No client ever sees those.
func (g *Gateway) announce(previous, next *view, regrouped bool) {
	differ := func(a, b []state.Definition) bool { return !slices.EqualFunc(a, b, slices.Equal) }
	if regrouped || !slices.Equal(previous.tools, next.tools) {
		g.server.AddTool(&mcp.Tool{Name: "changed", InputSchema: json.RawMessage(`{"type":"object"}`)}, nil)
	}
	was, is := previous.content, next.content
	if differ(was.Prompts, is.Prompts) {
		g.server.AddPrompt(&mcp.Prompt{Name: "changed"}, nil)
	}
	if differ(was.Resources, is.Resources) || differ(was.Templates, is.Templates) {
		g.server.AddResource(&mcp.Resource{Name: "changed", URI: "mcpctl:changed"}, nil)
	}
}

// capabilities leaves out what has nothing behind it: some agents give their model tools for any server with resources.
func (v *view) capabilities() *mcp.ServerCapabilities {
	offered := allCapabilities()
	if len(v.content.Prompts) == 0 {
		offered.Prompts = nil
	}
	if !v.content.HasResources() {
		offered.Resources = nil
	}
	if len(v.content.Prompts)+len(v.content.Templates) == 0 {
		offered.Completions = nil
	}
	return offered
}

// mayAsk reports whether a call may bring questions for its caller. tool is "" for a prompt or a resource.
func (v *view) mayAsk(server, tool string) bool {
	s := v.reading.Lock.Servers[server]
	return s != nil && (len(s.Launch.Forward) > 0 || s.Policies[tool].Confirm)
}

// remember keeps the names that agents may still use, so that a call to a revoked tool is recorded as one.
func (v *view) remember(previous *view) {
	v.former = make(map[string]subject)
	maps.Copy(v.former, previous.former)
	for _, tool := range previous.Tools {
		server, own, _ := previous.Resolve(tool.Name)
		v.former[tool.Name] = subject{server: server, name: own}
	}
}

// meant returns, for the logs, the tool of a name that no longer leads anywhere, or else that name.
func (v *view) meant(name string) subject { return cmp.Or(v.former[name], subject{name: name}) }

func (v *view) instructions() string {
	if v.reading.Err != nil {
		return "No tools are served: " + v.problem() + "."
	}
	return v.withNotice(v.Instructions, "\n\n")
}

// withNotice adds to a text for the model that tools are withheld, if any are.
func (v *view) withNotice(text, separator string) string {
	switch {
	case v.reading.Withheld == nil:
		return text
	case text == "":
		return withheldNotice
	}
	return text + separator + withheldNotice
}
