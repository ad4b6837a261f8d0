// Package plan works out what would change in a lock, and how much it matters.
//
// A plan is the difference between two locks. [Propose] makes the next lock from
// what is declared and what was observed; [Diff] compares any two. Ranking orders
// a review and never approves: every difference is in the plan. Nothing here does I/O.
package plan

import (
	"encoding/json"
	"slices"

	"github.com/mcpctl/mcpctl/state"
)

// FormatVersion is the version of a [Plan]'s JSON form.
const FormatVersion = 1

// A Plan is the one value from which every format is rendered.
// Its strings hold server text as it is: escape them on the way out.
type Plan struct {
	FormatVersion int         `json:"format_version"`
	Highlights    []Highlight `json:"highlights"`
	Changes       []Change    `json:"changes"`
	Findings      []Finding   `json:"findings"`
	Held          []Held      `json:"held"`
	Errors        []Failure   `json:"errors"`
	// Checks has what the next lock fails. [Plan.Fails] does not look at it, or at Unmanaged.
	Checks []state.FailedCheck `json:"checks"`

	// Context has the versions of the servers that change.
	Context []Context `json:"context,omitempty"`
	// Skipped names the servers and tools that were left as they are locked.
	Skipped []string `json:"skipped,omitempty"`
	// Standing has the findings of [Standing] that no change brings. They never fail the plan.
	Standing []Finding `json:"standing,omitempty"`
	// AlteredChecks names the base's checks that the branch removes or changes, each as "KIND NAME".
	AlteredChecks []string `json:"altered_checks,omitempty"`
	// Unmanaged has the servers that the project's clients reach around the gate.
	Unmanaged []Unmanaged `json:"unmanaged,omitempty"`
	// Approved is what the lock already approves beyond the trusted base. [Plan.Fails] does not look at it.
	Approved *Plan `json:"approved,omitempty"`
	// Unconfirmed is what the lock approves beyond this user's receipt, and so what a gateway withholds.
	Unconfirmed *Plan `json:"unconfirmed,omitempty"`
}

// An Action is what happens to an item.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
)

// A Change is one item that differs.
type Change struct {
	Server string     `json:"server"`
	Kind   state.Kind `json:"kind"`
	Name   string     `json:"name,omitempty"`
	Action Action     `json:"action"`
	// Allowed is true for a tool, a prompt or a resource that is served, before or after.
	Allowed bool `json:"allowed"`
	// Risk is the highest of its details and findings.
	Risk     Risk     `json:"risk"`
	Breaking bool     `json:"breaking"`
	Details  []Detail `json:"details"`

	RenamedFrom string `json:"renamed_from,omitempty"`
	// Policy is that of a tool that is new, under this name, and allowed.
	Policy *state.Policy `json:"policy,omitempty"`
	// Blocking is true if the gate refuses a call until the change is applied.
	Blocking bool `json:"blocking"`
	// NeedsUpgrade is true for a newer package or a changed file, which only an upgrade runs and locks.
	NeedsUpgrade bool `json:"needs_upgrade,omitzero"`
}

// A Detail is one place within a change.
type Detail struct {
	// Path is a JSON pointer into the item as it is after, or as it was before for a removal.
	Path     string          `json:"path"`
	Rule     RuleID          `json:"rule"`
	Risk     Risk            `json:"risk"`
	Breaking bool            `json:"breaking"`
	Before   json.RawMessage `json:"before,omitzero"`
	After    json.RawMessage `json:"after,omitzero"`
	// Message, if set, says in plain words what a server gains.
	Message string `json:"message,omitempty"`
	// Definition is that of the tool which the detail allows.
	Definition json.RawMessage `json:"definition,omitzero"`
}

// A Finding is a remark on what a change brings.
type Finding struct {
	Server  string     `json:"server"`
	Kind    state.Kind `json:"kind"`
	Name    string     `json:"name,omitempty"`
	Rule    RuleID     `json:"rule"`
	Risk    Risk       `json:"risk"`
	Message string     `json:"message"`

	evidence string // tells two findings with one message apart
}

// A Held server was not started or contacted, because the trusted base does not vouch for it.
type Held struct {
	Server  string `json:"server"`
	Digest  string `json:"digest"`
	Message string `json:"message"`
}

// A Failure is a server that could not be checked.
type Failure struct {
	Server  string `json:"server"`
	Message string `json:"message"`
}

// An Unmanaged server stands in a client's file, and is not declared. Without a Name, the file cannot be read.
type Unmanaged struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitzero"`
	Name    string `json:"name,omitempty"`
	Message string `json:"message"`
	// Advice is set where declaring it is not the remedy: it is declared, or is a gateway that permits more.
	Advice string `json:"advice,omitempty"`
	// Added is true if it is the doing of the branch under review.
	Added bool `json:"added"`
}

// UnmanagedRule is the id under which an [Unmanaged] server is reported and accepted.
const UnmanagedRule RuleID = "unmanaged-server"

// Context is what a server says of its own version. It is not drift by itself.
type Context struct {
	Server         string `json:"server"`
	VersionBefore  string `json:"version_before,omitempty"`
	VersionAfter   string `json:"version_after,omitempty"`
	ProtocolBefore string `json:"protocol_before,omitempty"`
	ProtocolAfter  string `json:"protocol_after,omitempty"`
}

// Count returns how many changes have an action.
func (p *Plan) Count(action Action) (n int) {
	for _, c := range p.Changes {
		if c.Action == action {
			n++
		}
	}
	return n
}

// Fails reports whether the plan has something at or above a level. A held server
// fails at every level, and a change that blocks calls at all but [Never].
func (p *Plan) Fails(level Risk) bool {
	blocks := slices.ContainsFunc(p.Changes, func(c Change) bool { return c.Blocking })
	return len(p.Held) > 0 || blocks && level != Never || p.Reaches(level)
}

// Reaches reports whether a change or a finding has a risk of level or more.
func (p *Plan) Reaches(level Risk) bool {
	return slices.ContainsFunc(p.Changes, func(c Change) bool { return c.Risk >= level }) ||
		slices.ContainsFunc(p.Findings, func(f Finding) bool { return f.Risk >= level })
}

// Unaccepted returns, sorted, the rules of the critical findings that accepted does not name.
func (p *Plan) Unaccepted(accepted []RuleID) (rules []RuleID) {
	for _, f := range p.Findings {
		if f.Risk == Critical && !slices.Contains(accepted, f.Rule) {
			rules = append(rules, f.Rule)
		}
	}
	slices.Sort(rules)
	return slices.Compact(rules)
}
