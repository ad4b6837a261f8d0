package wire

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"github.com/mcpctl/mcpctl/internal/model/template"
)

// CheckURL says why a template cannot be a server's URL. The error never quotes it.
func CheckURL[T ~string](written T) error {
	const standIn = "mcpctl-credential"
	text := template.Expand(written, func(string) string { return standIn })
	beforeCredential, _, hasCredential := strings.Cut(text, standIn)
	_, afterScheme, _ := strings.Cut(beforeCredential, "://")
	inOrigin := hasCredential && !strings.ContainsAny(afterScheme, "/?")

	u, err := url.Parse(text)
	switch {
	case inOrigin, err == nil && strings.Contains(u.Fragment, standIn):
		return errors.New("a credential may stand only in the path or the query of a URL")
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		return errors.New("the URL must have the form https://host/path")
	case u.User != nil:
		return errors.New("the URL must not hold a user name or a password; " +
			"put a credential in bearer_token or headers")
	case u.Scheme == "http" && !IsLoopback(u.Hostname()):
		return errors.New("the URL must use https, unless its host is localhost or a loopback address")
	}
	return nil
}

// EscapeQuery is [url.QueryEscape], but writes a space in the way that every host reads as one, also in a path.
func EscapeQuery(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// IsLoopback reports whether host is this machine.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// SameOrigin reports whether two URLs have the same scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && Port(a) == Port(b)
}

// Port returns the port of an HTTP or HTTPS URL, written or not.
func Port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}
