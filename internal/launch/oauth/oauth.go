// Package oauth obtains, stores and renews the access tokens of HTTP servers.
//
// The SDK's handlers are not used: they post a call again on any 403, cannot
// sign with a private key, and give a secret to whichever issuer a server names.
package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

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

func lasting(format string, args ...any) error {
	return &Error{Lasting: true, err: fmt.Errorf(format, args...)}
}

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

func (c *Config) quote(text string) string { return `"` + c.Secrets.Quote(text) + `"` }

// newClient follows no redirect to another origin, where a secret would go too.
func newClient(base http.RoundTripper) *http.Client {
	return &http.Client{Transport: base, Timeout: 30 * time.Second, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) > 3 || !wire.SameOrigin(next.URL, via[0].URL) {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

// A registration is who we are at one issuer, for one resource.
type registration struct {
	Issuer       string `json:"issuer"`
	TokenURL     string `json:"token_url"`
	Resource     string `json:"resource"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret,omitempty"` // one that the issuer made, never a declared one
	AuthMethod   string `json:"auth_method"`
}

// The ways in which a client proves itself at the token endpoint.
const (
	authNone  = "none"
	authBasic = "client_secret_basic"
	authPost  = "client_secret_post"
)

// requestToken serves every grant: the library lets params replace grant_type,
// and its other flows cannot send the resource.
func (c *Config) requestToken(ctx context.Context, client *http.Client, r registration, params url.Values) (*oauth2.Token, error) {
	params.Set("resource", r.Resource)
	if c.PrivateKey != "" {
		assertion, err := c.assertion(r.Issuer)
		if err != nil {
			return nil, err
		}
		params.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
		params.Set("client_assertion", assertion)
	}
	request := clientcredentials.Config{
		ClientID: r.ClientID, ClientSecret: cmp.Or(r.ClientSecret, c.ClientSecret),
		TokenURL: r.TokenURL, EndpointParams: params, AuthStyle: oauth2.AuthStyleInParams,
	}
	if r.AuthMethod == authBasic {
		request.AuthStyle = oauth2.AuthStyleInHeader
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		code := refusal.Response.StatusCode
		return nil, &Error{
			Lasting: code < http.StatusInternalServerError && code != http.StatusTooManyRequests && code != http.StatusRequestTimeout,
			err: fmt.Errorf("the issuer gave no token (HTTP %d, %s); check the oauth block and its credentials",
				code, c.quote(strings.TrimSpace(refusal.ErrorCode+" "+refusal.ErrorDescription))),
		}
	} else if err != nil {
		return nil, err
	}
	c.conceal(token)
	// The library renews 10 seconds early, which for a short-lived token is at every request.
	if early, lifetime := 10*time.Second, time.Until(token.Expiry); lifetime > 0 && lifetime < 4*early {
		token.Expiry = token.Expiry.Add(early - lifetime/4)
	}
	return token, nil
}

func (c *Config) conceal(token *oauth2.Token) {
	c.Secrets.Add(token.AccessToken, "${oauth:access_token}")
	c.Secrets.Add(token.RefreshToken, "${oauth:refresh_token}")
}

const clientSecretReference = "${oauth:client_secret}"
