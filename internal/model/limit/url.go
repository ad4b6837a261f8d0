package limit

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/idna"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/confinement"
	"github.com/mcpctl/mcpctl/internal/wire/hosts"
)

func atHosts(written []string) (test, error) {
	patterns, err := confinement.Patterns(written)
	return func(value *exact.Node) (*exact.Node, *refusal) {
		to, refused := readURL(value.Text())
		if refused != nil {
			return nil, refused
		}
		if !slices.ContainsFunc(patterns, to.within) {
			return nil, new(refusal)
		}
		return value, nil
	}, err
}

// A destination is where a URL leads.
type destination struct {
	host    string
	port    uint16
	isUsual bool // the port is the scheme's own
}

// within takes a pattern that names no port for both 443 and, with http, 80.
func (d *destination) within(p hosts.Pattern) bool {
	return p.Matches(d.host, d.port) || d.isUsual && p.Matches(d.host, hosts.DefaultPort)
}

// readURL returns where a browser would take a URL. It refuses the spellings that
// only a browser would take there, since the server may read the URL as curl does.
func readURL(text string) (*destination, *refusal) {
	unclear := &refusal{"it is not plainly an http or https URL"}
	scheme, rest, _ := strings.Cut(text, "://")
	own, isWeb := map[string]string{"http": "80", "https": "443"}[strings.ToLower(scheme)]
	authority := rest[:strings.IndexAny(rest+"/", "/?#")]
	if !isWeb || strings.ContainsFunc(text, unicode.IsControl) || strings.Count(authority, "@") > 1 {
		return nil, unclear
	}
	parsed, err := url.Parse("//" + authority) // which refuses a space or a backslash
	if err != nil || strings.Contains(authority[strings.Index(authority, "@")+1:], "%") {
		return nil, unclear
	}

	host, hostErr := asciiHost(parsed.Hostname())
	number, portErr := strconv.ParseUint(cmp.Or(parsed.Port(), own), 10, 16)
	if hostErr != nil || portErr != nil {
		return nil, unclear
	}
	return &destination{host, uint16(number), strconv.FormatUint(number, 10) == own}, nil
}

// asciiHost refuses an international name that older libraries would map to another.
func asciiHost(host string) (string, error) {
	if !strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		return host, nil
	}
	ascii, err := idna.Lookup.ToASCII(host)
	former, _ := idna.New(idna.MapForLookup(), idna.Transitional(true)).ToASCII(host)
	if err == nil && former != ascii {
		err = errors.New("the name has two readings")
	}
	return ascii, err
}
