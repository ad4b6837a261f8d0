package gateway

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// sameSite keeps web pages out, also those whose name has been made to point at loopback.
func sameSite(local bool, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := url.URL{Host: r.Host}
		switch {
		case local && !wire.IsLoopback(host.Hostname()):
			http.Error(w, "the Host header does not name loopback", http.StatusForbidden)
		case !allowsOrigin(r, local):
			http.Error(w, "requests from another origin are refused", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// allowsOrigin admits a request from no page, from the gateway's own origin or, locally, from a page on loopback.
func allowsOrigin(r *http.Request, local bool) bool {
	origin, err := url.Parse(r.Header.Get("Origin"))
	if err != nil {
		return false
	}
	return origin.String() == "" || origin.Host == r.Host || local && wire.IsLoopback(origin.Hostname())
}

// The names of the callers that stand for whoever can connect, and for whoever has [TokenEnv].
const (
	anonymous   = "anonymous"
	sharedToken = "shared-token"
)

// isCommon reports whether several people may well be calling under a caller's name.
func isCommon(caller mcpclient.Caller) bool {
	return caller.Name == anonymous || caller.Name == sharedToken
}

// authorized requires the bearer token, if there is one. It compares digests, so its time does not show the length.
func authorized(opts HTTPOptions, next http.Handler) http.Handler {
	want := sha256.Sum256([]byte(opts.Token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller := mcpclient.Caller{Name: anonymous, Host: hostOf(r, opts.BehindProxy)}
		if opts.Token != "" {
			scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
			got := sha256.Sum256([]byte(given))
			if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
				w.Header().Set("WWW-Authenticate", "Bearer")
				http.Error(w, "a bearer token is required", http.StatusUnauthorized)
				return
			}
			caller.Name = sharedToken
		}
		next.ServeHTTP(w, r.WithContext(mcpclient.WithCaller(r.Context(), caller)))
	})
}

// hostOf returns the address of a client. Of X-Forwarded-For, only the last entry is the proxy's own word.
func hostOf(r *http.Request, behindProxy bool) string {
	if behindProxy {
		forwarded := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		last := strings.TrimSpace(forwarded[strings.LastIndex(forwarded, ",")+1:])
		if address, err := netip.ParseAddr(last); err == nil {
			return address.WithZone("").String()
		}
	}
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return host
}
