package hclconfig_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/state"
)

func checkBlock(kind, name, condition string) string {
	return fmt.Sprintf("check %q %q {\ncondition = %s\nerror_message = \"no\"\n}\n", kind, name, condition)
}

func loadPolicy(t testing.TB, source string) (*hclconfig.Checks, error) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "policy.hcl")
	if err := os.WriteFile(name, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	return hclconfig.LoadPolicy(name)
}

func mustLoadPolicy(t testing.TB, source string) *hclconfig.Checks {
	t.Helper()
	checks, err := loadPolicy(t, source)
	if err != nil {
		t.Fatalf("%s\n%v", source, err)
	}
	return checks
}

func checkedLock() *state.Lock {
	return &state.Lock{Servers: map[string]*state.Server{
		"child": {
			Launch: state.Launch{Stdio: &state.Stdio{
				Command: "npx", Args: []state.Template{"pkg", "--password=hunter2hunter2", "${env:TOKEN}"},
				Env:        map[string]state.Template{"NODE_OPTIONS": "-r ./x"},
				InheritEnv: []string{"AWS_SECRET_ACCESS_KEY", "LANG"}, Sandbox: &state.Sandbox{Hosts: []string{"a.example"}},
			}},
			Pins:      state.Pins{Package: state.Package{Spec: "pkg", Name: "pkg", Version: "1.2.3"}},
			Options:   state.Options{Owner: "platform"},
			Allowlist: state.Allowlist{Allow: map[string]state.Allow{"Drop*": {Effects: []state.Effect{state.Destructive}}}},
			Policies: map[string]state.Policy{
				"Drop_all": {
					Effects: []state.Effect{state.Destructive}, Reason: "SEC-1", Expires: "2030-01-01", Confirm: true,
					Groups: []string{"ops"}, Arguments: map[string]state.Limit{"path": {}},
				},
				"old": {Undecided: true},
			},
			Catalog: state.Catalog{Tools: state.Definitions{
				"Drop_all": []byte(`{"description": "Drops CAFE\u0301.", "annotations": {"destructiveHint": true, "title": "T"},
					"inputSchema": {"$ref": "#/$defs/a", "$defs": {"a": {"properties": {"path": {}, "force": {}}}}}}`),
				"old":    []byte(`{"description": 7, "annotations": {"readOnlyHint": "true"}, "inputSchema": []}`),
				"denied": []byte(`{}`),
			}},
		},
		"web.eu": {
			Launch:    state.Launch{SSE: &state.Endpoint{URL: "https://API.Example.com.:8443/${env:KEY}"}, Forward: []state.Input{state.Roots}},
			Options:   state.Options{Shared: true},
			Allowlist: state.Allowlist{Prompts: []string{"p*"}, Resources: []string{"docs://*"}},
			Policies:  map[string]state.Policy{"get": {}},
			Catalog:   state.Catalog{Tools: state.Definitions{"get": []byte(`{"annotations": {"readOnlyHint": true}}`)}},
		},
	}}
}

// Each condition holds for the subjects that are named, and fails for the others.
func TestWhatACheckSees(t *testing.T) {
	lock := checkedLock()
	subjects := map[string][]string{"server": {"child", "web.eu"}, "tool": {"Drop_all", "old", "get"}}
	for _, test := range []struct{ kind, condition, holds string }{
		{"tool", `false`, ""},
		{"server", `server.env == ["NODE_OPTIONS"]`, "child"},
		{"server", `server.env == [] && server.forward == ["roots"] && server.shared`, "web.eu"},
		{"server", `server.prompts == ["p*"] && server.resources == ["docs://*"]`, "web.eu"},
		{"tool", `tool.name == "get" && server.name == "web.eu"`, "get"},
		{"tool", `tool["description"] == ""`, "old get"},
		{"tool", `strcontains(lower(tool.description), "café")`, "Drop_all"},
		{"tool", `tool.title == "T"`, "Drop_all"},
		{"tool", `tool.effects == []`, "get"},
		{"tool", `tool.effects == ["mutation"]`, "old"},
		{"tool", `length(setintersection(tool.effects, ["mutation", "destructive"])) == 0`, "get"},
		{"tool", `tool.declares_effects`, "Drop_all"},
		{"tool", `tool.confirm && tool.reason == "SEC-1" && tool.expires == "2030-01-01"`, "Drop_all"},
		{"tool", `tool.groups == ["ops"] && tool.limited == ["path"]`, "Drop_all"},
		{"tool", `tool.parameters == ["path", "force"]`, "Drop_all"},
		{"tool", `alltrue([for p in tool.parameters : contains(tool.limited, p)])`, "old get"},
		{"tool", `anytrue([for p in tool.parameters : startswith(p, "fo")])`, "Drop_all"},
		{"tool", `try(tool.annotations.readOnlyHint, false)`, "get"},
		{"tool", `!lookup(tool.annotations, "destructiveHint", false)`, "old get"},
		{"tool", `!tool.annotations.destructiveHint`, ""}, // what cannot be worked out fails
		{"tool", `tool.name == "get" ? null : true`, "Drop_all old"},
		{"server", `server.transport == "sse" && server.host == "api.example.com"`, "web.eu"},
		{"server", `server.owner == "platform" && server.command == "npx" && server.host == ""`, "child"},
		{"server", `server.package == "pkg" && server.version == "1.2.3" && server.pinned`, "child"},
		{"server", `contains(server.args, "$${env:TOKEN}") && !strcontains(join("", server.args), "hunter2")`, "child"},
		{"server", `server.credentials == ["AWS_SECRET_ACCESS_KEY", "TOKEN"]`, "child"},
		{"server", `server.credentials == ["KEY"]`, "web.eu"},
		{"server", `server.sandboxed && server.sandbox.required && server.sandbox.hosts == ["a.example"]`, "child"},
		{"server", `length(server.sandbox.write) == 0`, "child"},
		{"server", `server.sandbox == null`, "web.eu"},
	} {
		holding := slices.Clone(subjects[test.kind])
		for _, f := range mustLoadPolicy(t, checkBlock(test.kind, "c", test.condition)).Run(lock, nil) {
			holding = slices.DeleteFunc(holding, func(s string) bool { return s == f.Name || s == f.Server })
			if f.Name == "denied" {
				t.Errorf("%s sees a tool that is not allowed", test.condition)
			}
		}
		if got := strings.Join(holding, " "); got != test.holds {
			t.Errorf("%s holds for %q, want %q", test.condition, got, test.holds)
		}
	}
}

func TestMistakesInChecks(t *testing.T) {
	tool := func(condition string) string { return checkBlock("tool", "c", condition) }
	for _, test := range []struct{ source, want string }{
		{tool(`tool.efects == []`), `Did you mean "effects"`},
		{tool(`try(tool["efects"], []) == []`), `Did you mean "effects"`},
		{tool(`true || can(server.sandbox.host)`), `Did you mean "hosts"`},
		{tool(`!try(tool.annotations.destructive_hint, false)`), `Did you mean "destructiveHint"`},
		{tool(`!lookup(tool.annotations, "destructive", false)`), `no attribute "destructive"`},
		{tool(`lookup(tool, "efects", []) == []`), `cannot be used whole`},
		{tool(`!can(tools.name)`), `Did you mean "tool"`},
		{tool(`!can(local.nothing)`), `local.nothing is not declared`},
		{tool(`!can(regx("a", tool.name))`), `Did you mean "regex"`},
		{tool(`!can(regex("(", tool.name))`), `Invalid pattern`},
		{tool(`!can(regex("(a)(?P<b>b)", tool.name))`), `Invalid pattern`},
		{tool(`!can(regex(tool.name))`), `Not enough function arguments`},
		{tool(`!can(regex("a", tool.parameters))`), `Invalid function argument`},
		{tool(`!contains(tool.effects, "destrutive")`), `Did you mean "destructive"`},
		{tool(`length(setintersection(local.e, tool.effects)) == 0`) + `locals { e = ["write"] }`, `never has "write"`},
		{tool(`!contains(["destructive"], tool.effects)`), `Use setintersection`},
		{tool(`tool.effects != "destructive"`), `use contains`},
		{tool(`tool.reason != null`), `never null`},
		{tool(`tool.confirm != "false"`), `never equals a string`},
		{tool(`"https" != server.transport`), `never has "https"`},
		{tool(`alltrue([for e in tool.effects : e != "destrutive"])`), `Did you mean "destructive"`},
		{tool(`!anytrue([for e in tool.effects : contains(["write"], e)])`), `never has "write"`},
		{tool(`!contains(server.forward, "samping")`), `Did you mean "sampling"`},
		{tool(`server.host != "Bad.example.com"`), `server.host never is "Bad.example.com"`},
		{tool(`server.host != "bad.example.com:8443"`), `without a scheme`},
		{tool(`!contains(["ok.example", "https://bad.example"], server.host)`), `never is "https://bad.example"`},
		{tool(`!contains(["*.bad.example"], server.host)`), `use endswith`},
		{tool(`!contains(["delete_*"], tool.name)`), `use startswith`},
		{tool(`tool.effects`), `must be a bool`},
		{tool(`path.cwd != ""`), `a reference starts with tool`},
		{checkBlock("server", "c", `tool.name != ""`), `write check "tool"`},
		{checkBlock("tools", "c", `true`), `each "tool", or each "server"`},
		{checkBlock("tool", "a b", `true`), `Invalid check name`},
		{tool(`true`) + tool(`false`), `Duplicate check block`},
		{`check "tool" "c" { condition = true }`, `"error_message" is required`},
		{strings.Replace(tool(`true`), `"no"`, `"${tool.nme}"`, 1), `Did you mean "name"`},
		{`variable "v" { default = 1 }`, `"variable" are not expected`},
		{`locals { a = 1 }`, `no check block`},
	} {
		if _, err := loadPolicy(t, test.source); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s\ngave %v, want %s", test.source, err, test.want)
		}
	}
}

// In brackets a condition has no shortcut, so HCL works out all of it.
func TestShortcutsAgreeWithHCL(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	text := func() string {
		return fmt.Sprintf(pick("%s", "lower(%s)", "upper(%s)"),
			pick("tool.name", "tool.description", "tool.reason", "server.name", "server.owner", "server.package"))
	}
	word := func() string {
		return pick(`""`, `"get"`, `"drop_all"`, `"Drop"`, `"café."`, `"cafe\u0301"`, `"child"`, `"path"`, `local.word`)
	}
	var condition func(depth int) string
	condition = func(depth int) string {
		if depth > 0 {
			a, b := condition(depth-1), condition(random.IntN(depth))
			return pick("!("+a+")", "("+a+" && "+b+")", "("+a+" || "+b+")")
		}
		return pick(
			text()+pick(" == ", " != ")+word(), word()+" == "+text(),
			pick("startswith", "endswith", "strcontains")+"("+text()+", "+word()+")",
			"contains("+pick("[%s]", "toset([%s])", `[%s, "old"]`, "[%s, 1]")+", "+text()+")",
			"contains("+pick("tool.parameters", "tool.limited", "server.args")+", "+word()+")",
			"can(regex("+pick(`"^d"`, `"(?i)drop"`, `"(l+)$"`, `""`, `"é"`)+", "+text()+"))",
			"length(regexall("+pick(`"l"`, `"^$"`, `"(x)?"`)+", "+text()+"))"+pick(" == ", " != ", " > ", " <= ")+pick("0", "1"),
			pick("tool.confirm", "server.pinned", "tool.annotations.readOnlyHint", "length(tool.name) > 3"),
			"length("+text()+")"+pick(" < ", " <= ", " > ", " >= ", " == ")+pick("0", "3", "11", "12", "2.5"),
		)
	}
	lock := checkedLock()
	verdicts := func(condition string) (failing []string) {
		source := checkBlock("tool", "c", condition) + `locals { word = "old" }`
		for _, f := range mustLoadPolicy(t, source).Run(lock, []string{"web.eu"}) {
			failing = append(failing, f.Name+": "+f.Message)
		}
		return failing
	}
	sizes := make(map[int]bool)
	for range 600 {
		c := strings.ReplaceAll(condition(random.IntN(4)), "%s", word())
		got, want := verdicts(c), verdicts("["+c+"][0]")
		if !slices.Equal(got, want) {
			t.Errorf("%s fails for %q, and in HCL for %q", c, got, want)
		}
		sizes[len(want)] = true
	}
	if len(sizes) != 4 {
		t.Errorf("the conditions fail only for %v of the 3 tools", sizes)
	}
}

func TestUntriedCodeFailsNoCheckOfIt(t *testing.T) {
	checks := mustLoadPolicy(t, checkBlock("server", "pinned", `server.pinned`)+
		checkBlock("server", "both", `server.pinned && server.owner != ""`))
	if failed := checks.Run(checkedLock(), []string{"web.eu"}); len(failed) != 1 || failed[0].Check != "both" {
		t.Errorf("got %v", failed)
	}
}

func TestACostlyCheckFailsOnlyItsSubject(t *testing.T) {
	const bomb = `length([for a in range(1000) : [for b in range(1000) : [for c in range(1000) : tool.name]]]) > 0`
	condition := `can(` + strings.ReplaceAll(bomb, "1000", "500 * length(tool.parameters)") + `)`
	failed := mustLoadPolicy(t, checkBlock("tool", "c", condition)).Run(checkedLock(), nil)
	if len(failed) != 1 || failed[0].Name != "Drop_all" || !strings.Contains(failed[0].Message, "too costly") {
		t.Errorf("got %v", failed)
	}
	if _, err := loadPolicy(t, checkBlock("tool", "c", bomb)); err == nil || !strings.Contains(err.Error(), "Too costly") {
		t.Errorf("got %v", err)
	}
}

func FuzzChecks(f *testing.F) {
	for _, seed := range []string{
		`tool.name`, `can()`, `contains([]...)`, `lookup(tool.annotations, null, 1)`, `-tool.confirm`, `tool[0]`,
		`contains(null, tool.name)`, `contains({a = "get"}, tool.name)`, `tool.name == null`, `regex(null, "")`,
		`[for tool in [1] : tool][0] == 1`, `server.sandbox["hosts"][9] == ""`, `alltrue([null])`, `tool.name ==`,
	} {
		f.Add(seed)
	}
	for _, seed := range testdraw.Mutants(`!contains(tool.effects, "destructive") || can(regex("^d", lower(tool.name))) && `+
		`length(tool.description) < 9 && alltrue([for p in tool.parameters : lookup(tool.annotations, "readOnlyHint", true)])`, 200) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, condition string) {
		checks, err := loadPolicy(t, checkBlock("tool", "c", condition))
		if err != nil {
			return
		}
		for _, failed := range checks.Run(checkedLock(), nil) {
			if failed.Message == "" || strings.Contains(failed.Message, "goroutine") {
				t.Errorf("got %v", failed)
			}
		}
	})
}

func TestHintsAtMisnamedFiles(t *testing.T) {
	for name, want := range map[string]string{
		"mcpctl.hcl": `Rename it to "main.mcp.hcl"`, "main.MCP.hcl": `Rename it to "main.mcp.hcl"`,
		"mcp.hcl": `Rename it to "main.mcp.hcl"`, "team.mcp.hcl.txt": `Rename it to "team.mcp.hcl"`,
		"terragrunt.hcl": "",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o666); err != nil {
			t.Fatal(err)
		}
		_, err := hclconfig.Load(dir, nil)
		if _, hint, _ := strings.Cut(err.Error(), "\n"); hint != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAGistIsTheSameInEachLoad(t *testing.T) {
	source := checkBlock("server", "c", `contains(local.api.hosts, server.host)`) + `
		credential "c" { env = "C" }
		locals { api = { hosts = ["a.example"], token = credential.c, folder = path.cwd, path = under(path.cwd) } }`
	gist := func(source string) string {
		checks, err := hclconfig.BaseChecks([]hclconfig.File{{Name: "a.mcp.hcl", Text: []byte(source)}}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return checks.Gists()["server c"]
	}
	first, second := gist(source), gist(source)
	if first != second {
		t.Errorf("one check has the gists\n%q and\n%q", first, second)
	}
	if gist(strings.Replace(source, "a.example", "b.example", 1)) == first {
		t.Error("the gist misses a change to the local")
	}
}
