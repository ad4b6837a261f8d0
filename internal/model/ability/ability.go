// Package ability tells what a tool can do, from its names, formats, annotations and words together.
// It reads what a server says of itself, so it guides a review and proves nothing.
package ability

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/prose"
	"github.com/mcpctl/mcpctl/internal/text/words"
)

// An Ability is something that a reviewer should know a tool to have.
type Ability int

// The abilities. Within a family, the graver comes first.
const (
	None Ability = iota
	RunsCode
	RunsQuery
	RunsTools
	RevealsSecrets
	TakesSecret
	WritesFile
	ReadsFile
	TakesPath
	TakesURL
	TakesRecipient
	Deletes
	Overwrites
	DestroysMany
	SaysDestructive
)

// A Use is an ability, and the place in a tool that gives it.
type Use struct {
	Ability Ability
	// Parameter is empty for an ability of the tool as a whole.
	Parameter string
	Path      *exact.Path
}

// A text is the words of a name or a description, in lower case, with a space on either side of each.
type text string

// textOf reads only the start of a long text: that is where a description says what it describes.
func textOf(s string) text {
	const longest = 400 // bytes
	start, _ := prose.Start(s, longest)
	return text(" " + strings.Join(words.Split(start), " ") + " ")
}

// summaryOf returns the first sentence of a description.
func summaryOf(description string) text {
	for sentence := range prose.Sentences(description) {
		return textOf(sentence)
	}
	return textOf("")
}

// has reports whether t holds any of a list of words. In the list, _ joins the words of a phrase.
func (t text) has(list string) bool {
	for item := range strings.FieldsSeq(list) {
		first, _, _ := strings.Cut(item, "_")
		if strings.Contains(string(t), first) && strings.Contains(string(t), " "+strings.ReplaceAll(item, "_", " ")+" ") {
			return true
		}
	}
	return false
}

// first returns the first n words of t.
func (t text) first(n int) text {
	all := strings.Fields(string(t))
	return text(" " + strings.Join(all[:min(len(all), n)], " ") + " ")
}

// endsIn reports whether the last word of t, which in a name says what is named, is in a list.
func (t text) endsIn(list string) bool {
	trimmed := strings.TrimSpace(string(t))
	return slices.Contains(strings.Fields(list), trimmed[strings.LastIndexByte(trimmed, ' ')+1:])
}

// is reports whether all of t is one item of a list.
func (t text) is(list string) bool {
	return slices.Contains(strings.Fields(list), strings.ReplaceAll(strings.TrimSpace(string(t)), " ", "_"))
}
