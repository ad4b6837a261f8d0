// Package fit makes what a server wrote valid for an agent's client.
//
// Clients parse a list as a whole, so one odd tool would cost the agent every tool. What has one meaning is
// repaired, and the rest is left out with a note. Members that a revision does not know stay, since each allows them.
package fit

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/schema/validate"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// wrapper is the member in which a result that is not an object goes to a client before 2026-07-28.
// The official SDKs use the same one.
const wrapper = "result"

// Tool returns a tool as a client of the newest revision takes it, and says what of it is left out.
// checked is whether the gate validates the tool's calls. The error says why the tool cannot be listed at all.
func Tool(tool *exact.Node, checked bool) (fitted *exact.Node, omitted []string, err error) {
	if tool.Get("execution").Get("taskSupport").Text() == "required" {
		return nil, nil, errors.New("it runs only as a task, and mcpctl starts none")
	}
	f := new(fitting)
	input, err := f.input(tool.Get("inputSchema"), checked)
	if err != nil {
		return nil, nil, err
	}
	var output *exact.Node
	if checked { // otherwise the client would refuse results that the gate lets through
		output, err = f.output(tool.Get("outputSchema"))
		if err != nil {
			return nil, nil, err
		}
	}
	tool, err = f.item(with(with(tool, "inputSchema", input), "outputSchema", output), toolShape)
	return tool, f.omitted, err
}

// OlderTool returns a tool that [Tool] has fitted as a client before 2026-07-28 takes it. Those revisions
// want objects where the newer allows any schema. It returns the tool itself if they take that too.
func OlderTool(tool *exact.Node) (fitted *exact.Node, omitted []string) {
	tool = with(tool, "inputSchema", schema.WithObjectProperties(tool.Get("inputSchema")))
	output := tool.Get("outputSchema")
	if output == nil {
		return tool, nil
	}
	older := schema.OfObject(output, wrapper)
	if older == nil || schema.DependsOnPrefix(older) { // the TypeScript client of those revisions knows only draft-07
		return tool.With("outputSchema", nil), []string{"its outputSchema, for clients before 2026-07-28"}
	}
	return with(tool, "outputSchema", schema.WithObjectProperties(older)), nil
}

func (f *fitting) input(written *exact.Node, checked bool) (*exact.Node, error) {
	input := written
	if !isAbsent(written) {
		plain, fault := validate.Check(written)
		if fault != nil && checked {
			return nil, unusable("inputSchema", fault)
		}
		if !plain {
			input = with(written, "nullable", nil) // arguments never are
			input = schema.WithModernTuples(schema.Repair(input))
			input = f.prune(input, fault == nil)
		}
	}
	input, err := schema.ForModel(input)
	if err != nil {
		return nil, err
	}
	if schema.HasBadHeaders(input) { // clients would drop the tool, though the gate has no need of them
		f.omit("x-mcp-header in its inputSchema")
		input = schema.WithoutHeaders(input)
	}
	return input, nil
}

func (f *fitting) prune(input *exact.Node, valid bool) *exact.Node {
	input, keywords := schema.Prune(input, valid)
	if keywords != nil {
		f.omit(hidden.Escape(strings.Join(keywords, ", ")) + " in its inputSchema")
	}
	return input
}

// output returns a plain schema or none, because clients compile it, and hold each result against it.
func (f *fitting) output(written *exact.Node) (*exact.Node, error) {
	if isAbsent(written) {
		return nil, nil
	}
	plain, fault := validate.Check(written)
	if fault != nil {
		return nil, unusable("outputSchema", fault)
	}
	repaired, output := written, written
	if !plain {
		repaired = schema.Repair(written)
		output = schema.WithoutNames(schema.WithModernTuples(repaired))
		plain = schema.IsPlain(output)
	}
	if !plain || schema.HasIgnoredKeywords(repaired) {
		f.omit("its outputSchema, which not every client reads alike")
		return nil, nil
	}
	return output, nil
}

func unusable(member string, fault error) error {
	return fmt.Errorf("its %s cannot be used, so calls are refused unless validate = false: %s",
		member, hidden.Escape(fault.Error()))
}

func isAbsent(n *exact.Node) bool { return n == nil || n.Kind() == 'n' }

// with is [exact.Node.With], which returns the object itself if it has that member already.
func with(object *exact.Node, name string, value *exact.Node) *exact.Node {
	if object.Get(name) == value {
		return object
	}
	return object.With(name, value)
}
