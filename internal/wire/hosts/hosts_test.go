package hosts

import (
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
)

func mustParse(t *testing.T, text string) Pattern {
	t.Helper()
	p, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestParseIsCanonical(t *testing.T) {
	for text, want := range map[string]string{
		"api.github.com":       "api.github.com",
		"API.GitHub.com.:443":  "api.github.com",
		"*.Example.com:8443":   "*.example.com:8443",
		"localhost:5432":       "localhost:5432",
		"my_db:05432":          "my_db:5432",
		"10.0.0.5:8080":        "10.0.0.5:8080",
		"[0:0::1]:80":          "[::1]:80",
		"[2001:DB8::1]":        "[2001:db8::1]",
		"[::ffff:10.0.0.5]:80": "10.0.0.5:80",
	} {
		p := mustParse(t, text)
		if p.String() != want || mustParse(t, want) != p {
			t.Errorf("Parse(%q) = %q, want %q", text, p, want)
		}
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "name is missing",
		":80":                           "name is missing",
		"https://example.com":           "is a URL",
		"example.com/v1":                "has a path",
		"10.0.0.0/8":                    "range of addresses",
		"*":                             "every host",
		"*:80":                          "every host",
		"*.com":                         "top-level domain",
		"api.*.com":                     "whole first label",
		"*example.com":                  "whole first label",
		"169.254.0.1":                   "link-local",
		"[::ffff:169.254.0.1]":          "link-local",
		"[fe80::1%eth0]:80":             "link-local",
		"0.0.0.0:80":                    "one machine",
		"example.com:":                  "1 to 65535",
		"example.com:0":                 "1 to 65535",
		"example.com:65536":             "1 to 65535",
		"example.com:*":                 "1 to 65535",
		"::1":                           "in brackets",
		"[example.com]":                 "brackets hold",
		"[::1]80":                       "brackets hold",
		"[::1":                          "brackets hold",
		"bücher.example":                "xn--",
		"\u212aey.example":              "xn--", // the Kelvin sign, whose lower case is "k"
		"a b.example":                   "only letters",
		"a..example":                    "between dots",
		strings.Repeat("a.", 127) + "a": "at most 253",
		"127.1":                         "ends in a number",
		"*.0.0.1":                       "ends in a number",
		"0x7f000001":                    "ends in a number",
	} {
		_, err := Parse(text)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) = %v, want an error with %q", text, err, want)
		}
	}
}

func TestMatches(t *testing.T) {
	for _, test := range []struct {
		pattern, host string
		port          uint16
		want          bool
	}{
		{"example.com", "EXAMPLE.com.", 443, true},
		{"example.com", "example.com", 80, false},
		{"example.com", "a.example.com", 443, false},
		{"*.example.com", "a.b.example.com", 443, true},
		{"*.example.com", "example.com", 443, false},
		{"*.example.com", "badexample.com", 443, false},
		{"*.example.com", ".example.com", 443, false},
		{"*.example.com", "other.test/.example.com", 443, false},
		{"*.example.com", "::1%.example.com", 443, false},
		{"[::1]:80", "0::1", 80, true},
		{"10.0.0.5", "::ffff:10.0.0.5", 443, true},
		{"localhost", "127.0.0.1", 443, false},
	} {
		if got := mustParse(t, test.pattern).Matches(test.host, test.port); got != test.want {
			t.Errorf("%q matches %q, port %d: got %v", test.pattern, test.host, test.port, got)
		}
	}
	if (Pattern{}).Matches("", 0) {
		t.Error("the zero pattern matches")
	}
}

func TestCovers(t *testing.T) {
	for _, test := range []struct {
		wide, narrow string
		want         bool
	}{
		{"example.com", "example.com:443", true},
		{"*.example.com", "*.example.com", true},
		{"*.example.com", "*.a.example.com", true},
		{"*.example.com", "a.example.com", true},
		{"*.example.com", "a.example.com:80", false},
		{"*.example.com", "example.com", false},
		{"example.com", "*.example.com", false},
		{"*.a.example.com", "*.example.com", false},
	} {
		if got := mustParse(t, test.wide).Covers(mustParse(t, test.narrow)); got != test.want {
			t.Errorf("%q covers %q: got %v", test.wide, test.narrow, got)
		}
	}
}

func FuzzAPatternReadsBack(f *testing.F) {
	for _, seed := range []string{"*.Example.com.:8443", "my_db:05432", "10.0.0.5:80", "[::ffff:10.0.0.5]:80", "[fe80::1%a]"} {
		for _, text := range testdraw.Mutants(seed, 30) {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse(text)
		if err != nil {
			return
		}
		if again := mustParse(t, p.String()); again != p {
			t.Errorf("%q is read as %s, and that as %s", text, p, again)
		}
		if p.Matches(p.host, p.port) == p.wildcard || p.Matches("x"+p.host, p.port) {
			t.Errorf("%s is wrong about its own host, or one that only ends like it", p)
		}
	})
}
