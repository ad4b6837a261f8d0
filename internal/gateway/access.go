package gateway

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"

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

// authorized requires the bearer token, if there is one. It compares digests, so its time does not show the length.
func authorized(token string, next http.Handler) http.Handler {
	if token == "" {
		return next
	}
	want := sha256.Sum256([]byte(token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got := sha256.Sum256([]byte(given))
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "a bearer token is required", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
