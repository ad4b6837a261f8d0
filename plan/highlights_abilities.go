package plan

import (
	"cmp"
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
	ability.DestroysMany:    {Destroys, "can now change or delete many things at once"},
	ability.SaysDestructive: {Destroys, "is now marked as destructive"},
}

// longestName is the length at which a server's word is cut in a highlight.
const longestName = 60

// abilities adds what a tool can do and could not before. With before nil, that is all that it can.
func (h *highlighter) abilities(before, after *exact.Node, details []Detail) {
	wholes := gained(ability.OfTool(after), ability.OfTool, before, nil)
	sameInput := exact.SameText(before.Get("inputSchema").JSON(), after.Get("inputSchema").JSON())
	if sameInput && len(wholes) == 0 {
		return
	}
	parameters := ability.OfParameters(after)
	// A parameter, new or old, says the same more exactly. It cannot say that a tool deletes or reveals.
	told := make(map[HighlightKind]bool)
	for _, u := range parameters {
		told[abilities[u.Ability].kind] = true
	}
	var uses []ability.Use
	if !sameInput {
		uses = gained(parameters, ability.OfParameters, before, details)
	}
	for _, u := range wholes {
		kind := abilities[u.Ability].kind
		if !told[kind] || u.Ability == ability.Deletes || u.Ability == ability.RevealsSecrets {
			uses = append(uses, u)
			told[kind] = true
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

// gained returns the uses that before does not have. A parameter that
// is renamed, or takes the place of another with the same ability, gains nothing.
func gained(
	uses []ability.Use, usesOf func(*exact.Node) []ability.Use, before *exact.Node, details []Detail,
) []ability.Use {
	if len(uses) == 0 || before == nil {
		return uses
	}
	newNames := make(map[string]string)
	for _, d := range details {
		if d.Rule == parameterRenamed.ID {
			newNames[exact.Text(d.Before)] = exact.Text(d.After)
		}
	}
	// Whether a path is read or written is a guess, which rewording alone may change.
	family := func(u ability.Use) ability.Ability {
		if abilities[u.Ability].kind == Files {
			return ability.TakesPath
		}
		return u.Ability
	}
	type named struct {
		family    ability.Ability
		parameter string
	}
	unmatched := make(map[named]int)
	replaceable := make(map[ability.Ability]int)
	for _, u := range usesOf(before) {
		unmatched[named{family(u), cmp.Or(newNames[u.Parameter], u.Parameter)}]++
		replaceable[family(u)]++
	}

	var strangers, gains []ability.Use
	for _, u := range uses {
		same := named{family(u), u.Parameter}
		if unmatched[same] == 0 {
			strangers = append(strangers, u)
			continue
		}
		unmatched[same]--
		replaceable[family(u)]--
	}
	for _, u := range strangers {
		if replaceable[family(u)] == 0 {
			gains = append(gains, u)
			continue
		}
		replaceable[family(u)]--
	}
	return gains
}
