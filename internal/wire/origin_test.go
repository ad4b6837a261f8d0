package wire_test

import (
	"net/url"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// Whatever its value, a credential in an accepted URL decides nothing about where requests go.
func FuzzACredentialCannotMoveAURL(f *testing.F) {
	for _, seed := range []string{
		"https://h.example:8443/a/${env:T}?key=${env:T}#top", "http://localhost/${env:T}", "https://h${env:T}/a",
	} {
		for _, written := range testdraw.Mutants(seed, 100) {
			f.Add(written, "@other.example/ +%#?")
		}
	}
	f.Fuzz(func(t *testing.T, written, credential string) {
		if wire.CheckURL(written) != nil {
			return
		}
		with := func(value string) (*url.URL, error) {
			return url.Parse(template.Expand(written, func(string) string { return wire.EscapeQuery(value) }))
		}
		usual, usualErr := with("token")
		odd, oddErr := with(credential)
		if usualErr != nil || oddErr != nil {
			return // no request is made
		}
		if !wire.SameOrigin(usual, odd) || odd.User != nil || odd.Scheme != "https" && !wire.IsLoopback(odd.Hostname()) {
			t.Errorf("%q leads to %s", written, odd)
		}
	})
}
