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
)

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
func (c *Config) requestToken(
	ctx context.Context, client *http.Client, r registration, params url.Values,
) (*oauth2.Token, error) {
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
		ClientID:       r.ClientID,
		ClientSecret:   cmp.Or(r.ClientSecret, c.ClientSecret),
		TokenURL:       r.TokenURL,
		EndpointParams: params,
		AuthStyle:      oauth2.AuthStyleInParams,
	}
	if r.AuthMethod == authBasic {
		request.AuthStyle = oauth2.AuthStyleInHeader
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return nil, c.noToken(refusal)
	}
	if err != nil {
		return nil, err
	}
	c.conceal(token)
	// The library renews 10 seconds early, which for a short-lived token is at every request.
	const early = 10 * time.Second
	if lifetime := time.Until(token.Expiry); lifetime > 0 && lifetime < 4*early {
		token.Expiry = token.Expiry.Add(early - lifetime/4)
	}
	return token, nil
}

// noToken words an issuer's refusal.
func (c *Config) noToken(refusal *oauth2.RetrieveError) error {
	code := refusal.Response.StatusCode
	passing := code >= http.StatusInternalServerError ||
		code == http.StatusTooManyRequests || code == http.StatusRequestTimeout
	reason := c.quote(strings.TrimSpace(refusal.ErrorCode + " " + refusal.ErrorDescription))
	err := fmt.Errorf("the issuer gave no token (HTTP %d, %s); check the oauth block and its credentials", code, reason)
	return &Error{Lasting: !passing, err: err}
}

// conceal keeps a token out of all that is printed from now on.
func (c *Config) conceal(token *oauth2.Token) {
	c.Secrets.Add(token.AccessToken, "${oauth:access_token}")
	c.Secrets.Add(token.RefreshToken, "${oauth:refresh_token}")
}

const clientSecretReference = "${oauth:client_secret}"
