// Package hosts reads and compares the patterns that say where a sandboxed
// server may connect, and where a credential may go.
package hosts

import (
	"net/netip"
	"strconv"
	"strings"
)

// DefaultPort is the port of a pattern that names none.
const DefaultPort = 443

// A Pattern is one TCP port of a name, of an IP address, or of all the
// subdomains of a name. Patterns are comparable, and the zero value matches nothing.
type Pattern struct {
	host     string // canonical, and without the "*."
	port     uint16
	wildcard bool
}

// String returns the text that [Parse] reads back: lower case, and without the default port.
func (p Pattern) String() string {
	if p.wildcard {
		return Join("*."+p.host, p.port)
	}
	return Join(p.host, p.port)
}

// Port returns the one port that p matches.
func (p Pattern) Port() uint16 { return p.port }

// Wildcard reports whether p stands for subdomains, and so writes no host exactly.
func (p Pattern) Wildcard() bool { return p.wildcard }

// Matches reports whether p allows this port of host, which is a name or an IP
// address without brackets. "*.example.com" matches subdomains at any depth, but
// not example.com itself. Names are not resolved: "localhost" is not "127.0.0.1".
func (p Pattern) Matches(host string, port uint16) bool {
	host, ok := Canonical(host)
	return ok && p.Covers(Pattern{host: host, port: port})
}

// Covers reports whether p matches all that other matches.
func (p Pattern) Covers(other Pattern) bool {
	if p == other {
		return true
	}
	return p.wildcard && p.port == other.port && strings.HasSuffix(other.host, "."+p.host)
}

// Join writes a canonical host and a port as a pattern does.
func Join(host string, port uint16) string {
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if port == DefaultPort {
		return host
	}
	return host + ":" + strconv.Itoa(int(port))
}

// Canonical returns the one spelling of a name or an IP address, and whether host is either.
func Canonical(host string) (canonical string, ok bool) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.Unmap().String(), addr.Zone() == ""
	}
	name := strings.TrimSuffix(host, ".")
	if checkName(name) != nil {
		return "", false
	}
	return strings.ToLower(name), true
}
