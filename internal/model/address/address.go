// Package address knows how servers and tools are named: in the lock, on the command line and in the gateway.
package address

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/glob"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
)

// IsName reports whether s can name a server: letters, digits, _ and -.
func IsName(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !isNameRune(r) })
}

// IsValid reports whether s is SERVER, or SERVER.KEY for one instance of a server.
func IsValid(s string) bool {
	for part := range strings.SplitSeq(s, ".") {
		if !IsName(part) {
			return false
		}
	}
	return true
}

// Selects reports whether selector is address, or names the server that address is an instance of.
func Selects(selector, address string) bool {
	return selector == address || selector == Server(address)
}

// Picked reports whether any of the selectors [Selects] an address, or there are none.
func Picked(selectors []string, address string) bool {
	return len(selectors) == 0 || slices.ContainsFunc(selectors, func(s string) bool { return Selects(s, address) })
}

// CheckSelectors returns an error for a selector that selects none of a lock's addresses.
func CheckSelectors(selectors, locked []string) error {
	for _, selector := range selectors {
		if !slices.ContainsFunc(locked, func(address string) bool { return Selects(selector, address) }) {
			return fmt.Errorf("the lock has no server %q.%s", selector, suggest.Hint(selector, slices.Values(locked)))
		}
	}
	return nil
}

// Server returns an address without its instance key.
func Server(address string) string {
	name, _, _ := strings.Cut(address, ".")
	return name
}

func isNameRune(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '_' || r == '-'
}

// Covers reports whether a pattern, which is SERVER or SERVER/TOOL with any *, takes in a tool.
func Covers(pattern, address, tool string) bool {
	servers, tools, hasTools := strings.Cut(pattern, "/")
	return (glob.Match(servers, address) || glob.Match(servers, Server(address))) && (!hasTools || glob.Match(tools, tool))
}
