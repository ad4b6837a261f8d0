package ability

import (
	"github.com/mcpctl/mcpctl/internal/exact"
)

// Lists of words that tools and parameters are both judged by.
const (
	languages = "javascript js typescript python shell bash powershell applescript lua ruby terminal cli"
	dialects  = "sql graphql cypher sparql promql kql soql gremlin"
	running   = "run runs execute executes exec eval evaluate evaluates invoke invokes call calls dispatch dispatches"
	deleting  = "delete deletes deleting remove removes destroy destroys purge purges wipe wipes erase erases " +
		"truncate prune uninstall rm"
	overwriting = "overwrite overwrites overwriting discard discards irreversible permanently"
	notifying   = "notify notifies notification notifications alert alerts webhook subscribe"
)

// A tool is what a definition says of itself as a whole.
type tool struct {
	name, summary, description text
	readOnly, destructive      bool
}

func toolOf(definition *exact.Node) tool {
	annotations := definition.Get("annotations")
	description := definition.Get("description").Text()
	readOnly := annotations.Get("readOnlyHint").Kind() == 't'
	return tool{
		name:        textOf(definition.Get("name").Text()),
		summary:     summaryOf(description),
		description: textOf(description),
		readOnly:    readOnly,
		destructive: !readOnly && annotations.Get("destructiveHint").Kind() == 't',
	}
}

// OfTool returns what a tool's name, description and annotations say that it can do.
func OfTool(definition *exact.Node) (uses []Use) {
	t := toolOf(definition)
	for _, a := range []Ability{t.runs(), t.reveals(), t.files(), t.destroys()} {
		if a != None {
			uses = append(uses, Use{Ability: a})
		}
	}
	if t.destructive {
		uses = append(uses, Use{Ability: SaysDestructive})
	}
	return uses
}

func (t tool) runs() Ability {
	opening := t.summary.first(8)
	names := func(objects string) bool { return t.name.has(running) && t.name.has(objects) }
	says := func(objects string) bool { return opening.first(3).has(running) && opening.has(objects) }
	switch {
	case t.name.first(1).has("get list"):
		return None
	case names(dialects), says(dialects):
		return RunsQuery
	case names("tool tools operation"), says("any_tool a_tool another_tool other_tools any_operation"),
		opening.first(1).has("execute executes invoke invokes dispatch dispatches") && opening.has("tool tools") &&
			!opening.has("this_tool"):
		return RunsTools
	case names("code command commands cmd script " + languages), t.name.is("exec eval shell bash"),
		says("code command commands script " + languages), t.summary.has("arbitrary_code arbitrary_commands"):
		return RunsCode
	}
	return None
}

func (t tool) reveals() Ability {
	const (
		secrets = "secret secrets credential credentials password passwords cookie cookies api_key api_keys " +
			"access_token private_key environment_variables env_vars"
		reading = "get gets return returns list lists read reads print prints show shows retrieve retrieves " +
			"export exports dump dumps fetch fetches reveal reveals"
	)
	opening := t.summary.first(8)
	hasHeaders := opening.has("headers") && t.summary.has("request requests http response")
	isNamed := t.name.has(reading) && t.name.has("env "+secrets)
	if isNamed || opening.first(2).has(reading) && (opening.has(secrets) || hasHeaders) {
		return RevealsSecrets
	}
	return None
}

func (t tool) files() Ability {
	if t.description.has("local_file local_files local_path local_paths local_filesystem local_disk") {
		return TakesPath
	}
	return None
}

func (t tool) destroys() Ability {
	const stores = "table database collection index schema all cache data history"
	verb := t.summary.first(2)
	switch {
	case t.name.first(1).has("get list"):
		return None
	case t.name.has(deleting + " kill terminate"), verb.has(deleting),
		t.name.has("drop clear flush") && t.name.has(stores):
		return Deletes
	case t.readOnly:
		return None
	case t.summary.has("or_delete and_delete delete_a delete_or or_remove"):
		return Deletes
	case t.summary.has(overwriting):
		return Overwrites
	}
	return None
}
