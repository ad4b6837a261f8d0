package gateway

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// encodeTools returns the tools as a JSON array, for the newest revision and for the older ones.
func (g *Gateway) encodeTools(tools []mcpclient.ModelTool) (newest, older []byte) {
	var forNewest, forOlder []state.Definition
	for _, tool := range tools {
		forNewest = append(forNewest, tool.Definition)
		forOlder = append(forOlder, tool.Older)
	}
	newest = g.encode(forNewest)
	if slices.EqualFunc(forNewest, forOlder, slices.Equal) {
		return newest, newest
	}
	return newest, g.encode(forOlder)
}

func (g *Gateway) encode(definitions []state.Definition) []byte {
	var tools []*exact.Node
	for _, definition := range definitions {
		tool := &exact.Node{Raw: definition}
		if g.artifacts != nil {
			// A shortened result would not fit it. The gate has checked the whole one.
			tool = exact.Shallow(definition).With("outputSchema", nil)
		}
		tools = append(tools, tool)
	}
	if g.artifacts != nil {
		tools = append(tools, &exact.Node{Raw: exact.Compact([]byte(artifactDefinition))})
	}
	return exact.Array(tools...).Raw // each transport escapes what it writes
}

func (v *view) toolsFor(protocol string) []byte {
	if protocol < wire.Stateless {
		return v.olderTools
	}
	return v.tools
}

// listed returns the definition of a tool that is offered, or nil.
func (v *view) listed(name string) state.Definition {
	i, found := slices.BinarySearchFunc(v.Tools, name, func(tool mcpclient.ModelTool, name string) int {
		return strings.Compare(tool.Name, name)
	})
	if !found {
		return nil
	}
	return v.Tools[i].Definition
}
