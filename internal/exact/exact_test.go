package exact_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
)

func TestEqual(t *testing.T) {
	for _, test := range []struct {
		a, b  string
		equal bool
	}{
		{`1`, `1.0`, true},
		{`100`, `1E+2`, true},
		{`0.10`, `1e-1`, true},
		{`-0`, `0e9`, true},
		{`1e999999999`, `10e999999998`, true},
		{`9007199254740993`, `9007199254740992`, false},
		{`0.1`, `0.10000000000000001`, false},
		{`1`, `-1`, false},
		{`1`, `"1"`, false},
		{`"é/😀"`, `"\u00e9\/\ud83d\ude00"`, true},
		{`"é"`, `"e\u0301"`, false},
		{`"a b"`, `"a  b"`, false},
		{`"a\\"`, `"a\\\\"`, false},
		{`{"a":1,"b":2}`, ` { "b": 2, "a": 1 }`, true},
		{`{"a":null}`, `{}`, false},
		{`{"a":1}`, `{"A":1}`, false},
		{`[1,2]`, `[2,1]`, false},
		{`[1,2]`, `[12]`, false},
	} {
		if got := exact.Equal(testdraw.Parse(test.a), testdraw.Parse(test.b)); got != test.equal {
			t.Errorf("Equal(%s, %s) = %v", test.a, test.b, got)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{``, `{"a":1,"a":2}`, `"\ud800"`, "\"\xff\"", `{} {}`, `[1,]`, `[`} {
		if _, err := exact.Parse([]byte(text)); err == nil {
			t.Errorf("Parse(%q) succeeded", text)
		}
	}
	for depth, want := range map[int]error{exact.MaxDepth: nil, exact.MaxDepth + 1: exact.ErrTooDeep} {
		text := []byte(strings.Repeat("[", depth) + `"[[{{"` + strings.Repeat("]", depth))
		if _, err := exact.Parse(text); !errors.Is(err, want) || !errors.Is(exact.CheckDepth(text), want) {
			t.Errorf("at depth %d: %v and %v, want %v", depth, err, exact.CheckDepth(text), want)
		}
	}
}

// The skimming functions must agree with the parser.
func FuzzSkimming(f *testing.F) {
	const first = `{"a": {"b": "}\\"}, "b" :          [1, {"b": 2}], "\u0063": "\u200b"}`
	for _, second := range testdraw.Mutants(`{"b":[1,{"b":2.0}],"a":{"b":"}\\"},"c":"\u200B"}`, 300) {
		f.Add(second, first)
	}
	f.Add(`[1, "a"]`, `[1,"\u0061"]`)
	f.Fuzz(func(t *testing.T, first, second string) {
		a, errA := exact.Parse([]byte(first))
		b, errB := exact.Parse([]byte(second))
		if errA != nil || errB != nil {
			return
		}
		equal := exact.Key(a) == exact.Key(b)
		if exact.Equal(a, b) != equal || exact.SameText(a.Raw, b.Raw) && !equal || equal && !exact.SameStrings(a.Raw, b.Raw) {
			t.Errorf("the comparisons of %s and %s disagree", a.Raw, b.Raw)
		}
		for _, m := range a.Members() {
			if got := exact.Lookup(a.Raw, m.Name); string(got) != string(m.Raw) {
				t.Errorf("Lookup(%s, %q) = %s", a.Raw, m.Name, got)
			}
			if got := exact.LookupFromEnd(a.Raw, m.Name); string(got) != string(m.Raw) {
				t.Errorf("LookupFromEnd(%s, %q) = %s", a.Raw, m.Name, got)
			}
		}
		for _, text := range [][]byte{exact.Indent(a.Raw), exact.Compact(a.Raw), []byte(exact.Key(a))} {
			if again, _ := exact.Parse(text); exact.Key(again) != exact.Key(a) && len(a.Raw) < 100 {
				t.Errorf("%s reads back as %s", a.Raw, text)
			}
		}
	})
}
