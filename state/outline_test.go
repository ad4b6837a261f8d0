package state

import (
	"bytes"
	"strings"
	"testing"
)

func TestOnlyATrueOutlineIsUsed(t *testing.T) {
	lock := &Lock{Servers: map[string]*Server{"s": {
		Launch:  Launch{Stdio: &Stdio{Command: "x"}},
		Catalog: Catalog{Tools: Definitions{"a": Definition(`{"in":{"n":1}}`), "b": Definition(`{"n":2}`)}},
	}}}
	written := string(lock.Encode())
	for _, tt := range []struct {
		name, old, new string
		proved         bool
	}{
		{"as written", "", "", true},
		{"an inner brace where a tool's would be", "\n            }", toolEnd, false},
		{"a tool's brace elsewhere", toolEnd + ",", " },", false},
		{"a repeated member in a tool", `"n": 2`, `"n": 2, "n": 3`, false},
		{"a repeated tool", `"b": {`, `"a": {`, false},
		{"a tool without its end", toolEnd + "\n", "\n", false},
		{"a policy that looks like tools", `"catalog": {`,
			`"policies": {` + toolsStart + "\n" + `"arguments": {` + "\n" + `"x": {}` + toolEnd + `}}, "catalog": {`, false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if !strings.Contains(written, tt.old) {
				t.Fatalf("the lock lacks %q", tt.old)
			}
			o := outlineOf([]byte(strings.Replace(written, tt.old, tt.new, 1)))
			got := o.decode()
			if proved := got != nil; proved != tt.proved || len(o.tools) == 0 {
				t.Fatalf("proved = %t with %d tools set apart, want %t with some", proved, len(o.tools), tt.proved)
			}
			if tt.proved && !bytes.Equal(got.Encode(), lock.Encode()) {
				t.Errorf("it reads as %s", got.Encode())
			}
		})
	}
}

func TestALockInAnotherLayoutIsNotCopied(t *testing.T) {
	text := []byte(toolsStart + "\r\n\"a\": {\r" + toolEnd + toolsStart + "\r\n")
	if o := outlineOf(text); o.text != nil || o.decode() != nil {
		t.Errorf("its outline is %q", o.text)
	}
}
