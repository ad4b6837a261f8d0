package mcpclient

import (
	"fmt"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/fit"
	"github.com/mcpctl/mcpctl/internal/model/limit"
	"github.com/mcpctl/mcpctl/internal/rescue"
)

// An offer is what a model is told under one name.
type offer struct {
	tool     ModelTool
	warnings []string // of what is left out of the tool
	err      error    // why there is no tool
}

// offers does the work of [ModelList.offer] on all processors, since a gateway's start waits for it.
func (l *ModelList) offers(names []string, opts *ModelOptions) []offer {
	offers := make([]offer, len(names))
	rescue.Range(len(names), func(i int) {
		o := &offers[i]
		o.tool, o.warnings, o.err = l.offer(names[i], opts)
	})
	return offers
}

// forModel returns the tool under a name, and a warning of each part of it that is left out.
func (a *approval) forModel(name string, maxDescription int) (tool ModelTool, warnings []string, err error) {
	tree, omitted, err := fit.Tool(definition.Parse(exact.Unindent(a.Definition)), !a.Policy.SkipValidation)
	if err != nil {
		return ModelTool{}, nil, fmt.Errorf("%s is left out: %w", a.address, err)
	}
	input := tree.Get("inputSchema")
	if len(a.Policy.Arguments) > 0 {
		input = limit.Show(input, a.Policy.Arguments)
		tree = tree.With("inputSchema", input)
	}
	tree = definition.Overrule(tree, a.Policy).With("name", exact.String(name))
	description := tree.Get("description").Text()
	if maxDescription > 0 {
		if runes := []rune(description); len(runes) > maxDescription {
			description = string(runes[:maxDescription-1]) + "…"
			tree = tree.With("description", exact.String(description))
		}
	}
	older, omittedForOlder := fit.OlderTool(tree)
	tool = ModelTool{name, description, input.Raw, tree.Raw, older.Raw}
	return tool, a.omissions(append(omitted, omittedForOlder...)), nil
}

func (a *approval) omissions(omitted []string) (warnings []string) {
	for _, part := range omitted {
		warnings = append(warnings, a.address+" is listed without "+part)
	}
	return warnings
}
