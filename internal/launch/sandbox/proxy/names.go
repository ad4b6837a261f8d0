package proxy

import (
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/mcpctl/mcpctl/internal/wire/hosts"
)

const (
	localhost = "localhost"
	mostNames = 1 << 15
)

// A directory gives names addresses from 198.18.0.0/15, which RFC 2544 keeps off the internet.
// Every name gets one, allowed or not: the refusal then comes with a port, and no query ever leaves.
type directory struct {
	patterns []hosts.Pattern
	// searched is what resolvers add to a short name first: the domain in this machine's own name.
	searched string

	mu        sync.Mutex
	last      netip.Addr
	addresses map[string]netip.Addr
	names     map[netip.Addr]string
}

func newDirectory(patterns []hosts.Pattern) *directory {
	machine, _ := os.Hostname()
	_, domain, _ := strings.Cut(strings.ToLower(machine), ".")
	return &directory{
		patterns:  patterns,
		searched:  "." + domain,
		last:      netip.AddrFrom4([4]byte{198, 18, 0, 0}),
		addresses: map[string]netip.Addr{localhost: netip.AddrFrom4([4]byte{127, 0, 0, 1})},
		names:     make(map[netip.Addr]string),
	}
}

// declares reports whether some port of host is allowed.
func (d *directory) declares(host string) bool {
	return slices.ContainsFunc(d.patterns, func(p hosts.Pattern) bool { return p.Matches(host, p.Port()) })
}

func (d *directory) addressOf(name string) (addr netip.Addr, ok bool) {
	name, ok = hosts.Canonical(name)
	if !ok {
		return netip.Addr{}, false
	}
	if short, isGuess := strings.CutSuffix(name, d.searched); isGuess && d.declares(short) && !d.declares(name) {
		return netip.Addr{}, false // so that the resolver goes on to the short name
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if addr, known := d.addresses[name]; known {
		return addr, true
	}
	if len(d.names) >= mostNames {
		return netip.Addr{}, false
	}
	d.last = d.last.Next()
	for d.declares(d.last.String()) {
		d.last = d.last.Next()
	}
	d.addresses[name], d.names[d.last] = d.last, name
	return d.last, true
}

// meanings returns what a server may mean by an address, the likeliest first.
func (d *directory) meanings(to netip.AddrPort) []destination {
	d.mu.Lock()
	defer d.mu.Unlock()
	if name, ok := d.names[to.Addr()]; ok {
		return []destination{{name, to.Port()}}
	}
	literal := destination{to.Addr().String(), to.Port()}
	if slices.Contains(loopbacks(), to.Addr()) {
		return []destination{{localhost, to.Port()}, literal}
	}
	return []destination{literal}
}

// answer returns the reply to a DNS query, or an error if it is none.
func (d *directory) answer(query []byte) ([]byte, error) {
	var parser dnsmessage.Parser
	header, err := parser.Start(query)
	if err != nil {
		return nil, err
	}
	question, err := parser.Question()
	if err != nil {
		return nil, err
	}
	reply := dnsmessage.Message{
		Header: dnsmessage.Header{
			ID: header.ID, Response: true, Authoritative: true,
			RecursionDesired: header.RecursionDesired, RecursionAvailable: true,
		},
		Questions: []dnsmessage.Question{question},
	}
	addr, ok := d.addressOf(question.Name.String())
	switch {
	case !ok:
		reply.RCode = dnsmessage.RCodeNameError
	case question.Type == dnsmessage.TypeA:
		const ttl = 3600
		reply.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET, TTL: ttl},
			Body:   &dnsmessage.AResource{A: addr.As4()},
		}}
	}
	return reply.Pack()
}

// ServeNames takes over conn, which must keep messages apart, and answers DNS queries on it in the background.
func (p *Proxy) ServeNames(conn net.Conn) error {
	serve := func() error { return p.names.serve(conn) }
	return p.start(conn, func() (task, error) { return serve, nil })
}

func (d *directory) serve(conn net.Conn) error {
	query := make([]byte, 512)
	for {
		n, err := conn.Read(query)
		if err != nil {
			return err
		}
		reply, err := d.answer(query[:n])
		if err != nil {
			continue // like any datagram that nobody listens for
		}
		if _, err := conn.Write(reply); err != nil {
			return err
		}
	}
}
