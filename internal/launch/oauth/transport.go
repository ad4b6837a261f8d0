package oauth

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/sync/semaphore"
)

// RoundTripper returns one that adds a token to each request, and renews it
// as needed. Its caller keeps requests to the server's origin.
func (c *Config) RoundTripper(base http.RoundTripper) http.RoundTripper {
	return &transport{config: c, base: base, client: newClient(base), mu: semaphore.NewWeighted(1)}
}

type transport struct {
	config *Config
	base   http.RoundTripper
	client *http.Client

	mu    *semaphore.Weighted // one renewal at a time, and waiting can be given up
	token *oauth2.Token
}

// RoundTrip sends a request again, once and with a new token, only after a 401.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	var rejected string
	var ch challenge
	for {
		token, err := t.current(request.Context(), rejected, ch)
		if err != nil {
			return nil, asError(err)
		}
		attempt := request.Clone(request.Context())
		attempt.Header.Set("Authorization", "Bearer "+token)
		if rejected != "" && request.GetBody != nil {
			attempt.Body, _ = request.GetBody() // it is in memory
		}
		response, err := t.base.RoundTrip(attempt)
		if err != nil {
			return nil, err
		}
		ch = challengeOf(response)
		lacksScope := response.StatusCode == http.StatusForbidden && ch.insufficientScope
		if response.StatusCode != http.StatusUnauthorized && !lacksScope {
			return response, nil
		}
		_ = response.Body.Close()
		switch {
		case lacksScope:
			return nil, t.needScopes(request.Context(), ch.scopes)
		case rejected != "" && t.config.Interactive:
			return nil, t.config.mustLogIn("the server refuses the token (HTTP 401)")
		case rejected != "":
			return nil, lasting("the server refuses a new token (HTTP 401); check issuer and scopes")
		}
		// A 401 says that the request was turned away unread, so a second one is not a repeat.
		rejected = token
	}
}

// current returns a token that has not expired and is not the rejected one.
func (t *transport) current(ctx context.Context, rejected string, ch challenge) (token string, err error) {
	if err := t.mu.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer t.mu.Release(1)
	if !usable(t.token, rejected) {
		if t.config.Interactive {
			t.token, err = t.fromLogin(ctx, rejected)
		} else {
			t.token, err = t.fromClientCredentials(ctx, ch)
		}
		if err != nil {
			return "", err
		}
	}
	return t.token.AccessToken, nil
}

func usable(token *oauth2.Token, rejected string) bool {
	return token.Valid() && token.AccessToken != rejected
}

func (t *transport) fromClientCredentials(ctx context.Context, ch challenge) (*oauth2.Token, error) {
	p, err := t.config.discover(ctx, t.client, ch)
	if err != nil {
		return nil, err
	}
	params := url.Values{}
	if len(p.scopes) > 0 {
		params.Set("scope", strings.Join(p.scopes, " "))
	}
	r := p.registration(t.config.ClientID, t.config.ClientSecret != "")
	return t.config.requestToken(ctx, t.client, r, params)
}

// fromLogin renews under the store's lock: a refresh token may work only once,
// and another process may have just used it.
func (t *transport) fromLogin(ctx context.Context, rejected string) (token *oauth2.Token, err error) {
	c := t.config
	err = c.update(ctx, func(l *login) error {
		token = l.Token
		switch {
		case token == nil:
			return c.mustLogIn("not logged in")
		case usable(token, rejected):
			return nil
		case token.RefreshToken == "" && rejected == "":
			return nil // the server has the last word on expiry
		case token.RefreshToken == "":
			return c.mustLogIn("the login has expired")
		}
		// Once the issuer has rotated the refresh token, its answer must be kept.
		params := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {token.RefreshToken}}
		token, err = c.requestToken(context.WithoutCancel(ctx), t.client, l.Registration, params)
		if refused, ok := errors.AsType[*Error](err); ok && refused.Lasting {
			return c.mustLogIn("the login has expired")
		}
		l.Token = token
		return err
	})
	return token, err
}

// needScopes notes what the server asks for, so that the next login asks for it too.
func (t *transport) needScopes(ctx context.Context, scopes []string) error {
	c := t.config
	problem := "the server wants the scopes " + c.quote(strings.Join(scopes, " "))
	if !c.Interactive || len(c.Scopes) > 0 {
		return lasting("%s; add them to scopes", problem)
	}
	err := c.update(ctx, func(l *login) error {
		l.Scopes = union(l.Scopes, scopes)
		return nil
	})
	return errors.Join(c.mustLogIn(problem), err)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
