package limit

import (
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/idna"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

func permitsURL(t fataler, text string) bool {
	written := []string{"*.example.com", "localhost:8080", "10.0.0.5", "[::1]", "xn--bcher-kva.test", "fass.test"}
	l := state.Limit{Bounds: []state.Bound{{Hosts: written}}}
	return apply(t, "n", l, Place{}, string(exact.Object(exact.String(text).Named("n")).Raw)) != ""
}

func TestHosts(t *testing.T) {
	for _, text := range []string{
		"https://a.example.com", "HTTP://A.Example.COM./x y?%zz#@evil.test", "https://a.b.example.com:443/",
		"http://a.example.com:80", "https://user:p%40ss@a.example.com", "http://localhost:8080/", "http://10.0.0.5",
		"https://[::1]/", "https://bücher.test", "https://a.example.com:/",
	} {
		if !permitsURL(t, text) {
			t.Errorf("%q is refused", text)
		}
	}
	for _, text := range []string{
		"", "a.example.com", "//a.example.com", "ftp://a.example.com", "file://a.example.com/etc/passwd",
		"javascript://a.example.com/%0aalert(1)", "https://example.com", "https://evilexample.com",
		"https://a.example.com.evil.test", "https://a.example.com@evil.test", "https://evil.test/a.example.com",
		"https://evil.test#.example.com", "https://evil.test?.example.com", `https://evil.test\.example.com`,
		`https://evil.test\@a.example.com`, `https://a.example.com\@evil.test`, "https://a@evil.test@a.example.com",
		"https://evil.test%2f.example.com", "https://evil.test／.example.com", "https://evil.test\t.example.com",
		"https:///a.example.com", " https://a.example.com", "https://a.example.com:8443", "https://a.example.com:80",
		"https://a.example.com:65979", "http://localhost", "http://10.5", "http://010.0.0.5", "https://faß.test",
	} {
		if permitsURL(t, text) {
			t.Errorf("%q is permitted", text)
		}
	}
}

// net/url is the judge here, and Node in TestRealHostsAgreeWithNode.
func FuzzAPermittedURLLeadsToItsHost(f *testing.F) {
	for _, seed := range []string{"https://user:p%40ss@a.example.com:443/evil.test?x#@evil.test", `http://evil.test\@a.example.com./`} {
		for _, text := range testdraw.Mutants(seed, 150) {
			f.Add(text)
		}
	}
	permits, _ := atHosts([]string{"*.example.com"})
	f.Fuzz(func(t *testing.T, text string) {
		_, refused := permits(exact.String(text))
		parsed, err := url.Parse(text)
		if refused != nil || err != nil {
			return
		}
		host, _ := idna.Lookup.ToASCII(parsed.Hostname())
		isWeb := parsed.Scheme == "http" || parsed.Scheme == "https"
		isListed := strings.HasSuffix(strings.TrimSuffix(strings.ToLower(host), "."), ".example.com")
		if !isWeb || !isListed {
			t.Errorf("%q is permitted, and leads to %s://%s", text, parsed.Scheme, host)
		}
	})
}
