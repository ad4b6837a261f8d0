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

	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

// A Config is an oauth block with its credentials filled in.
type Config struct {
	state.OAuth
	Secret string // the value of ClientSecret
	Key    string // the value of PrivateKey, in PEM form

	Server  string      // its address
	URL     *url.URL    // its endpoint, the only place that tokens go
	Headers http.Header // for its origin alone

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
