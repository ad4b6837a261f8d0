package audit_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"github.com/mcpctl/mcpctl/internal/audit"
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
