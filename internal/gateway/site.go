package gateway

import (
	"net/http"
	"net/url"

	"github.com/mcpctl/mcpctl/internal/wire"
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
