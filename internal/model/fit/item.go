package fit

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

// Item returns a prompt, a resource or a resource template as clients of every revision take it,
// and says what of it is left out. The error says why it cannot be listed at all.
func Item(kind state.Kind, item *exact.Node) (fitted *exact.Node, omitted []string, err error) {
	members := promptShape
	switch kind {
	case state.KindResource:
		if !isURI(item.Get("uri").Text()) {
			return nil, nil, errors.New("its uri has no scheme, or no valid host and port")
		}
		item, members = named(item, "uri"), resourceShape
	case state.KindResourceTemplate:
		item, members = named(item, "uriTemplate"), resourceShape
	}
	f := new(fitting)
	item, err = f.item(item, members)
	return item, f.omitted, err
}

// isURI is as lenient as the Python client, which refuses a list for one address without a scheme or a sound host.
func isURI(uri string) bool {
	scheme, rest, found := strings.Cut(uri, ":")
	parsed, err := url.Parse(scheme + ":")
	if !found || err != nil || parsed.Scheme == "" {
		return false
	}
	authority, hasAuthority := strings.CutPrefix(rest, "//")
	if !hasAuthority {
		return true
	}
	authority = authority[:strings.IndexAny(authority+"/", "/?#")]
	host := authority[strings.LastIndex(authority, "@")+1:]
	_, port, _ := strings.Cut(host[strings.LastIndex(host, "]")+1:], ":")
	if parsed.Scheme == "file" {
		return !strings.Contains(host, " ") || len(host) > 1 && host[1] == ':' // it may be a path on Windows
	}
	return !strings.ContainsAny(host, ` <>^|\`) && strings.Trim(port, "0123456789") == ""
}

// named gives a resource that has no name, which every revision requires, that of its key.
func named(resource *exact.Node, key string) *exact.Node {
	if resource.Get("name").Kind() == '"' {
		return resource
	}
	return resource.With("name", resource.Get(key))
}

// A fitting keeps what is left out of one item.
type fitting struct{ omitted []string }

func (f *fitting) omit(what string) {
	const most = 8
	if len(f.omitted) < most {
		f.omitted = append(f.omitted, what)
	}
}

// item fits a definition to its shape, and to what JSON parsers can hold.
func (f *fitting) item(item *exact.Node, members shape) (*exact.Node, error) {
	const deepest = 100 // Rust's usual parser stops at 128 levels for the whole message
	if item.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	if depth(item) > deepest {
		return nil, fmt.Errorf("it is nested more than %d levels deep, which some clients cannot parse", deepest)
	}
	return members.fit(f, withFiniteNumbers(item)), nil
}

func depth(n *exact.Node) (levels int) {
	for _, child := range n.Children {
		levels = max(levels, 1+depth(child))
	}
	return levels
}

// withFiniteNumbers replaces a number that no float64 holds by the nearest that one does.
// .NET rounds its largest double up to such a number, and Go and Rust refuse the message that has it.
func withFiniteNumbers(n *exact.Node) *exact.Node {
	if n.Kind() != '0' {
		return n.Map(withFiniteNumbers)
	}
	value, _ := strconv.ParseFloat(string(n.Raw), 64)
	if !math.IsInf(value, 0) {
		return n
	}
	return &exact.Node{Raw: exact.Marshal(math.Copysign(math.MaxFloat64, value))}
}
