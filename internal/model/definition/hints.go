package definition

import (
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

// Hints are what a tool's annotations state outright. They never relax declared effects.
type Hints struct {
	ReadOnly bool
	// Writes is not the opposite of ReadOnly: a tool may say neither.
	Writes    bool
	Destroys  bool
	OpenWorld bool
}

// HintsOf returns the hints of a tool.
func HintsOf(tool state.Definition) Hints {
	annotations := exact.LookupFromEnd(tool, "annotations") // the SDKs write them after the input's schema
	hint := func(name string) string { return string(exact.Lookup(annotations, name)) }
	readOnly := hint("readOnlyHint")
	destroys := hint("destructiveHint") == "true" && readOnly != "true"
	return Hints{
		ReadOnly:  readOnly == "true",
		Writes:    readOnly == "false" || destroys,
		Destroys:  destroys,
		OpenWorld: hint("openWorldHint") == "true",
	}
}

// Effects suggests what to declare for the tool. One that does not claim to be read-only is taken to write.
func (h Hints) Effects() []state.Effect {
	effects := []state.Effect{}
	if h.Destroys {
		effects = append(effects, state.Destructive)
	} else if !h.ReadOnly {
		effects = append(effects, state.Mutation)
	}
	if h.OpenWorld {
		effects = append(effects, state.NetworkRead)
	}
	return effects
}

// Overrule returns a tool whose annotations claim no more safety than its policy declares.
// Agents decide by them whether to ask a person first.
func Overrule(tool *exact.Node, policy state.Policy) *exact.Node {
	yes, no := &exact.Node{Raw: []byte("true")}, &exact.Node{Raw: []byte("false")}
	stated := tool.Get("annotations")
	annotations := stated
	if policy.Mutates() && stated.Get("readOnlyHint").Kind() == 't' {
		// The other two were said of a tool that writes nothing, so they fall back to their unsafe defaults.
		annotations = annotations.With("readOnlyHint", no).With("destructiveHint", nil).With("idempotentHint", nil)
	}
	if slices.Contains(policy.Effects, state.Destructive) {
		annotations = annotations.With("readOnlyHint", no).With("destructiveHint", yes)
	}
	if slices.Contains(policy.Effects, state.NetworkRead) && stated.Get("openWorldHint").Kind() == 'f' {
		annotations = annotations.With("openWorldHint", yes)
	}
	if annotations == stated {
		return tool
	}
	return tool.With("annotations", annotations)
}
