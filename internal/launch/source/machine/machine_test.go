package machine_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
)

func TestAnonymous(t *testing.T) {
	for text, want := range map[string]string{
		"GET https://u:p@npm.example/t0ken/a failed, ENOTFOUND npm.example": "GET [address] failed, ENOTFOUND [address]",
		"for url (http://[::1]:80/simple/a/)":                               "for url ([address])",
		"ECONNREFUSED 10.0.0.1:443":                                         "ECONNREFUSED [address]",
		"No matching version for a@1.2.3":                                   "No matching version for a@1.2.3",
	} {
		if got := machine.Anonymous(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzNoPartOfAnAddressIsLeft(f *testing.F) {
	for _, around := range testdraw.Mutants("GET (http://a.example/x) failed: 'ENOTFOUND' 10.0.0.1:80", 60) {
		f.Add(around)
	}
	f.Fuzz(func(t *testing.T, around string) {
		for host, bare := range map[string]string{"npm.inside": "npm.inside", "[fd00::7]": "fd00::7"} {
			text := fmt.Sprintf("%s https://me:w0rd@%s:8443/t0ken %s, at %s:8443 or %s", around, host, around, host, bare)
			got := machine.Anonymous(text)
			for _, part := range []string{"w0rd", "t0ken", bare} {
				if strings.Contains(got, part) && !strings.Contains(around, part) {
					t.Errorf("%s is left in %q", part, got)
				}
			}
		}
	})
}

func TestEnsure(t *testing.T) {
	entry := machine.Machine{Cache: t.TempDir()}.Entry("a", []byte("key"))
	vital, stray := filepath.Join(entry.Folder(), "vital"), filepath.Join(entry.Folder(), "stray")
	ensure := func(when string, outcome error, want bool) {
		t.Helper()
		filled, err := entry.Ensure(t.Context(), "vital", func() error {
			return errors.Join(os.WriteFile(vital, nil, 0o666), outcome)
		})
		if filled != want || !errors.Is(err, outcome) {
			t.Fatalf("%s: got %t, %v", when, filled, err)
		}
	}
	ensure("failing", errors.New("failed"), false)

	// A process that was killed leaves files, and no marker.
	err := errors.Join(os.Mkdir(entry.Folder(), 0o777), os.WriteFile(vital, nil, 0o666), os.WriteFile(stray, nil, 0o666))
	if err != nil {
		t.Fatal(err)
	}
	ensure("after a kill", nil, true)
	if _, err := os.Stat(stray); err == nil {
		t.Error("a file of the interrupted install is left")
	}
	ensure("when whole", nil, false)
	if err := os.Remove(vital); err != nil {
		t.Fatal(err)
	}
	ensure("when damaged", nil, true)
}
