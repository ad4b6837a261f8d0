package hosts

import (
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
)

func FuzzAPatternReadsBackAsItIsWritten(f *testing.F) {
	for _, seed := range []string{
		"API.example.com.:443", "*.example.com:8443", "10.0.0.5:80", "[::ffff:10.0.0.5]:80", "[0::1]",
	} {
		for _, text := range testdraw.Mutants(seed, 60) {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse(text)
		if err != nil {
			return
		}
		if again := mustParse(t, p.String()); again != p {
			t.Errorf("%q is written as %q, which is %q", text, p, again)
		}
		if matches := p.Matches(p.host, p.port); matches == p.wildcard {
			t.Errorf("%q matches %q: %v", p, p.host, matches)
		}
	})
}
