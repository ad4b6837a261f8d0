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

// loopbacks returns the addresses of localhost.
func loopbacks() []netip.Addr {
	return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
}
