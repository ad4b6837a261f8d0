package plan_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// kindsOf returns the kinds of a plan's highlights, but for the grant that each new tool of these tests has.
func kindsOf(p *plan.Plan) string {
	var kinds []string
	for _, h := range p.Highlights {
		if h.Kind != plan.Grant {
			kinds = append(kinds, string(h.Kind))
		}
	}
	return strings.Join(slices.Compact(kinds), " ")
}

func TestAbilitiesOfANewTool(t *testing.T) {
	for _, test := range []struct{ name, description, properties, want string }{
		{"t", "", `"command":{"type":"string"}`, "code"},
		{"t", "", `"body":{"description":"Python source code."}`, "code"},
		{"t", "", `"query":{"description":"A SQL statement."}`, "code"},
		{"t", "Executes a shell command.", ``, "code"},
		{"t", "", `"query":{"description":"What to search for."}`, ""},
		{"t", "", `"code":{"description":"A country code."},"command":{"enum":["up"]}`, ""},
		{"t", "", `"tool":{"type":"string"},"arguments":{"type":"object"}`, "door"},
		{"t", "", `"operationId":{"type":"string"},"params":{}`, "door"},
		{"t", "", `"name":{"description":"The tool to use."},"arguments":{}`, "door"},
		{"t", "", `"method":{"enum":["GET"]},"path":{}`, "door"},
		{"t", "", `"name":{"description":"Of the prompt."},"arguments":{}`, ""},
		{"t", "", `"cookies":{"type":"array","items":{"properties":{"value":{}}}}`, "secrets"},
		{"t", "", `"action":{"enum":["start"]},"params":{}`, ""},
		{"t", "", `"options":{"properties":{"outputPath":{"type":"string"}}}`, "files"},
		{"t", "", `"source":{"anyOf":[{"type":"string"},{"type":"null"}],"description":"A local file."}`, "files"},
		{"t", "", `"owner":{},"repo":{},"path":{}`, ""},
		{"t", "", `"path":{"description":"The API endpoint."},"files":{"type":"boolean"}`, ""},
		{"t", "", `"target":{"type":"string","format":"uri"}`, "network"},
		{"send_note", "", `"to":{"type":"array","items":{"type":"string"}}`, "network"},
		{"convert", "", `"to":{"type":"string"}`, ""},
		{"t", "", `"apiKey":{},"headers":{"type":"object"}`, "secrets"},
		{"t", "Returns all environment variables.", ``, "secrets"},
		{"t", "", `"page_token":{},"max_tokens":{"type":"integer"},"key":{}`, ""},
		{"purge_queue", "", ``, "destroys"},
		{"t", "", `"mode":{"enum":["list","delete"]}`, "destroys"},
		{"list_deleted", "Lists what a delete left.", ``, ""},
		{"drag_and_drop", "", ``, ""},
		{"t", "", `"removeComments":{"type":"boolean"},"truncate_lines":{"type":"boolean"}`, ""},
		{"t", "", `"removeVolumes":{"type":"boolean"}`, "destroys"},
		{"t", "", `"purgeLogs":{"type":"boolean"}`, "destroys"},
		{"t", "", `"skip_paths":{"description":"Glob patterns for the URLs to skip."}`, ""},
		{"t", "", `"skip_paths":{"description":"Glob patterns for the files to skip."}`, "files"},
		{"t", "", `"code":{},"language":{"enum":["python","ruby"]}`, "code"},
		{"t", "", `"code":{},"language":{"enum":["en","fr"]}`, ""},
		{"t", "", `"email":{},"alertLevel":{}`, "network"},
		{"t", "", `"email":{"description":"Where the receipt is sent."}`, "network"},
		{"find_member", "", `"email":{}`, ""},
	} {
		definition := `{"name":"` + test.name + `","description":"` + test.description + `",` +
			input(`"properties":{`+test.properties+`}`) + `}`
		if got := kindsOf(plan.Diff(lockOf(), lockOf(definition))); got != test.want {
			t.Errorf("%s: got %q, want %q", definition, got, test.want)
		}
	}
}

func TestTheWordsOfAnAbility(t *testing.T) {
	const all = `"properties":{"allRegions":{"type":"boolean"}}`
	for members, want := range map[string]string{
		input(`"properties":{"file":{"description":"The name of a new or existing file to save it in."}}`): "write",
		input(all) + `,"annotations":{"destructiveHint":true}`:                                             "many things",
		input(all): "is now allowed",
	} {
		highlights := plan.Diff(lockOf(), lockOf(tool(members))).Highlights
		if last := highlights[len(highlights)-1]; !strings.Contains(last.Message, want) {
			t.Errorf("%s: got %q, want %q in it", members, last.Message, want)
		}
	}
}

func TestALongCommandKeepsItsEnds(t *testing.T) {
	next := lockOf(tool(``))
	next.Servers["s"].Launch.Stdio.Args = []state.Template{state.Template(strings.Repeat("/é", 90) + "/main.js")}
	got := plan.Diff(lockOf(tool(``)), next).Highlights[0].Message
	if !strings.HasPrefix(got, `now runs "x /é`) || !strings.Contains(got, "…") || !strings.HasSuffix(got, `/main.js"`) {
		t.Errorf("got %s", got)
	}
}

func TestARemovedServerBreaks(t *testing.T) {
	all := plan.Diff(lockOf(tool(``)), new(state.Lock)).Highlights
	if len(all) == 0 || all[0].Kind != plan.Breaks || all[0].Item != state.KindServer || all[0].Message != "is gone" {
		t.Errorf("got %+v", all)
	}
}

func TestOnlyWhatIsGainedIsHighlighted(t *testing.T) {
	properties := func(members string) string { return input(`"properties":{` + members + `}`) }
	for _, test := range []struct{ before, after, want string }{
		{properties(`"path":{}`), properties(`"path":{"description":"Where to save."}`), ""},
		{properties(`"path":{}`), properties(`"path":{},"url":{}`), "network"},
		{properties(`"file":{"type":"string"}`), properties(`"filePath":{"type":"string"}`), "breaks"},
		{param(`"description":"A name."`), param(`"description":"A name or a local file."`), "files"},
		{properties(`"command":{"enum":["ls"]}`), properties(`"command":{}`), "code"},
		{input(``), input(`"$defs":{"unused":{"properties":{"url":{}}}}`), ""},
		{`"annotations":{"readOnlyHint":true}`, ``, "destroys"},
		{`"description":"Shows a page."`, `"description":"Shows a page or a local file."`, "files"},
		{properties(`"path":{}`), properties(`"path":{}`) + `,"description":"Shows a local file."`, ""},
		{param(`"default":1`), param(`"default":2`), "breaks"},
		{`"description":"Adds a number."`, `"description":"Adds an integer."`, ""},
	} {
		if got := kindsOf(plan.Diff(lockOf(tool(test.before)), lockOf(tool(test.after)))); got != test.want {
			t.Errorf("%s to %s: got %q, want %q", test.before, test.after, got, test.want)
		}
	}
}

func TestHighlightsOfADeclaration(t *testing.T) {
	retime := func(timeout state.Duration) func(*state.Server) {
		return func(s *state.Server) {
			policy := s.Policies["t"]
			policy.Timeout += timeout
			s.Policies["t"] = policy
		}
	}
	for want, edit := range map[string]func(*state.Server){
		`access: now runs "x -v"`:          func(s *state.Server) { s.Launch.Stdio.Args = []state.Template{"-v"} },
		"access: changes /stdio/dir":       func(s *state.Server) { s.Launch.Stdio.Dir = "a" },
		"access: runs other code":          func(s *state.Server) { s.Pins.Files = map[string]string{"a": "b"} },
		"grant: has a looser policy":       retime(1),
		"breaks: has a tighter policy":     retime(-1),
		"breaks: is no longer allowed":     func(s *state.Server) { s.Policies = nil },
		"breaks: is confined more closely": func(s *state.Server) { s.Launch.Stdio.Sandbox = new(state.Sandbox) },
		"access: now gets the credential A": func(s *state.Server) {
			s.Launch.Stdio.Env = map[string]state.Template{"B": "${env:A}"}
		},
	} {
		next := lockOf(tool(``))
		edit(next.Servers["s"])
		all := plan.Diff(lockOf(tool(``)), next).Highlights
		if len(all) == 0 || string(all[0].Kind)+": "+all[0].Message != want {
			t.Errorf("got %+v, want %s first", all, want)
		}
	}
}

func TestTheManualHasEachKind(t *testing.T) {
	var rows string
	for _, kind := range plan.HighlightKinds() {
		rows += "| `" + string(kind) + "` | " + kind.Summary() + " |\n"
	}
	page, err := os.ReadFile("../docs/plans.md")
	if err != nil || !strings.Contains(string(page), "|\n"+rows) {
		t.Errorf("docs/plans.md (%v) should have these rows:\n%s", err, rows)
	}
}
