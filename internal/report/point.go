package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/prose"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// A point is one line of a brief: a finding or a highlight, with all the items that have it.
type point struct {
	pointKey
	subjects []pointSubject
	count    int // of highlights
}

type pointKey struct {
	part    int                // of the layout
	label   string             // of that part
	kind    plan.HighlightKind // empty for a finding
	message string
	quote   string
	allowed bool
	server  string // empty if the line is for all servers
}

type pointSubject struct {
	itemKey
	within []string // what stands in parentheses after its name
}

// tag is the word that a point's line starts with.
func (p *point) tag() string { return cmp.Or(string(p.kind), "!") }

// sentence returns the rest of the line. A format passes its own escape, and may decorate each subject's name.
func (p *point) sentence(escape func(string) string, decorate func(itemKey, string) string) string {
	var names []string
	// Servers take turns, so that one with many tools hides no other.
	named, others := inTurns(p.subjects, briefSubjects, func(s pointSubject) (string, int) { return s.server, 0 })
	for _, s := range named {
		names = append(names, decorate(s.itemKey, escape(p.name(s))))
	}
	line := strings.Join(names, ", ")
	if others != nil {
		line += fmt.Sprintf(" and %d more", len(others))
	}
	if p.kind == "" {
		line = p.message + " in " + line
	} else {
		line = escape(hidden.Escape(prose.Clip(p.message, 3*shortValue))) + ": " + line
	}
	if p.quote != "" {
		line += escape(hidden.Escape(" " + strconv.Quote(p.quote)))
	}
	if !p.allowed {
		line += " (not allowed)"
	}
	if p.label != "" {
		line += " (" + p.label + ")"
	}
	return line
}

func (p *point) name(s pointSubject) string {
	const mostParameters = 4
	name := prose.Clip(s.name, shortValue)
	if p.kind == "" || s.kind != state.KindTool {
		return subject(s.server, s.kind, name)
	}
	name = s.server + "/" + identifier(name)
	if s.within != nil {
		name += "(" + list(slices.Compact(slices.Clone(s.within)), mostParameters) + ")"
	}
	return hidden.Escape(name)
}
