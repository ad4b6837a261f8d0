package plan

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/ability"
	"github.com/mcpctl/mcpctl/internal/text/prose"
)

// abilities gives each ability its kind and its words.
var abilities = [...]struct {
	kind    HighlightKind
	message string
}{
	ability.RunsCode:        {Code, "can now run code or a command"},
	ability.RunsQuery:       {Code, "can now run a database query"},
	ability.RunsTools:       {Door, "can now run other tools or operations by name"},
	ability.RevealsSecrets:  {Secrets, "can now return credentials, headers or the environment"},
	ability.TakesSecret:     {Secrets, "can now take a credential, cookie or header"},
	ability.WritesFile:      {Files, "can now write a local file"},
	ability.ReadsFile:       {Files, "can now read a local file"},
	ability.TakesPath:       {Files, "can now take a local path"},
	ability.TakesURL:        {Network, "can now reach a URL or host"},
	ability.TakesRecipient:  {Network, "can now send to a recipient"},
	ability.Deletes:         {Destroys, "can now delete"},
	ability.Overwrites:      {Destroys, "can now overwrite or force"},
	ability.SaysDestructive: {Destroys, "is now marked as destructive"},
}

// longestName is the length at which a server's word is cut in a highlight.
const longestName = 60

// abilities adds what a tool can do and could not before. With before nil, that is all that it can.
func (h *highlighter) abilities(before, after *exact.Node) {
	var uses []ability.Use
	if !exact.SameText(before.Get("inputSchema").JSON(), after.Get("inputSchema").JSON()) {
		uses = gained(ability.OfParameters, before, after)
	}
	for _, whole := range gained(ability.OfTool, before, after) {
		// A parameter says the same more exactly.
		kind := abilities[whole.Ability].kind
		sameKind := func(u ability.Use) bool { return abilities[u.Ability].kind == kind }
		if whole.Ability == ability.Deletes || !slices.ContainsFunc(uses, sameKind) {
			uses = append(uses, whole)
		}
	}
	for _, u := range uses {
		path := u.Path.Brief()
		if strings.HasPrefix(path, "/") {
			path = "/inputSchema" + path
		}
		added := h.add(abilities[u.Ability].kind, path, abilities[u.Ability].message)
		added.Parameter = prose.Clip(u.Parameter, longestName)
		added.rank = int(u.Ability)
	}
}

// gained returns the uses that after has beyond those of before. A parameter
// that takes the place of another with the same ability gains nothing.
func gained(usesOf func(*exact.Node) []ability.Use, before, after *exact.Node) []ability.Use {
	uses := usesOf(after)
	if len(uses) == 0 || before == nil {
		return uses
	}
	type named struct {
		ability   ability.Ability
		parameter string
	}
	unmatched := make(map[named]int)
	replaceable := make(map[ability.Ability]int)
	for _, u := range usesOf(before) {
		unmatched[named{u.Ability, u.Parameter}]++
		replaceable[u.Ability]++
	}
	uses = slices.DeleteFunc(uses, func(u ability.Use) bool {
		return take(unmatched, named{u.Ability, u.Parameter}) && take(replaceable, u.Ability)
	})
	return slices.DeleteFunc(uses, func(u ability.Use) bool { return take(replaceable, u.Ability) })
}

// take counts one off, and reports whether there was one.
func take[K comparable](counts map[K]int, key K) bool {
	counts[key]--
	return counts[key] >= 0
}
