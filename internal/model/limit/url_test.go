package limit

import (
	"testing"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

func permitsURL(t fataler, url string) bool {
	written := []string{"*.example.com", "localhost:8080", "10.0.0.5", "[::1]", "xn--bcher-kva.test", "fass.test"}
	l := state.Limit{Bounds: []state.Bound{{Hosts: written}}}
	return apply(t, "n", l, Place{}, string(exact.Object(exact.String(url).Named("n")).Raw)) != ""
}

func TestHosts(t *testing.T) {
	for _, url := range []string{
		"https://a.example.com", "HTTP://A.Example.COM./x y?%zz#@evil.test", "https://a.b.example.com:443/",
		"http://a.example.com:80", "https://user:p%40ss@a.example.com", "http://localhost:8080/", "http://10.0.0.5",
		"https://[::1]/", "https://bücher.test", "https://a.example.com:/",
	} {
		if !permitsURL(t, url) {
			t.Errorf("%q is refused", url)
		}
	}
	for _, url := range []string{
		"", "a.example.com", "//a.example.com", "ftp://a.example.com", "file://a.example.com/etc/passwd",
		"javascript://a.example.com/%0aalert(1)", "https://example.com", "https://evilexample.com",
		"https://a.example.com.evil.test", "https://a.example.com@evil.test", "https://evil.test/a.example.com",
		"https://evil.test#.example.com", "https://evil.test?.example.com", `https://evil.test\.example.com`,
		`https://evil.test\@a.example.com`, `https://a.example.com\@evil.test`, "https://a@evil.test@a.example.com",
		"https://evil.test%2f.example.com", "https://evil.test／.example.com", "https://evil.test\t.example.com",
		"https:///a.example.com", " https://a.example.com", "https://a.example.com:8443", "https://a.example.com:80",
		"https://a.example.com:65979", "http://localhost", "http://10.5", "http://010.0.0.5", "https://faß.test",
	} {
		if permitsURL(t, url) {
			t.Errorf("%q is permitted", url)
		}
	}
}
