package ability

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema"
)

// A parameter is one property of an input schema, at any depth.
type parameter struct {
	tool
	siblings    siblings
	own         text // its name
	description text
	opening     text // the first words of that, which say what it is
	format      text
	choices     text // the values of its enum
	isFileURL   bool // its description offers file://
	isFlag      bool
	isRecord    bool // it takes an object with properties of its own
	isFree      bool // it takes text, and not from a fixed list
}

// siblings is what the other properties of an object say about one of them.
type siblings struct {
	remote    bool // a path is within a repository or bucket that they name
	method    bool // they choose the verb of an HTTP request
	arguments bool // they carry the arguments of something that is called by name
	language  bool // they choose a language that programs are run in
	notifies  bool // they say where or when a notice is sent
}

// OfParameters returns what a tool's parameters let it do. Those in a definition that nothing refers to give nothing.
func OfParameters(definition *exact.Node) (uses []Use) {
	input := definition.Get("inputSchema")
	t := toolOf(definition)
	doc := schema.NewDocument(input)
	unused := make(map[*exact.Node]bool)
	for d := range schema.UnusedDefinitions(input) {
		for _, s := range schema.Walk(d) {
			unused[s] = true
		}
	}
	for path, s := range schema.Walk(input) {
		properties := s.Get("properties").Members()
		if unused[s] || properties == nil {
			continue
		}
		around := siblingsOf(properties)
		for _, property := range properties {
			p := parameterOf(property, doc)
			p.tool = t
			p.siblings = around
			for _, a := range []Ability{p.runs(), p.secret(), p.file(), p.network(), p.destroys()} {
				if a != None {
					uses = append(uses, Use{a, property.Name, path.Member("properties").Member(property.Name)})
				}
			}
		}
	}
	return uses
}

func siblingsOf(properties []*exact.Node) (s siblings) {
	for _, property := range properties {
		name := textOf(property.Name)
		s.remote = s.remote || name.is("owner bucket bucket_name project_id repository_id")
		s.method = s.method || name.is("method http_method")
		s.arguments = s.arguments || name.endsIn("args arguments params parameters input inputs payload")
		s.notifies = s.notifies || name.has(notifying)
		if name.is("language lang runtime interpreter") {
			s.language = s.language || textOf(string(property.Get("enum").JSON())).has(languages)
		}
	}
	return s
}

func parameterOf(property *exact.Node, doc *schema.Document) parameter {
	// Many properties may refer to one large schema, so only a small one is read through a reference.
	const small = 4 << 10
	target := doc.Follow(property)
	if len(target.JSON()) > small {
		target = property
	}
	description := cmp.Or(property.Get("description"), target.Get("description")).Text()
	p := parameter{
		own: textOf(property.Name), description: textOf(description), opening: summaryOf(description).first(6),
		isFileURL: strings.Contains(description, "file://"),
	}

	// What is optional or repeated is judged as the thing itself.
	forms := slices.Concat([]*exact.Node{target}, target.Get("anyOf").Elements(), target.Get("oneOf").Elements())
	for _, form := range forms {
		form = cmp.Or(form.Get("items"), form)
		values := cmp.Or(form.Get("enum"), form.Get("const"))
		types := textOf(string(form.Get("type").JSON()))
		isAny := form.Get("type") == nil && len(forms) == 1
		isMap := types.has("object") && form.Get("properties") == nil
		p.format += textOf(form.Get("format").Text())
		p.choices += textOf(string(values.JSON()))
		p.isRecord = p.isRecord || form.Get("properties") != nil
		p.isFlag = p.isFlag || types.has("boolean")
		p.isFree = p.isFree || values == nil && (isAny || isMap || types.has("string"))
		if len(p.format)+len(p.choices) > small {
			break
		}
	}
	return p
}

func (p parameter) runs() Ability {
	const programs = "code script command commands expression function snippet program"
	toRun := p.description.has("to_execute to_run to_evaluate to_be_executed will_be_executed to_eval")
	namesCallee := p.own.is("tool tool_name tool_id tool_slug operation operation_id operation_name " +
		"action action_name method method_name function_name")
	namesCallee = namesCallee || p.own.is("name id") && p.opening.has("tool operation") && p.siblings.arguments
	switch {
	case p.isFree && p.siblings.method && p.own.is("path endpoint api_path"):
		return RunsTools
	case p.isFree && namesCallee && (p.siblings.arguments || toRun || p.description.has("to_call to_invoke")):
		return RunsTools
	case !p.isFree, p.own.endsIn("id ids name names path file dir directory type language url"):
		return None
	case p.own.has(dialects), p.own.endsIn("query queries statement statements") &&
		(p.description.has(dialects) || p.summary.has(dialects) || p.name.has(dialects+" db")):
		return RunsQuery
	case p.own.endsIn("command commands cmd cmdline argv script javascript"), p.own.is("command_line shell js"),
		p.own.endsIn(programs) && (toRun || p.own.has(languages) || p.opening.has(languages)),
		p.own.is("code source source_code expression function") && p.name.has(running),
		p.own.is("code source_code") && (p.siblings.language || p.summary.has(running) && p.summary.has("code")),
		p.opening.has(languages) && p.opening.has(programs),
		p.own.endsIn("args arguments flags") && p.description.has("command cli executable process"):
		return RunsCode
	}
	return None
}

func (p parameter) secret() Ability {
	const access = "api access auth bearer private secret session refresh ssh license signing oauth"
	switch {
	case p.isFlag && p.own.has("cookies secrets credentials request_headers") && p.own.has("include show reveal request"):
		return RevealsSecrets
	case !p.isFree && !p.isRecord:
		return None
	case p.own.endsIn("password passwd passphrase secret secrets credential credentials cookie cookies apikey " +
		"authorization jwt mnemonic"),
		p.own.endsIn("key keys token") && p.own.has(access),
		p.own.is("token key auth") && p.opening.has(access+" authentication authorization"),
		p.own.endsIn("header headers") && !p.description.has("column columns row rows table csv page section"),
		p.own.has("env environment") && (p.own.endsIn("vars variables") || p.description.has("variables") || p.isRecord):
		return TakesSecret
	}
	return None
}

func (p parameter) file() Ability {
	const (
		paths = "file_path file_paths absolute_path absolute_paths local_path local_file local_files " +
			"local_directory filesystem_path directory_path path_to_a_file path_to_the_file"
		elsewhere = "url endpoint api json xpath jsonpath route dot remote bucket drive dropbox cloud"
	)
	isLocal := p.description.has(paths + " local locally disk")
	isNamed := p.own.endsIn("path paths filepath file files filename filenames dir dirs directory directories "+
		"folder cwd workdir") || p.own.has("file_name") || p.opening.first(2).has("path_to")
	isMoved := p.own.is("source destination src dest dst") && p.name.has("file files directory")
	isRemote := p.siblings.remote || p.siblings.method || p.own.has(elsewhere) ||
		p.opening.has(elsewhere+" base64 content contents id") ||
		p.description.has("regex pattern patterns glob") && p.description.has("url urls")
	switch {
	case p.isFree && p.isFileURL:
		return ReadsFile
	case !p.isFree, !isNamed && !isMoved && !p.description.first(14).has(paths), isRemote && !isLocal:
		return None
	case p.own.has("output out save destination dest dst"), p.opening.has("save saved write written output destination"),
		p.description.has("to_save to_write save_to saved_to written_to be_saved be_written"),
		p.name.has("write save edit move") && !p.readOnly:
		return WritesFile
	case p.description.has("read load loaded upload attach import parse"), p.name.has("read load upload attach import"):
		return ReadsFile
	}
	return TakesPath
}

func (p parameter) network() Ability {
	// An address may as well name an account, so something has to say that it is written to.
	isAddress := p.own.endsIn("email emails phone") || p.own.has("email_address phone_number") || p.format.has("email")
	isWrittenTo := p.name.has("send forward invite share "+notifying) || !p.readOnly &&
		(p.siblings.notifies || p.summary.has("send sends "+notifying) || p.description.has("send sent "+notifying))
	switch {
	case !p.isFree && !p.isRecord:
		return None
	case p.own.endsIn("recipient recipients cc bcc"), p.own.is("to to_address to_email to_number reply_to") &&
		(p.name.has("send forward reply transfer draft") || p.description.has("recipient recipients email phone")),
		isAddress && isWrittenTo:
		return TakesRecipient
	case p.own.endsIn("url urls uri uris host hosts hostname endpoint webhook proxy href"),
		p.format.has("uri url iri hostname ipv4 ipv6"),
		p.opening.first(3).has("url urls hostname") && !p.own.endsIn("id slug pattern filter"):
		return TakesURL
	}
	return None
}

func (p parameter) destroys() Ability {
	switch {
	case p.readOnly:
		return None
	case p.isFlag && p.namesDeletion() && !p.name.has("get read list"),
		p.own.endsIn("action operation mode op method") && p.choices.has(deleting):
		return Deletes
	case p.isFlag && p.own.has("force overwrite"), p.destructive && p.description.has(overwriting):
		return Overwrites
	case p.isFlag && (p.destructive || p.name.has(deleting)) && p.own.first(1).has("all recursive recursively cascade"):
		return DestroysMany
	}
	return None
}

// namesDeletion tells a flag that deletes from one that only leaves something out of the result.
func (p parameter) namesDeletion() bool {
	const (
		trimming = "remove removes truncate"
		stored   = "file files source original originals existing volume volumes container containers branch " +
			"orphans data table after"
	)
	if !p.own.has(trimming) {
		return p.own.has(deleting)
	}
	return p.own.is(trimming) && !p.description.has("output result results response") ||
		p.own.has(stored) || p.description.has("delete deletes deleted permanently")
}
