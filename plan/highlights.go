package plan

import (
	"cmp"
	"slices"

	"github.com/mcpctl/mcpctl/state"
)

// A Highlight is something that a reviewer should look at first. It orders a review, and never fails a plan.
type Highlight struct {
	Kind   HighlightKind `json:"kind"`
	Server string        `json:"server"`
	Item   state.Kind    `json:"item"`
	Name   string        `json:"name,omitempty"`
	// Path is a JSON pointer into the item, and is empty for the whole of it.
	Path      string `json:"path"`
	Parameter string `json:"parameter,omitempty"`
	// RenamedFrom is the old name of the parameter, or else of the item.
	RenamedFrom string `json:"renamed_from,omitempty"`
	// Message says what happened in plain words. It is the same wherever the same thing did.
	Message string `json:"message"`
	// Quote has the first words of an order.
	Quote string `json:"quote,omitempty"`
	// Allowed is false for a tool, a prompt or a resource that is not served.
	Allowed bool `json:"allowed"`

	rank int // within its kind; the least comes first
}

// A HighlightKind is a family of highlights.
type HighlightKind string

// The kinds of highlight.
const (
	Access   HighlightKind = "access"
	Grant    HighlightKind = "grant"
	Code     HighlightKind = "code"
	Door     HighlightKind = "door"
	Order    HighlightKind = "order"
	Secrets  HighlightKind = "secrets"
	Files    HighlightKind = "files"
	Network  HighlightKind = "network"
	Destroys HighlightKind = "destroys"
	Breaks   HighlightKind = "breaks"
)

type kindRow struct {
	kind    HighlightKind
	summary string
}

// kinds has the most dangerous first. The order of a brief, the manual and the page's filter all come from it.
var kinds = [...]kindRow{
	{Access, "The server itself has more: a launch, a credential, a sandbox grant or other code."},
	{Grant, "A tool is newly allowed, or its policy is looser."},
	{Code, "A tool or parameter takes code, a command or a database query."},
	{Door, "A tool runs other tools or operations by name."},
	{Order, "New text tells the model to do something beyond using the tool."},
	{Secrets, "A tool takes or returns a credential, a cookie, a header or the environment."},
	{Files, "A parameter takes a local path."},
	{Network, "A parameter takes a URL, a host or a recipient."},
	{Destroys, "A tool deletes, overwrites or changes many things at once."},
	{Breaks, "Calls that worked will fail, or do something else."},
}

// HighlightKinds returns every kind, the most dangerous first.
func HighlightKinds() (all []HighlightKind) {
	for _, row := range kinds {
		all = append(all, row.kind)
	}
	return all
}

// Rank returns the place of k in [HighlightKinds].
func (k HighlightKind) Rank() int {
	return slices.IndexFunc(kinds[:], func(row kindRow) bool { return row.kind == k })
}

// Summary says what a highlight of this kind means.
func (k HighlightKind) Summary() string { return kinds[k.Rank()].summary }

// compare puts what is allowed before the rest, and then the most dangerous first.
func (h Highlight) compare(other Highlight) int {
	switch {
	case h.Allowed && !other.Allowed:
		return -1
	case other.Allowed && !h.Allowed:
		return 1
	}
	return cmp.Or(cmp.Compare(h.Kind.Rank(), other.Kind.Rank()), cmp.Compare(h.rank, other.rank))
}

// A highlighter collects the highlights of one item.
type highlighter struct {
	subject Highlight // what they have in common
	all     []Highlight
}

func newHighlighter(server string, item state.Kind, name string, allowed bool) *highlighter {
	return &highlighter{subject: Highlight{Server: server, Item: item, Name: name, Allowed: allowed}}
}

// add returns the new highlight, for the caller to complete before the next is added.
func (h *highlighter) add(kind HighlightKind, path, message string) *Highlight {
	added := h.subject
	added.Kind = kind
	added.Path = path
	added.Message = message
	h.all = append(h.all, added)
	return &h.all[len(h.all)-1]
}
