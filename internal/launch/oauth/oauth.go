// Package oauth obtains, stores and renews the access tokens of HTTP servers.
//
// The SDK's handlers are not used: they cannot sign with a private key, and with one of them its transport posts a
// call again after a plain 403, which does not show that the call went unread.
package oauth

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// A Config is an oauth block with its credentials filled in.
type Config struct {
	Server      string   // its address
	URL         *url.URL // its endpoint, the only place that tokens go
	Interactive bool     // a person logs in

	Issuer       string
	ClientID     string
	ClientSecret string
	PrivateKey   string // PEM
	Scopes       []string

	Secrets *secret.Redactor // learns of each token
}

// An Error means that there was no token, or that the server refused it: it did not act on the request.
type Error struct {
	// Lasting is true if trying again will not help.
	Lasting bool
	err     error
}

func (e *Error) Error() string { return "OAuth: " + e.err.Error() }

// lasting returns an [Error] that only a person can mend.
func lasting(format string, args ...any) error {
	return &Error{Lasting: true, err: fmt.Errorf(format, args...)}
}

// asError returns err as an [Error], without the URL that net/http quotes.
func asError(err error) error {
	if _, ok := errors.AsType[*Error](err); ok || err == nil {
		return err
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return &Error{err: err}
}

func (c *Config) mustLogIn(why string) error {
	return lasting("%s\nRun \"mcpctl login %s\"", why, c.Server)
}

// quote makes text from a server or an issuer fit for a message.
func (c *Config) quote(text string) string { return `"` + c.Secrets.Quote(text) + `"` }

// newClient follows no redirect to another origin, where a secret would go too.
func newClient(base http.RoundTripper) *http.Client {
	redirect := func(next *http.Request, via []*http.Request) error {
		if len(via) > 3 || !wire.SameOrigin(next.URL, via[0].URL) {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return &http.Client{Transport: base, Timeout: 30 * time.Second, CheckRedirect: redirect}
}
