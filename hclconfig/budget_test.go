package hclconfig_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/hclconfig"
)

// lines repeats a text n times, with its number in place of @ and the next number in place of ^.
func lines(n int, format string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.NewReplacer("@", strconv.Itoa(i), "^", strconv.Itoa(i+1)).Replace(format) + "\n")
	}
	return b.String()
}

// local returns a configuration that evaluates expr, in which local.r is 1,000 numbers and local.s 100 KB of text.
func local(expr string) string {
	return "locals {\nr = range(1000)\ns = replace(format(\"%100000s\", \"\"), \" \", \"a\")\nx = " + expr + "\n}"
}

// chain returns n locals, each made from the one before.
func chain(n int, first, next string) string {
	return "locals {\nl0 = " + first + "\n" + lines(n, "l^ = "+next) + "}"
}

func nested(n int, open, inner, end string) string {
	return strings.Repeat(open, n) + inner + strings.Repeat(end, n)
}

const (
	steps     = "5,000,000 steps"
	operators = "1,000 operators"
	levels    = "256 levels"
	digits    = "1,000 digits"
	tripleFor = "[for a in local.r : [for b in local.r : [for c in local.r : 1]]]"
)

func TestLimits(t *testing.T) {
	often := func(expr string) string { return local("[for a in local.r : [for b in local.r : " + expr + "]]") }
	variable := func(typ, value string) string {
		return "variable \"v\" {\ntype = " + typ + "\ndefault = " + value + "\n}"
	}
	hundred := "[" + strings.Repeat("{},", 100) + "]"
	for name, test := range map[string]struct{ source, want string }{
		"doubling text":    {chain(60, `"ab"`, `"${local.l@}${local.l@}"`), steps},
		"doubling tuples":  {chain(60, `[1]`, `[local.l@, local.l@]`), steps},
		"doubling objects": {chain(60, `{}`, `{ a = local.l@, b = local.l@ }`), steps},
		"doubling lists":   {chain(60, `[1]`, `concat(local.l@, local.l@)`), steps},
		"doubling types":   {chain(60, `[1]`, `true ? null : [local.l@, local.l@]`), steps},
		"doubling escapes": {chain(60, `"\\"`, `jsonencode(local.l@)`), steps},
		"nested sets":      {chain(60, `[1]`, `toset([[local.l@, 1], [local.l@, 2]])`), steps},
		"squaring":         {chain(60, `10`, `local.l@ * local.l@`), digits},
		"deep values":      {chain(300, `1`, `[local.l@]`), levels},

		"nested for":   {local(tripleFor), steps},
		"filtered for": {often("[for c in local.r : 1 if false]"), steps},
		"template for": {local(`"` + nested(3, "%{for a in local.r}", "x", "%{endfor}") + `"`), steps},
		"splats":       {often("local.r[*]"), steps},
		"failures":     {often("a.b"), steps},
		"unknown call": {often("nothing(1)"), steps},
		"try":          {local("try(" + tripleFor + ", 1)"), steps},
		"can":          {local(`can(format("%999999999s", ""))`), steps},
		"nested try":   {local(nested(60, "try(", "1", ")")), steps},
		"unused side":  {local("true ? [] : " + tripleFor), steps},
		"fractions":    {often(`"x${1e-999}"`), steps},
		"unifying":     {local(`tolist(flatten([for a in range(50) : [for b in local.r : [b, "a"]]]))`), steps},
		"patterns":     {often(`matches("(a{1,30}){1,30}")`), steps},
		"long limits":  {often(`optional(local.r)`), steps},
		"long folders": {often(`under(local.s)`), steps},
		"for_each": {
			local("1") + "\n" + rules(`for_each = flatten([for a in range(100) : [for b in local.r : "k${a}-${b}"]])`),
			steps,
		},
		"instances":         {rules(`for_each = formatlist("k%d", range(1000))` + "\n" + lines(2000, `allow "t@" {}`)), steps},
		"optional defaults": {variable(nested(5, "list(object({ a = optional(", "any", ", "+hundred+") }))"), hundred), steps},

		"lookup":       {often("lookup(zipmap(local.r, local.r), 1, 1)"), steps},
		"contains":     {often("contains(local.r, -1)"), steps},
		"range":        {often("range(1000)"), steps},
		"setproduct":   {local("setproduct(local.r, local.r, local.r)"), steps},
		"set product":  {local("setproduct(toset(local.r), range(100))"), steps},
		"distinct":     {local("distinct(flatten([for a in range(20) : [for b in local.r : a * 1000 + b]]))"), steps},
		"width":        {local(`format("%999999999s", "")`), steps},
		"precision":    {local(`format("%.999999999f", 1)`), steps},
		"verbs":        {local(`format(replace(local.s, "a", "%[1]s"), local.s)`), steps},
		"formatlist":   {local(`formatlist("%s%s", split("", local.s), local.s)`), steps},
		"indent":       {local(`indent(999999999, "a\nb")`), steps},
		"replace":      {local(`replace(local.s, "a", local.s)`), steps},
		"join":         {local(`join(local.s, split("", local.s))`), steps},
		"strlen":       {often(`strlen(local.s)`), steps},
		"regexreplace": {local(`regexreplace(local.s, "", local.s)`), steps},
		"regexall":     {local(`regexall("a*b|a", local.s)`), steps},
		"regex":        {local(`regex("` + strings.Repeat("a{0,999}", 100) + `b", local.s)`), steps},
		"csvdecode":    {local(`csvdecode("${local.s}\n${replace(local.s, "a", "a\n")}")`), steps},
		"deep JSON":    {local(`jsondecode(replace(local.s, "a", "["))`), levels},

		"exponent":          {local("1e10000000"), digits},
		"small exponent":    {local("1e-10000000"), digits},
		"index":             {local("local.r[1e10000000]"), digits},
		"digits":            {local(strings.Repeat("9", 2000)), digits},
		"string operand":    {local(`"1e600000000" + 1`), digits},
		"binary exponent":   {local(`"1p2000000000" % 7`), digits},
		"string argument":   {local(`ceil("1e10000000")`), digits},
		"expanded argument": {local(`ceil(["1e600000000"]...)`), digits},
		"string index":      {local(`local.r["1e600000000"]`), steps},
		"computed index":    {local(`local.r["1e${600000000}"]`), steps},
		"tonumber":          {local(`try(tonumber("1e10000000"), 0)`), digits},
		"format":            {local(`format("%s%d", "a", "1e10000000")`), digits},
		"parseint":          {local(`parseint(local.s, 16)`), digits},
		"pow":               {local(`pow(10, 300) * pow(10, 300) * pow(10, 300) * pow(10, 300)`), digits},
		"jsondecode":        {local(`jsondecode("[1e10000000]")`), digits},
		"number variable":   {variable("set(number)", `["1e10000000"]`), digits},
		"optional number":   {variable(`object({ a = optional(set(number), ["1e10000000"]) })`, "{}"), digits},

		"minus":          {local(strings.Repeat("-", 300_000) + "1"), operators},
		"not":            {local(strings.Repeat("!", 5000) + "true"), operators},
		"sum":            {local(strings.Repeat("1+", 5000) + "1"), operators},
		"conditionals":   {local(strings.Repeat("true ? 1 : ", 5000) + "1"), operators},
		"indexes":        {local("local.r" + strings.Repeat("[*]", 5000)), operators},
		"across lines":   {local("{ for a in [] : a => " + strings.Repeat("-\n", 5000) + "1 }"), operators},
		"across levels":  {local(nested(100, strings.Repeat("-", 100)+"(", "1", ")")), operators},
		"directives":     {local(`"` + nested(5000, "%{if true}", "x", "%{endif}") + `"`), levels},
		"wrong brackets": {local(strings.Repeat("(]", 5000)), levels},

		"problems":        {"locals {\n" + lines(20_000, "l@ = local.m@") + "}", "100 problems"},
		"syntax problems": {lines(20_000, "a = @"), "100 problems"},
		"tokens":          {local("[" + strings.Repeat("1,", 1<<20) + "]"), "1,000,000 words"},
		"file":            {strings.Repeat("#\n", 3<<20), "4 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := load(t, test.source, nil)
			runtime.ReadMemStats(&after)
			message := fmt.Sprint(err)
			if !strings.Contains(message, test.want) || len(message) > 50_000 {
				t.Errorf("got %d bytes, want %q: %.500s", len(message), test.want, message)
			}
			// Nearly all of it is garbage at once: cty allocates as it reads a value.
			if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 2500 {
				t.Errorf("%d MiB were allocated", allocated)
			}
		})
	}
}

func TestLimitsHoldForEveryInput(t *testing.T) {
	const source = `variable "v" { type = list(any) }`
	minus := "[" + strings.Repeat("-", 5000) + "1]"
	ten := "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]"
	for _, test := range []struct{ file, text, want string }{
		{"", minus, operators},
		{"v.hcl", "v = " + minus, operators},
		{"v.hcl", "v = " + nested(9, "[for a in "+ten+" : ", "1", "]"), steps},
		{"v.json", `{"v": [1e10000000]}`, digits},
		{"v.json", `{"v": ` + nested(5000, "[", "", "]") + `}`, levels},
		{"v.json", `{"v": [,` + strings.Repeat("[", 1<<20), "Invalid JSON"},
	} {
		opts := &hclconfig.Options{Vars: []string{"v=" + test.text}}
		if test.file != "" {
			opts = &hclconfig.Options{VarFiles: []string{filepath.Join(t.TempDir(), test.file)}}
			if err := os.WriteFile(opts.VarFiles[0], []byte(test.text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := load(t, source, opts); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s %.40s: got %.300v, want %q", test.file, test.text, err, test.want)
		}
	}
	if _, err := hclconfig.Format("a.hcl", []byte("v = "+minus)); !strings.Contains(fmt.Sprint(err), operators) {
		t.Errorf("Format: got %.300v", err)
	}
}

func TestLookup(t *testing.T) {
	const calls = `args = [
		lookup({ a = "1", b = "2" }, "b", "0"), lookup({ a = "1" }, "b", "0"), lookup({ 1 = "3" }, 1, "0"),
		lookup(tomap({ a = "4" }), "a", "0"), lookup(tomap({ a = "1" }), "b", 5), lookup({ a = credential.c }, "a", ""),
	]`
	config, err := load(t, stdio(calls), nil)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(config.Servers["s"].Launch.Stdio.Args), "[2 0 3 4 5 ${env:C}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

const allowBlock = "allow \"tool_@\" {\neffects = [\"network-read\"]\ntimeout = \"30s\"\n}"

func manyAllows(n int) string { return rules(lines(n, allowBlock)) }

func manyServers(n int) string {
	return lines(n, "server \"s@\" {\nhttp { url = \"https://h/@\" }\n"+lines(20, allowBlock)+"}")
}

func manyInstances(n int) string {
	return "variable \"boxes\" {\ntype = map(object({ host = string, port = optional(number, 80) }))\ndefault = {\n" +
		lines(n, `box@ = { host = "h@" }`) + "}\n}\n" + server("for_each = var.boxes\n"+
		`http { url = format("https://%s:%d/", var.boxes[each.key].host, try(each.value.port, 1)) }`+"\n"+
		lines(20, allowBlock))
}

func TestLargeConfigurationsLoad(t *testing.T) {
	names := "locals {\nnames = [\n" + lines(1000, `"n@",`) + "]\nports = {\n" + lines(1000, "n@ = @") + "}\n}\n"
	for name, test := range map[string]struct {
		source  string
		servers int
	}{
		"allow blocks": {manyAllows(10_000), 1},
		"servers":      {manyServers(200), 200},
		"instances":    {manyInstances(1000), 1000},
		"lookup":       {names + rules("for_each = toset(local.names)\ntimeout = 1 + lookup(local.ports, each.key, 1)"), 1000},
		"contains":     {names + rules("for_each = local.names\npin_resources = contains(local.names, each.key)"), 1000},
		"distinct":     {names + rules("for_each = distinct(local.names)"), 1000},
		"deny":         {rules("deny = [\n" + lines(20_000, `"tool_@",`) + "]"), 1},
		"negatives":    {local("[\n" + lines(5000, "-@,") + "]"), 0},
		"directives":   {local(`"` + strings.Repeat("%{if true}x%{endif}", 1000) + `"`), 0},
		"hashes":       {stdio(`args = ["1e234567", format("%s-%d", "1e234567", 1), { "1e234567" = "a" }["1e234567"]]`), 1},
	} {
		t.Run(name, func(t *testing.T) {
			config, err := load(t, test.source, nil)
			if err != nil || len(config.Servers) != test.servers {
				t.Errorf("%.500v", err)
			}
		})
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, axis := range []struct {
		name    string
		size    int
		source  func(int) string
		refused bool
	}{
		{"allow-blocks", 1000, manyAllows, false},
		{"servers", 20, manyServers, false},
		{"for-each", 100, manyInstances, false},
		{"doubling-locals", 30, func(n int) string { return chain(n, `[1]`, `[local.l@, local.l@]`) }, true},
		{"nested-for", 3, func(n int) string { return local(nested(n, "[for a in local.r : ", "1", "]")) }, true},
		{"exponent", 1_000_000, func(n int) string { return local("1e" + strconv.Itoa(n)) }, true},
		{"minus-signs", 30_000, func(n int) string { return local(strings.Repeat("-", n) + "1") }, true},
	} {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/x%d", axis.name, times), func(b *testing.B) {
				file := filepath.Join(b.TempDir(), "a.mcp.hcl")
				if err := os.WriteFile(file, []byte(axis.source(axis.size*times)), 0o666); err != nil {
					b.Fatal(err)
				}
				b.ReportAllocs()
				for b.Loop() {
					if _, err := hclconfig.Load(file, nil); (err != nil) != axis.refused {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
