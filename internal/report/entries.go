package report

import (
	"math"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// An entry is what a reviewer reads as one: a change, or the details that several tools share.
type entry struct {
	change     plan.Change // with the details that are shown here
	shared     []string    // the tools' names
	granted    []byte      // the definition of a tool that was locked, and is now allowed
	findings   []plan.Finding
	highlights []plan.HighlightKind // the most dangerous first
	isOneLine  bool                 // only its subject and its rules are shown
}

func (e *entry) urgency() (urgency int) {
	for _, d := range e.change.Details {
		urgency = max(urgency, d.Urgency())
	}
	for _, f := range e.findings {
		urgency = max(urgency, f.Risk.Urgency())
	}
	return urgency
}

func (e *entry) risk() (risk plan.Risk) {
	for risk < plan.Critical && (risk+1).Urgency() <= e.urgency() {
		risk++
	}
	return risk
}

func (e *entry) subject() string {
	if e.shared != nil {
		return "tools " + e.change.Server + "/{" + strings.Join(e.shared, ", ") + "}"
	}
	if e.granted != nil {
		return "grant " + e.change.Server + "/" + Name(e.change.Name)
	}
	return subject(e.change.Server, e.change.Kind, e.change.Name)
}

// rules names those of the entry's findings and details, each once.
func (e *entry) rules() (rules []string) {
	add := func(rule plan.RuleID) {
		if !slices.Contains(rules, string(rule)) {
			rules = append(rules, string(rule))
		}
	}
	for _, f := range e.findings {
		add("!" + f.Rule)
	}
	for _, d := range e.change.Details {
		add(d.Rule)
	}
	return rules
}

func (e *entry) breaks() bool {
	return slices.ContainsFunc(e.change.Details, func(d plan.Detail) bool { return d.Breaking })
}

// danger returns the rank of the entry's most dangerous highlight. The least is the worst, and is that of a nil entry.
func (e *entry) danger() int {
	switch {
	case e == nil:
		return -1
	case len(e.highlights) == 0:
		return math.MaxInt
	}
	return e.highlights[0].Rank()
}

// definition returns that of a tool which the entry shows whole, or nil.
func (e *entry) definition() []byte {
	if e.change.Kind == state.KindTool && e.change.Action == plan.Create && e.granted == nil {
		return e.change.Details[0].After
	}
	return e.granted
}

type itemKey struct {
	server string
	kind   state.Kind
	name   string
}

func keyOf(c *plan.Change) itemKey { return itemKey{c.Server, c.Kind, c.Name} }
