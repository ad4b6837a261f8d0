package image

import (
	"path"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
)

func TestLocate(t *testing.T) {
	for written, want := range map[string]string{
		"redis":                       "docker.io library/redis latest",
		"redis:7":                     "docker.io library/redis 7",
		"mcp/fetch":                   "docker.io mcp/fetch latest",
		"index.docker.io/redis":       "docker.io library/redis latest",
		"example.com/a/b/c:v1.2":      "example.com a/b/c v1.2",
		"localhost/a":                 "localhost a latest",
		"localhost:5000/a:1":          "localhost:5000 a 1",
		"[::1]:5000/a":                "[::1]:5000 a latest",
		"Upper":                       "",
		"example.com/a/../b":          "",
		"example.com/a?b":             "",
		"user@example.com/a":          "",
		"docker-archive:/tmp/a.tar":   "",
		"example.com/a@sha256:0123ab": "",
	} {
		got := ""
		if r, ok := parseReference(written); ok {
			host, repository := r.locate()
			got = host + " " + repository + " " + r.tag
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}

func FuzzAReferenceCannotLeaveItsPlaceInAURL(f *testing.F) {
	for _, seed := range []string{"h.example:5000/a/b:v1.2", "[::1]:5000/a", "a@sha256:" + strings.Repeat("0", 64)} {
		for _, text := range testdraw.Mutants(seed, 100) {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, ok := parseReference(text)
		if !ok {
			return
		}
		host, repository := r.locate()
		place := "/" + repository + "/" + r.tag
		if strings.HasPrefix(text, "-") || strings.ContainsAny(host, "/?#@ ") ||
			path.Clean(place) != place || strings.ContainsAny(place, "?#%@: ") {
			t.Errorf("%q leads to %q at %q", text, place, host)
		}
	})
}
