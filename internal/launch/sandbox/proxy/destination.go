package proxy

import (
	"net"
	"net/netip"
	"slices"
	"strconv"

	"github.com/mcpctl/mcpctl/internal/wire/hosts"
)

// A destination is a canonical host and a port.
type destination struct {
	host string
	port uint16
}

func (d destination) address() string { return net.JoinHostPort(d.host, strconv.Itoa(int(d.port))) }

func (d destination) in(patterns []hosts.Pattern) bool {
	return slices.ContainsFunc(patterns, func(p hosts.Pattern) bool { return p.Matches(d.host, d.port) })
}

// named reports whether d is known by a name, and so may share its address with hosts that are not allowed.
func (d destination) named() bool {
	_, err := netip.ParseAddr(d.host)
	return err != nil && d.host != localhost
}

func (d destination) onLoopback() bool {
	addr, _ := netip.ParseAddr(d.host)
	return addr.IsLoopback() || d.host == localhost
}

// isHost reports whether name, as TLS or HTTP spells it, is d's host.
func (d destination) isHost(name string) bool {
	canonical, ok := hosts.Canonical(name)
	return ok && canonical == d.host
}

// A scope is how far an address is from this machine.
type scope int

const (
	public    scope = iota
	private         // allowed only by a pattern that writes the host exactly
	linkLocal       // never allowed: clouds give out a machine's credentials there
)

func scopeOf(addr netip.Addr) scope {
	addr = addr.Unmap().WithZone("")
	// A NAT64 gateway leads on to the IPv4 address in the last four bytes (RFC 6052).
	if netip.MustParsePrefix("64:ff9b::/96").Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	if addr.IsLinkLocalUnicast() {
		return linkLocal
	}
	if addr.IsPrivate() || !addr.IsGlobalUnicast() {
		return private
	}
	for _, block := range []string{
		"0.0.0.0/8",      // this network
		"100.64.0.0/10",  // carriers' NAT, and overlay networks
		"192.0.0.0/24",   // protocol assignments
		"240.0.0.0/4",    // reserved, and used inside some clouds
		"64:ff9b:1::/48", // local NAT64
		"fec0::/10",      // site-local
	} {
		if netip.MustParsePrefix(block).Contains(addr) {
			return private
		}
	}
	return public
}

// loopbacks returns the addresses of localhost.
func loopbacks() []netip.Addr {
	return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
}
