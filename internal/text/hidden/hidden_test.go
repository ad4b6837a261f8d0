package hidden_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"plain é 世界 😀":             "plain é 世界 😀",
		"a\nb\r\t\x1b[2J\x7f":      `a\nb\r\t\u001b[2J\u007f`,
		"\u202e\u200b\u00a0\u3164": `\u202e\u200b\u00a0\u3164`,
		"\U000e0041\xff":           `\U000e0041` + "\ufffd",
		"##[error]":                `##\u005berror]`,
	} {
		if got := hidden.Escape(text); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestEscapeBreaksCommands(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{"a ##vso[task.setvariable variable=x]1", `a ##vso\u005btask.setvariable variable=x]1`},
		{"###VsO[a.b] ##teamcity[c] ##octopus[d]", `###VsO\u005ba.b] ##teamcity\u005bc] ##octopus\u005bd]`},
		{"#\u0640#[error]", "#\u0640#" + `\u005berror]`},
		{"  ::error::x", `  \u003a\u003aerror::x`},
		{"see ::Warning file=a::x", `see \u003a\u003aWarning file=a::x`},
		{"word::stop-commands::x", `word\u003a\u003astop-commands::x`},

		{text: "## Heading [link](x), #[derive(Debug)], a[0]"},
		{text: "std::error::Error, ::1 or fe80::1, arn:aws:iam::1:root"},
		{text: "the ::before selector"},
	} {
		want := cmp.Or(test.want, test.text)
		if got := hidden.Escape(test.text); got != want || hidden.Escape(got) != got {
			t.Errorf("Escape(%q) = %q, want %q, also when escaped again", test.text, got, want)
		}
	}
}

func TestEscapeJSONKeepsTheValue(t *testing.T) {
	const text = `{"##[a]":["##vso[b]","\\##TeamCity[c]","##\n[d]","\u0023#[e]"],"##":["::f::"]}`
	escaped := hidden.EscapeJSON([]byte(text))
	if command := regexp.MustCompile(`##\w*\[`).Find(escaped); command != nil {
		t.Errorf("%s still holds %s", escaped, command)
	}
	var before, after any
	if err := errors.Join(json.Unmarshal([]byte(text), &before), json.Unmarshal(escaped, &after)); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(before, after) {
		t.Errorf("%s became %s", text, escaped)
	}
}

func TestScan(t *testing.T) {
	for text, want := range map[string]string{
		"Lines\r\nand\ttabs, a\u00a0space":                              "",
		"⚠\ufe0f 👩\u200d👩\u200d👧 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3":          "",
		"🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f": "",
		strings.Repeat("می\u200cخواهم ", 20) + "\u200f":                 "",

		"a\U000e0072\U000e006d":             `spell "rm"`,
		"🏴\U000e0072\U000e006d\U000e007f":   `spell "rm`,
		"a\u202eb":                          "bidirectional",
		"a\x1b[8mb":                         "terminal escape",
		"a\u200b\u200c\u200bb":              "3 zero-width",
		"😀\U000e0101\U000e0102\ufe01\ufe02": "4 zero-width",
		strings.Repeat("a\u200b", 8):        "8 zero-width",
	} {
		if got := strings.Join(hidden.Scan(text), "; "); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("Scan(%+q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzEscapedTextIsInert(f *testing.F) {
	for _, text := range testdraw.Mutants("::error::x ##vso[a] b::add-mask::c #\u0640#[d]\x1b[2J\r\u202e\U000e0041\u200b\xff", 300) {
		f.Add(text)
	}
	command := regexp.MustCompile(`##[A-Za-z]*\[|(^| )::[A-Za-z][\w-]*( [^:]*)?::`)
	f.Fuzz(func(t *testing.T, text string) {
		escaped := hidden.Escape(text)
		if strings.ContainsFunc(escaped, hidden.Is) || hidden.Scan(escaped) != nil || command.MatchString(escaped) {
			t.Errorf("%+q became %+q", text, escaped)
		}
		if hidden.Scan(text) != nil && escaped == text {
			t.Errorf("%+q hides something, and is not escaped", text)
		}

		quoted, _ := json.Marshal(text)
		inJSON := hidden.EscapeJSON(quoted)
		var before, after string
		err := errors.Join(json.Unmarshal(quoted, &before), json.Unmarshal(inJSON, &after))
		if err != nil || before != after || bytes.ContainsFunc(inJSON, hidden.Is) {
			t.Errorf("%s became %s: %v", quoted, inJSON, err)
		}
	})
}
