package proxy

import "net/netip"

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
