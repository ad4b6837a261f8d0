package limit

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

const input = `{"type":"object","required":["force"],"properties":{
	"n":{"type":"integer","maximum":50}, "mode":{"type":"string","enum":["list","show","drop"]}, "force":{},
	"few":{"default":5}, "many":{"default":500}, "none":{"default":null},
	"a":{"$ref":"#/$defs/a"}, "preset":{"default":{"depth":9},"properties":{"depth":{}}},
	"edits":{"items":{"properties":{"n":{}}}}},
	"$defs":{"a":{"properties":{"depth":{},"deep":{"default":9}}}}}`

type fataler interface{ Fatal(...any) }

func read(t fataler, text string) (l state.Limit) {
	if err := json.Unmarshal([]byte(text), &l); err != nil {
		t.Fatal(text, err)
	}
	return l
}

// apply returns what is sent, or "" for a refusal.
func apply(t fataler, key string, l state.Limit, place Place, arguments string) string {
	set, err := NewSet(map[string]state.Limit{key: l}, testdraw.Parse(input), place)
	if err != nil {
		t.Fatal(err)
	}
	sent, _ := set.Apply(testdraw.Parse(arguments))
	return string(sent.JSON())
}

func TestApply(t *testing.T) {
	const (
		small   = `{"between":[1,10]}`
		ifSmall = `{"between":[1,10],"optional":true}`
		absent  = `{"absent":true,"optional":true}`
		branch  = `{"matches":"a|feature/.+"}`
		same    = "same"
		refused = ""
	)
	for _, c := range [][4]string{
		{"n", small, `{"n":1}`, same},
		{"n", small, `{"n":1.0e1}`, same},
		{"n", small, `{"n":10.00000000000000000001}`, refused},
		{"n", small, `{"n":1e999999999}`, refused},
		{"n", small, `{"n":"5"}`, refused},
		{"n", small, `{"n":5,"N":50}`, refused},
		{"n", ifSmall, `{"N":50}`, refused},

		{"n", small, `{}`, refused},
		{"n", small, `{"n":null}`, refused},
		{"n", ifSmall, `{}`, same},
		{"n", ifSmall, `{"n":null}`, same},
		{"few", small, `{}`, `{"few":5}`},
		{"few", ifSmall, `{"few":null}`, `{"few":5}`},
		{"many", small, `{}`, refused},
		{"many", ifSmall, `{}`, refused},
		{"many", ifSmall, `{"many":null}`, refused},
		{"none", ifSmall, `{}`, same},
		{"many", absent, `{}`, same},
		{"force", absent, `{"force":false}`, refused},
		{"force", absent, `{"force":null}`, refused},
		{"force", absent, `{"Force":true}`, refused},

		{"n", small, `{"n":[1,2]}`, same},
		{"n", small, `{"n":[1,20]}`, refused},
		{"n", small, `{"n":[[1]]}`, refused},
		{"n", small, `{"n":[]}`, refused},
		{"n", ifSmall, `{"n":[]}`, same},
		{"mode", `["list","show"]`, `{"mode":"\u006cist"}`, same},
		{"mode", `["list","show"]`, `{"mode":["list","drop"]}`, refused},
		{"mode", `[["a","b"]]`, `{"mode":["a","b"]}`, same},
		{"mode", `[]`, `{"mode":"list"}`, refused},
		{"mode", `{}`, `{"mode":"list"}`, refused},

		{"mode", branch, `{"mode":"feature/x"}`, same},
		{"mode", branch, `{"mode":"a-and-more"}`, refused},
		{"mode", branch, `{"mode":"main\nfeature/x"}`, refused},
		{"mode", branch, `{"mode":"feature/x\n"}`, refused},
		{"mode", `{"matches":".*"}`, `{"mode":1}`, refused},
		{"n", `{"all":[{"between":[1,10]},{"one_of":[5,50]}]}`, `{"n":50}`, refused},

		{"/a/depth", small, `{"a":{"depth":3}}`, same},
		{"/a/depth", small, `{"a":{"depth":30}}`, refused},
		{"/a/depth", small, `{}`, refused},
		{"/a/depth", ifSmall, `{}`, same},
		{"/a/depth", ifSmall, `{"a":"{\"depth\":30}"}`, refused},
		{"/a/depth", ifSmall, `{"A":{"depth":30}}`, refused},
		{"/a/depth", ifSmall, `{"a":{"Depth":30}}`, refused},
		{"/a/deep", small, `{"a":{}}`, `{"a":{"deep":9}}`},
		{"/a/deep", `{"between":[1,3],"optional":true}`, `{}`, refused},
		{"/preset/depth", `{"between":[1,3],"optional":true}`, `{}`, refused},
		{"/edits/n", small, `{"edits":[{"n":1},{"n":2}]}`, same},
		{"/edits/n", small, `{"edits":[{"n":1},{"n":20}]}`, refused},
		{"/edits/n", small, `{"edits":[]}`, refused},
		{"/edits/0/n", small, `{"edits":[{"n":1},{"n":20}]}`, same},
		{"/edits/1/n", small, `{"edits":[{"n":1}]}`, refused},
	} {
		key, written, arguments, want := c[0], c[1], c[2], c[3]
		if want == same {
			want = arguments
		}
		if got := apply(t, key, read(t, written), Place{}, arguments); got != want {
			t.Errorf("%s = %s on %s sends %q, want %q", key, written, arguments, got, want)
		}
	}
}

func TestLimitsThatCannotBeUsed(t *testing.T) {
	for _, written := range []string{
		`{"matches":"a)|(b"}`, `{"matches":"\\Qa"}`, `{"between":[2,1]}`, `{"between":[1,"2"]}`,
		`{"hosts":["*"]}`, `{"under":["src/*"]}`, `{"under":["${env:TOKEN}"]}`,
	} {
		if _, err := NewSet(map[string]state.Limit{"n": read(t, written)}, nil, Place{}); err == nil {
			t.Errorf("%s was taken", written)
		}
	}
	for _, written := range []string{`{"undr":["src"]}`, `{"under":["src"],"matches":"a"}`, `{"between":[1]}`, `"a"`} {
		if err := json.Unmarshal([]byte(written), new(state.Limit)); err == nil {
			t.Errorf("%s was read", written)
		}
	}
}

func TestWithin(t *testing.T) {
	for _, c := range []struct {
		key, inner, outer string
		want              bool
	}{
		{"n", `{"under":["src/a"]}`, `{"under":["docs","src"]}`, true},
		{"n", `{"under":["src2"]}`, `{"under":["src"]}`, false},
		{"n", `{"under":["../x"]}`, `{"under":["."]}`, false},
		{"n", `["src/a"]`, `{"under":["src"]}`, false},
		{"n", `{"hosts":["a.example.com"]}`, `{"hosts":["*.example.com"]}`, true},
		{"n", `{"hosts":["example.com"]}`, `{"hosts":["*.example.com"]}`, false},
		{"n", `["https://a.example.com/"]`, `{"hosts":["*.example.com"]}`, true},
		{"n", `{"between":[2,3]}`, `{"between":[1,3],"optional":true}`, true},
		{"n", `{"matches":"a"}`, `{"matches":"a|b"}`, false},
		{"few", `{"absent":true,"optional":true}`, `{"between":[1,10],"optional":true}`, true},
		{"many", `{"absent":true,"optional":true}`, `{"between":[1,10],"optional":true}`, false},
	} {
		if got := Within(read(t, c.inner), read(t, c.outer), c.key, testdraw.Parse(input)); got != c.want {
			t.Errorf("%s within %s: %v", c.inner, c.outer, got)
		}
	}
}

func drawLimit(t *rapid.T) state.Limit {
	l := read(t, testdraw.OneOf(t, `[1,5]`, `[5,"a",null]`, `["a"]`, `[[1,5]]`, `{"between":[1,10]}`, `{"between":[5,500]}`,
		`{"between":[5,9]}`, `{"matches":"a.*"}`, `{"under":["a"]}`, `{"under":["."]}`, `{"absent":true,"optional":true}`))
	l.Optional = l.Optional || rapid.Bool().Draw(t, "optional")
	return l
}

// A gateway takes in a limit that is within the trusted one without asking, so this must never be wrong.
func TestWithinAndAndAgreeWithApply(t *testing.T) {
	testdraw.Check(t, 2000, func(t *rapid.T) {
		a, b := drawLimit(t), drawLimit(t)
		both := read(t, string(exact.Marshal(a.And(b))))
		key := testdraw.OneOf(t, "n", "few", "many", "none", "/a/deep", "/preset/depth")
		isWithin := Within(a, b, key, testdraw.Parse(input))
		for _, value := range []string{"", "1", "5", "500", `"a"`, `"b"`, "null", "[]", "[5]", "[1,5]", "{}", `{"deep":5}`} {
			arguments := "{}"
			if value != "" {
				arguments = `{"` + Steps(key)[0] + `":` + value + "}"
			}
			permits := func(l state.Limit) bool { return apply(t, key, l, Place{}, arguments) != "" }
			if isWithin && permits(a) && !permits(b) {
				t.Fatalf("%s is within %s, and yet permits %s", a, b, arguments)
			}
			if permits(both) && (!permits(a) || !permits(b)) {
				t.Fatalf("%s and %s together permit %s", a, b, arguments)
			}
		}
	})
}

func TestShow(t *testing.T) {
	shown := Show(testdraw.Parse(input), map[string]state.Limit{
		"n": read(t, `{"between":[1,100]}`), "mode": read(t, `["list","other"]`), "few": read(t, `[5]`),
		"force": read(t, `{"absent":true,"optional":true}`), "/a/depth": read(t, `{"between":[0,3]}`),
	})
	for pointer, want := range map[string]string{
		"/required":                 `["mode","n"]`,
		"/properties/n/minimum":     `1`,
		"/properties/n/maximum":     `50`,
		"/properties/n/description": `"It must be a number from 1 to 100."`,
		"/properties/mode/enum":     `["list"]`,
		"/properties/a/description": `"\"/a/depth\" must be a number from 0 to 3."`,
		"/properties/force":         ``,
	} {
		if got := strings.TrimSpace(string(shown.At(pointer).JSON())); got != want {
			t.Errorf("%s is %s, want %s", pointer, got, want)
		}
	}
}

// The limit comes from a lock, the schema from a server and the arguments from a model.
func FuzzWhatIsSentIsWithinTheLimit(f *testing.F) {
	const (
		written   = `{"all":[{"between":[1,10]},{"one_of":[5,9]}],"optional":true}`
		arguments = `{"few":null,"a":{"deep":[5,9]},"edits":[{"n":5}]}`
	)
	for _, key := range []string{"few", "/a/deep", "/edits/0/n"} {
		limits, schemas, calls := testdraw.Mutants(written, 30), testdraw.Mutants(input, 30), testdraw.Mutants(arguments, 30)
		for i := range limits {
			f.Add(key, limits[i], input, arguments)
			f.Add(key, written, schemas[i], arguments)
			f.Add(key, written, input, calls[i])
		}
	}
	f.Fuzz(func(t *testing.T, key, written, input, arguments string) {
		var l state.Limit
		schema, given := parse([]byte(input)), parse([]byte(arguments))
		if json.Unmarshal([]byte(written), &l) != nil || schema.Get("properties").Kind() != '{' || given.Kind() != '{' {
			return
		}
		limits := map[string]state.Limit{key: l}
		set, err := NewSet(limits, schema, Place{})
		if err != nil {
			return
		}
		if shown := Show(schema, limits); parse(shown.Raw) == nil {
			t.Errorf("the schema is shown as %s", shown.Raw)
		}
		sent, err := set.Apply(given)
		if err != nil {
			return
		}
		if again, err := set.Apply(sent); err != nil || !exact.Equal(again, sent) {
			t.Errorf("%s is sent as %s, and that as %s: %v", arguments, sent.Raw, again.JSON(), err)
		}
	})
}
