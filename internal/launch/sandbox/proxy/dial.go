package proxy

import (
	"context"
	"crypto/x509"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/wire/hosts"
)

const (
	dialTimeout = 30 * time.Second
	// attemptTimeout is for an address that has others after it, so that a dead route does not use up the time.
	attemptTimeout = 3 * time.Second
)

// Upstream is the world beyond the proxy. The zero value is this machine's, as mcpctl itself sees it.
type Upstream struct {
	Lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
	Proxy  func(*http.Request) (*url.URL, error)
	Roots  *x509.CertPool
}

func (u Upstream) withDefaults() Upstream {
	if u.Lookup == nil {
		u.Lookup = net.DefaultResolver.LookupNetIP
	}
	if u.Dial == nil {
		u.Dial = new(net.Dialer).DialContext
	}
	if u.Proxy == nil {
		u.Proxy = http.ProxyFromEnvironment
	}
	return u
}

// preloadRoots reads the system's roots while a host is being reached. The handshake would otherwise wait for that.
func (u Upstream) preloadRoots() {
	if u.Roots != nil {
		return
	}
	rescue.Go(func() error {
		_, err := x509.SystemCertPool() // crypto/x509 keeps them, and the handshake reports any error
		return err
	})
}

// dial connects to an allowed destination. The connection ends with the proxy at the latest.
func (p *Proxy) dial(ctx context.Context, d destination) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	defer context.AfterFunc(p.life, cancel)()

	via, err := p.config.Upstream.Proxy(&http.Request{URL: &url.URL{Scheme: "https", Host: d.address()}})
	if err != nil {
		return nil, p.refuse(d, ProxyFailed)
	}
	var conn net.Conn
	if via == nil {
		conn, err = p.dialDirectly(ctx, d)
	} else {
		conn, err = p.dialThrough(ctx, via, d)
	}
	if err != nil {
		return nil, err
	}
	return &link{conn, context.AfterFunc(p.life, func() { _ = conn.Close() })}, nil
}

// dialDirectly connects to the very addresses that it has judged, so a second answer from DNS changes nothing.
func (p *Proxy) dialDirectly(ctx context.Context, d destination) (conn net.Conn, err error) {
	addrs, err := p.resolve(ctx, d)
	if err != nil {
		return nil, err
	}
	if err := p.judge(d, addrs); err != nil {
		return nil, err
	}
	var first error = &net.DNSError{Err: "no address", Name: d.host, IsNotFound: true}
	for i, addr := range addrs {
		patience := attemptTimeout
		if i == len(addrs)-1 {
			patience = dialTimeout
		}
		attempt, cancel := context.WithTimeout(ctx, patience)
		conn, err = p.config.Upstream.Dial(attempt, "tcp", netip.AddrPortFrom(addr.Unmap(), d.port).String())
		cancel()
		if err == nil {
			return conn, nil
		}
		if i == 0 {
			first = err
		}
	}
	return nil, first
}

func (p *Proxy) resolve(ctx context.Context, d destination) ([]netip.Addr, error) {
	if d.host == localhost {
		return loopbacks(), nil
	}
	if addr, err := netip.ParseAddr(d.host); err == nil {
		return []netip.Addr{addr}, nil
	}
	return p.config.Upstream.Lookup(ctx, "ip", d.host)
}

// judge refuses a host of which any address is out of bounds.
func (p *Proxy) judge(d destination, addrs []netip.Addr) error {
	nearest := public
	for _, addr := range addrs {
		nearest = max(nearest, scopeOf(addr))
	}
	switch {
	case nearest == linkLocal:
		return p.refuse(d, LinkLocal)
	case nearest == private && !p.writtenExactly(d):
		return p.refuse(d, PrivateAddress)
	}
	return nil
}

func (p *Proxy) writtenExactly(d destination) bool {
	return slices.ContainsFunc(p.config.Hosts, func(pattern hosts.Pattern) bool {
		return !pattern.Wildcard() && pattern.Matches(d.host, d.port)
	})
}

// A link is a connection to a real host.
type link struct {
	net.Conn
	release func() bool // from the proxy's end
}

func (l *link) Close() error {
	l.release()
	return l.Conn.Close()
}
