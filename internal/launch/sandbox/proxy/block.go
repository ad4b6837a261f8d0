package proxy

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/mcpctl/mcpctl/internal/wire/hosts"
)

// mostBlocks keeps a server that invents names from flooding the log.
const mostBlocks = 256

// A Reason says why something was refused. Its text is a stable identifier.
type Reason string

// The reasons for a [Block].
const (
	NotGranted     Reason = "not-granted"     // no pattern matches
	PrivateAddress Reason = "private-address" // only a wildcard matches, and the name leads to a private address
	LinkLocal      Reason = "link-local"      // the address is link-local, or the name leads to one that is
	MismatchedHost Reason = "mismatched-host" // on a connection to this host, TLS or HTTP named another
	BadCertificate Reason = "bad-certificate" // the host of a secret did not prove who it is
	PlainText      Reason = "plain-text"      // a placeholder was sent without TLS
	OpaqueReply    Reason = "opaque-reply"    // a reply was encoded so that it could not be searched for the secret
	ProxyFailed    Reason = "proxy-failed"    // our own HTTPS_PROXY did not connect us
)

// A Block is something that the server was refused.
type Block struct {
	// Host is a valid name in lower case or an IP address, and so is safe to print.
	Host   string
	Port   uint16
	Reason Reason
}

func (d destination) block(reason Reason) Block { return Block{d.host, d.port, reason} }

// Grant returns the entry of a sandbox's hosts that would lift the block, if there is one.
func (b Block) Grant() (pattern hosts.Pattern, ok bool) {
	if b.Reason != NotGranted && b.Reason != PrivateAddress {
		return hosts.Pattern{}, false
	}
	pattern, err := hosts.Parse(hosts.Join(b.Host, b.Port))
	return pattern, err == nil
}

// IsWithin reports whether a pattern names what was refused. A loopback address is refused as localhost.
func (b Block) IsWithin(pattern hosts.Pattern) bool {
	matches := func(addr netip.Addr) bool { return pattern.Matches(addr.String(), b.Port) }
	return pattern.Matches(b.Host, b.Port) || b.Host == localhost && slices.ContainsFunc(loopbacks(), matches)
}

// String says what was refused and why.
func (b Block) String() string {
	return fmt.Sprintf("%s: %s", hosts.Join(b.Host, b.Port), b.Reason.explain())
}

func (r Reason) explain() string {
	switch r {
	case NotGranted:
		return "it is not among the sandbox's hosts"
	case PrivateAddress:
		return "it leads to a private address, which a wildcard does not allow"
	case LinkLocal:
		return "it leads to a link-local address or a cloud's metadata service, which is never allowed"
	case MismatchedHost:
		return "the server connected to it but asked for another host"
	case BadCertificate:
		return "its certificate is not valid, so the credential was not sent; SSL_CERT_FILE can name its authority"
	case PlainText:
		return "the credential would have been sent without TLS; use https"
	case OpaqueReply:
		return "its reply had an encoding that cannot be searched for the credential"
	case ProxyFailed:
		return "the proxy in HTTPS_PROXY did not connect to it; check that proxy, or add the host to NO_PROXY"
	default:
		return string(r)
	}
}

// A refusal is a block on its way up as an error.
type refusal struct{ Block }

func (r refusal) Error() string { return "the sandbox blocked " + r.String() }

// refuse reports a block, and returns it as an error.
func (p *Proxy) refuse(d destination, reason Reason) error {
	p.report(d.block(reason))
	return refusal{d.block(reason)}
}

func (p *Proxy) report(b Block) {
	p.mu.Lock()
	fresh := !p.reported[b] && len(p.reported) < mostBlocks
	if fresh {
		p.reported[b] = true
	}
	p.mu.Unlock()
	if fresh && p.config.Blocked != nil {
		p.config.Blocked(b)
	}
}
