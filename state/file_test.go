package state_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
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

// Format 2 spells each member of format 1 as it was, so whatever the migration dropped would show here.
func TestFormat1OpensWhole(t *testing.T) {
	lock, err := state.Decode(frozen(t))
	if err != nil {
		t.Fatal(err)
	}
	want := strings.Replace(string(frozen(t)), `"format_version": 1`, `"format_version": 2`, 1)
	if diff := cmp.Diff(want, string(lock.Encode())); diff != "" {
		t.Error(diff)
	}
}

func TestFormat1MarksToolsThatPassedForHarmless(t *testing.T) {
	const policy = `{"timeout": "1s", "max_output": 1}`
	lock, err := state.Decode([]byte(`{"servers": {"s": {
		"launch": {"stdio": {"command": "x"}},
		"rules": {"allow": {"write": {}, "read": {}, "get": {}, "g*": {"effects": []}}},
		"policies": {"write": ` + policy + `, "read": ` + policy + `, "get": ` + policy + `},
		"catalog": {"tools": {"write": {}, "read": {"annotations": {"readOnlyHint": true}}, "get": {}}}
	}}, "format_version": 1}`))
	if err != nil {
		t.Fatal(err)
	}
	for name, policy := range lock.Servers["s"].Policies {
		if policy.Undecided != (name == "write") {
			t.Errorf("%s: %+v", name, policy)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	for _, test := range []struct{ old, now, want string }{
		{`"format_version": 1,`, ``, "format_version"},
		{`"format_version": 1,`, `"format_version": 3, "servers": 7,`, "Upgrade mcpctl"},
		{`"stdio": {`, `"stdio": {"sandbox": {},`, "unknown member"},
		{`"network-read"`, `"teleport"`, "damaged"},
		{`"network-read"`, `null`, "null for an effect"},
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
	if content, _ := os.ReadFile(path); string(content) != string(lock.Encode()) {
		t.Error("the first writer's lock was lost")
	}
}

func TestWritersTakeTurnsThroughLinks(t *testing.T) {
	const writers = 8
	shared := filepath.Join(t.TempDir(), "shared.json") // the links dangle at first
	lock, _ := state.Decode(frozen(t))
	for round := range 20 {
		var written atomic.Int32
		var files []*state.File
		for range writers {
			link := filepath.Join(t.TempDir(), state.FileName)
			if err := os.Symlink(shared, link); err != nil {
				t.Skip(err)
			}
			file, _ := state.ReadFile(link)
			files = append(files, file)
		}
		next := &state.Lock{Servers: map[string]*state.Server{fmt.Sprint("s", round): lock.Servers["files.main"]}}
		var racing sync.WaitGroup
		for _, file := range files {
			racing.Go(func() {
				if err := file.Replace(t.Context(), next); err == nil {
					written.Add(1)
				} else if !errors.Is(err, state.ErrChanged) {
					t.Error(err)
				}
			})
		}
		racing.Wait()
		if content, _ := os.ReadFile(shared); written.Load() != 1 || string(content) != string(next.Encode()) {
			t.Fatalf("%d writers were told that they had written, and the file holds %.40q", written.Load(), content)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, text := range testdraw.Mutants(string(frozen(f)), 300) {
		f.Add([]byte(text))
	}
	for _, text := range testdraw.Mutants(string(frozenFormat2(f)), 300) {
		f.Add([]byte(text))
	}
	for _, text := range testdraw.Mutants(`{"format_version":1,"servers":{"a":{"launch":{"stdio":{"command":"x"}},"catalog":{"tools":{"t":{}}}}}}`, 300) {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		lock, err := state.Decode(content)
		// Tools are found by their indentation, which must not change what is read.
		shifted, shiftedErr := state.Decode(bytes.ReplaceAll(content, []byte("\n "), []byte("\n\t")))
		if (err == nil) != (shiftedErr == nil) {
			t.Fatalf("got %v, but with other indentation %v", err, shiftedErr)
		}
		if err != nil {
			return
		}
		if diff := cmp.Diff(string(shifted.Encode()), string(lock.Encode())); diff != "" {
			t.Error(diff)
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
