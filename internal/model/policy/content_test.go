package policy_test

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/model/policy"
)

func TestIsPlainURI(t *testing.T) {
	for uri, want := range map[string]bool{
		"docs://a/b.md":            true,
		"docs://a/.../b..c":        true,
		"git://diff/main..feature": true,
		"docs://100%/a%20b":        true,
		"docs://a/../b":            false,
		"docs://a/..":              false,
		`docs://a/..\b`:            false,
		"docs://a/%2E%2e%2fb":      false,
		"docs://a/%252e%252e/b":    false,
		"docs://a/%%32%65./b":      false,
		"docs://a/.\t./b":          false,
		"docs://a/..;x/b":          false,
		"docs://a?path=../b":       false,
		"docs://a/b%00.md":         false,
	} {
		if got := policy.IsPlainURI(uri); got != want {
			t.Errorf("IsPlainURI(%q) = %v", uri, got)
		}
	}
}

func FuzzAPlainURIStaysInItsFolder(f *testing.F) {
	for _, seed := range []string{". %2e / a", "%25 2e . %2F", "% %32 e %2e / ..", "a / . / . . / . ."} {
		for _, text := range testdraw.Mutants(seed, 100) {
			f.Add(strings.ReplaceAll(text, " ", ""))
		}
	}
	f.Fuzz(func(t *testing.T, rest string) {
		if !policy.IsPlainURI("docs://host/public/" + rest) {
			return
		}
		for range 3 {
			if place := path.Clean("/public/" + rest); !strings.HasPrefix(place+"/", "/public/") {
				t.Fatalf("it leads to %s", place)
			}
			rest, _ = url.PathUnescape(rest)
		}
	})
}
