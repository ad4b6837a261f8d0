package audit_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"
	"unicode/utf8"

	"github.com/mcpctl/mcpctl/internal/audit"
	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
)

func TestARecordGoesOnALineOfItsOwnInTheNamedFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be moved")
	}
	const first, second = `{.*"id":"first".*}\n`, `{.*"id":"second".*}\n`
	for name, test := range map[string]struct {
		meanwhile func(path string) error
		want      string
	}{
		"nothing":   {func(string) error { return nil }, first + second},
		"renamed":   {func(path string) error { return os.Rename(path, path+".1") }, second},
		"removed":   {os.Remove, second},
		"truncated": {func(path string) error { return os.Truncate(path, 0) }, second},
		"torn":      {func(path string) error { return os.Truncate(path, 7) }, `{"time"\n` + second},
	} {
		path := filepath.Join(t.TempDir(), "audit.jsonl")
		log, err := audit.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		err = errors.Join(
			log.Write(audit.Record{ID: "first"}), test.meanwhile(path), log.Write(audit.Record{ID: "second"}), log.Close())
		if got, _ := os.ReadFile(path); err != nil || !regexp.MustCompile("^"+test.want+"$").Match(got) {
			t.Errorf("%s: got %q (%v)", name, got, err)
		}
	}
}

// A caller chooses its name, and a confined server the host that a message names.
func FuzzARecordIsOneInertLine(f *testing.F) {
	for _, text := range testdraw.Mutants("a\n{\"outcome\": \"ok\"}\r\x1b[2J \u202e \u2028", 60) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), "audit.jsonl")
		log, err := audit.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(log.Write(audit.Record{Client: text, Message: text}), log.Close()); err != nil {
			t.Fatal(err)
		}
		written, _ := os.ReadFile(path)
		line, isWhole := bytes.CutSuffix(written, []byte("\n"))
		var got audit.Record
		if err := json.Unmarshal(line, &got); err != nil || !isWhole || bytes.ContainsAny(line, "\n\r\x1b\u202e\u2028") {
			t.Fatalf("got %q, %v", written, err)
		}
		if utf8.ValidString(text) && (got.Client != text || got.Message != text) {
			t.Errorf("%q came back as %+v", text, got)
		}
	})
}
