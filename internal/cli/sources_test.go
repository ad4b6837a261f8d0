package cli

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
)

// A policy that is lost from the list would let through what it refuses.
func FuzzNoPolicyIsLost(f *testing.F) {
	for _, text := range testdraw.Mutants("example.com:8443/org/policy.git//checks?ref=v1", 40) {
		f.Add("policies/a b.hcl", text)
	}
	const separator = string(filepath.ListSeparator)
	f.Fuzz(func(t *testing.T, path, url string) {
		isOneName := func(name string) bool {
			return name != "" && name == strings.TrimSpace(name) && !strings.ContainsAny(name, "\n\"") &&
				!strings.Contains(name+"::", "git::")
		}
		isPath := !strings.Contains(path, separator) && !strings.HasPrefix(path, "//") // after a colon, that is a URL
		if !isOneName(path) || !isOneName(url) || !isPath {
			return
		}
		want := []string{path, path, "git::https://" + url, "git::ssh://" + url}
		for _, list := range []string{strings.Join(want, separator), "\n" + strings.Join(want, " \r\n")} {
			if got := splitPolicies(list); !slices.Equal(got, want) {
				t.Errorf("%q gives %q", list, got)
			}
		}
	})
}
