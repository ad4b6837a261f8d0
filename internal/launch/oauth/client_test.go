package oauth

import (
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

func TestExpiry(t *testing.T) {
	for body, want := range map[string]time.Duration{
		`{"expires_in": 3600}`:   time.Hour,
		`{"expires_in": "3600"}`: time.Hour,
		`{"expires_in": 3.6e3}`:  time.Hour,
		`expires_in=3600`:        time.Hour,
		`{"expires_in": 8}`:      16 * time.Second, // it is renewed after 6
		`{"expires_in": 0}`:      0,
		`{"expires_in": -1}`:     0,
		`{"expires_in": 1e30}`:   0,
		`{"expires_in": "NaN"}`:  0,
		`{"expires_in": null}`:   0,
		`{}`:                     0,
	} {
		before := time.Now()
		got := expiry(answer{body: parseBody([]byte(body))})
		if got.IsZero() != (want == 0) || want > 0 && (got.Before(before.Add(want)) || time.Until(got) > want) {
			t.Errorf("%s: got %v, want %v from now", body, got, want)
		}
	}
}

func TestSameIssuer(t *testing.T) {
	for other, want := range map[string]bool{
		"https://id.example/a/":      true,
		"https://ID.example:443/a":   true,
		"https://id.example/A":       false,
		"https://id.example":         false,
		"https://id.example/a/b":     false,
		"https://id.example/a?p=b":   false,
		"http://id.example/a":        false,
		"https://id.example:8443/a":  false,
		"https://id.example@other/a": false,
		"":                           false,
	} {
		if sameIssuer("https://id.example/a", other) != want || sameIssuer(other, "https://id.example/a") != want {
			t.Errorf("%q: want %v", other, want)
		}
	}
}

func TestTheRedirectKeepsItsSpellingAndPort(t *testing.T) {
	c := &Config{OAuth: state.OAuth{RedirectURI: "http://localhost"}}
	first, redirect, err := c.listen(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	if want := "http://localhost:" + strconv.Itoa(first.Addr().(*net.TCPAddr).Port); redirect != want {
		t.Errorf("got %s, want %s", redirect, want)
	}
	c.RedirectURI = redirect
	if _, _, err := c.listen(t.Context(), 0); err == nil {
		t.Error("it took another port than the declared one, which is in use")
	}
}

// Whatever an issuer answers, advice that quotes it is one line with one plain string.
func FuzzAdvice(f *testing.F) {
	for _, seed := range []string{
		`{"error": "a\"\nb = ${c} %{if d}"}`, `error=%24%24%7Ba%7D&scope=%1B`, `{"error": "\u202e\\", "scope": [1, "a b"]}`,
		"<html>", "{", "\xff=\xff",
	} {
		for _, body := range testdraw.Mutants(seed, 40) {
			f.Add([]byte(body))
		}
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		c := &Config{Secrets: new(secret.Redactor)}
		a := answer{body: parseBody(body)}
		for _, text := range append(a.list("scope"), a.reason()) {
			literal := c.literal(text)
			expression, problems := hclsyntax.ParseExpression([]byte(literal), "", hcl.InitialPos)
			if problems.HasErrors() {
				t.Fatalf("%s: %v", literal, problems)
			}
			value, problems := expression.Value(nil)
			if problems.HasErrors() || value.Type() != cty.String || strings.ContainsAny(literal, "\n\r\x1b") {
				t.Errorf("%s: %v", literal, problems)
			}
		}
	})
}
