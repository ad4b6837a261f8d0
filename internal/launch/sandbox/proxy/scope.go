package proxy

import (
	"net/netip"
	"slices"
)

// A scope is how far an address is from this machine.
type scope int

const (
	public    scope = iota
	private         // allowed only by a pattern that writes the host exactly
	linkLocal       // never allowed: clouds give out a machine's credentials there
)

// scopeOf returns the nearer of the scopes of addr and of any IPv4 address that it leads on to.
func scopeOf(addr netip.Addr) scope {
	addr = addr.Unmap().WithZone("")
	return max(ownScope(addr), ownScope(carriedIn(addr)))
}

func ownScope(addr netip.Addr) scope {
	// Some clouds serve the same outside the link-local ranges: Amazon, Google, Alibaba and Azure, in this order.
	if addr.IsLinkLocalUnicast() ||
		inAny(addr, "fd00:ec2::/64", "fd20:ce::254/128", "100.100.100.200/32", "168.63.129.16/32") {
		return linkLocal
	}
	if addr.IsPrivate() || !addr.IsGlobalUnicast() || inAny(addr,
		"0.0.0.0/8",      // this network
		"100.64.0.0/10",  // carriers' NAT, and overlay networks
		"192.0.0.0/24",   // protocol assignments
		"240.0.0.0/4",    // reserved, and used inside some clouds
		"64:ff9b:1::/48", // local NAT64
		"2001::/32",      // Teredo
		"fec0::/10",      // site-local
	) {
		return private
	}
	return public
}

// carriedIn returns the IPv4 address to which a gateway or a tunnel would take addr, or else addr.
func carriedIn(addr netip.Addr) netip.Addr {
	raw := addr.As16()
	switch {
	case inAny(addr, "64:ff9b::/96", "64:ff9b:1::/48", "::ffff:0:0:0/96", "::/96"): // NAT64, and its forerunners
		return netip.AddrFrom4([4]byte(raw[12:]))
	case inAny(addr, "2002::/16"): // 6to4
		return netip.AddrFrom4([4]byte(raw[2:]))
	default:
		return addr
	}
}

func inAny(addr netip.Addr, blocks ...string) bool {
	return slices.ContainsFunc(blocks, func(block string) bool { return netip.MustParsePrefix(block).Contains(addr) })
}
