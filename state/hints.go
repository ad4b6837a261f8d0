package state

import (
	"github.com/mcpctl/mcpctl/internal/exact"
)

// Hints are what a tool's annotations claim. They never relax declared effects.
type Hints struct {
	ReadOnly, Destructive, OpenWorld Hint
}

// A Hint is one annotation, which a server may leave unstated.
type Hint string

// True reports whether the hint is stated as true.
func (h Hint) True() bool { return h == "true" }

// isFalse reports whether the hint is stated as false.
func (h Hint) isFalse() bool { return h == "false" }

// Hints returns the annotations of a tool.
func (d Definition) Hints() Hints {
	annotations := exact.Lookup(d, "annotations")
	return Hints{
		ReadOnly:    Hint(exact.Lookup(annotations, "readOnlyHint")),
		Destructive: Hint(exact.Lookup(annotations, "destructiveHint")),
		OpenWorld:   Hint(exact.Lookup(annotations, "openWorldHint")),
	}
}

// Writes reports whether the hints say that the tool changes something.
func (h Hints) Writes() bool { return h.ReadOnly.isFalse() || h.destroys() }

// destroys reports whether the hints say that the tool may destroy something.
func (h Hints) destroys() bool { return h.Destructive.True() && !h.ReadOnly.True() }

// Effects suggests what to declare for the tool. One that does not claim to be
// read-only is taken to write.
func (h Hints) Effects() []Effect {
	effects := []Effect{}
	if h.destroys() {
		effects = append(effects, Destructive)
	} else if !h.ReadOnly.True() {
		effects = append(effects, Mutation)
	}
	if h.OpenWorld.True() {
		effects = append(effects, NetworkRead)
	}
	return effects
}
