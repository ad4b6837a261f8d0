package state_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/state"
)

// testdata/v1.lock.json is never edited: every later release must open it whole.
func frozen(t testing.TB) []byte {
	t.Helper()
	content, err := os.ReadFile("testdata/v1.lock.json")
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestVersion1OpensWhole(t *testing.T) {
	lock, err := state.Decode(frozen(t))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(frozen(t)), string(lock.Encode())); diff != "" {
		t.Error(diff)
	}
}

// A new member belongs to a new format version, with a frozen lock of its own.
func TestVersion1UsesEveryMember(t *testing.T) {
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		switch typ.Kind() {
		case reflect.Pointer, reflect.Map, reflect.Slice:
			visit(typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
					if visit(field.Type); !strings.Contains(string(frozen(t)), `"`+name+`": `) {
						t.Errorf("the frozen lock has no %q", name)
					}
				}
			}
		}
	}
	visit(reflect.TypeFor[state.Server]())
}

func TestDecodeRefuses(t *testing.T) {
	for _, test := range []struct{ old, now, want string }{
		{`"format_version": 1,`, ``, "format_version"},
		{`"network-read"`, `"teleport"`, "damaged"},
		{`"https://wiki.example.com`, `"http://wiki.example.com`, "https"},
		{`"timeout": "5s"`, `"timeout": "-5s"`, "damaged"},
		{`"files.main": {`, `"files/../x": {`, "address"},
		{`"sse": {`, `"stdio": {"command": "x"}, "sse": {`, "exactly one"},
		{`"policies": {`, `"policies": {"ghost": {"timeout": "1s", "max_output": 1},`, "no definition"},
		{`"launch": {`, `"Launch": {`, "unknown member"},
	} {
		text := strings.Replace(string(frozen(t)), test.old, test.now, 1)
		if _, err := state.Decode([]byte(text)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("with %s for %s: %v, want %q", test.now, test.old, err, test.want)
		}
	}
}

func TestReplaceRefusesAChangedFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), state.FileName)
	first, _ := state.ReadFile(path)
	second, _ := state.ReadFile(path)
	lock, _ := state.Decode(frozen(t))
	if err := first.Replace(t.Context(), lock); err != nil {
		t.Fatal(err)
	}
	if err := second.Replace(t.Context(), new(state.Lock)); !errors.Is(err, state.ErrChanged) {
		t.Errorf("got %v", err)
	}
	if content, _ := os.ReadFile(path); string(content) != string(frozen(t)) {
		t.Error("the first writer's lock was lost")
	}
}

func FuzzDecode(f *testing.F) {
	for _, text := range testdraw.Mutants(string(frozen(f)), 300) {
		f.Add([]byte(text))
	}
	for _, text := range testdraw.Mutants(`{"format_version":1,"servers":{"a":{"launch":{"stdio":{"command":"x"}},"catalog":{"tools":{"t":{}}}}}}`, 300) {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		lock, err := state.Decode(content)
		if err != nil {
			return
		}
		again, err := state.Decode(lock.Encode())
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(lock.Encode()), string(again.Encode())); diff != "" {
			t.Error(diff)
		}
	})
}
