package oauth

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/sync/semaphore"
)

// RoundTripper returns one that adds a token to each request, and renews it
// as needed. Its caller keeps requests to the server's origin.
func (c *Config) RoundTripper(base http.RoundTripper) http.RoundTripper {
	return &transport{client: &client{c, base}, mu: semaphore.NewWeighted(1)}
}

type transport struct {
	client *client

	mu    *semaphore.Weighted // one renewal at a time, and waiting can be given up
	held  login
	asked *challenge // all that the server has asked of a client with credentials; nil until it is heard
}

// RoundTrip sends a request again, once and with a new token, only after a 401.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	var rejected string
	var ch challenge
	for {
		held, err := t.current(request.Context(), rejected, ch)
		if err != nil {
			return nil, asError(err)
		}
		attempt := request.Clone(request.Context())
		attempt.Header.Set("Authorization", "Bearer "+held.Token.AccessToken)
		if rejected != "" && request.GetBody != nil {
			attempt.Body, _ = request.GetBody() // it is in memory
		}
		response, err := t.client.base.RoundTrip(attempt)
		if err != nil {
			return nil, err
		}
		ch = challengeOf(response)
		unauthorised := response.StatusCode == http.StatusUnauthorized
		lacksScope := ch.insufficientScope && (unauthorised || response.StatusCode == http.StatusForbidden)
		if !unauthorised && !lacksScope {
			return response, nil
		}
		_ = response.Body.Close()
		switch {
		case lacksScope && unauthorised && rejected == "" && !t.client.Interactive(): // the next token has them
		case lacksScope:
			return nil, t.client.needScopes(request.Context(), held.Registration, ch.scopes)
		case rejected != "":
			return nil, t.client.refusedAgain(held.Registration)
		}
		// A 401 says that the request was turned away unread, so a second one is not a repeat.
		rejected = held.Token.AccessToken
	}
}

// current returns a token that has not expired and is not the rejected one, with where it came from.
func (t *transport) current(ctx context.Context, rejected string, ch challenge) (_ login, err error) {
	if err := t.mu.Acquire(ctx, 1); err != nil {
		return login{}, err
	}
	defer t.mu.Release(1)
	switch {
	case usable(t.held.Token, rejected):
	case t.client.Interactive():
		t.held, err = t.fromLogin(ctx, rejected)
	default:
		t.held, err = t.fromClientCredentials(ctx, ch)
	}
	return t.held, err
}

func usable(token *oauth2.Token, rejected string) bool {
	return token.Valid() && token.AccessToken != rejected
}

func (t *transport) fromClientCredentials(ctx context.Context, latest challenge) (login, error) {
	c := t.client
	if t.asked == nil {
		first, err := c.provoke(ctx)
		if err != nil {
			return login{}, err
		}
		t.asked = &first
	}
	*t.asked = t.asked.and(latest)
	p, err := c.discover(ctx, *t.asked)
	if err != nil {
		return login{}, err
	}
	r := c.declaredClient(p, p.scopes)
	grant := c.access(r)
	grant.Set("grant_type", "client_credentials")
	token, err := c.firstToken(ctx, p, &r, grant)
	return login{Registration: r, Token: token}, err
}

// fromLogin renews under the store's lock: a refresh token may work only once,
// and another process may have just used it.
func (t *transport) fromLogin(ctx context.Context, rejected string) (login, error) {
	c := t.client
	var stored login
	err := c.update(ctx, func(l *login) (err error) {
		switch token := l.Token; {
		case token == nil:
			return c.mustLogIn("not logged in")
		case usable(token, rejected):
		case token.RefreshToken == "" && token.AccessToken != rejected: // the server has the last word on expiry
		case token.RefreshToken == "":
			return c.notRenewable(l.Registration)
		default:
			// Once the issuer has rotated the refresh token, its answer must be kept.
			l.Token, err = c.renew(context.WithoutCancel(ctx), l.Registration, token.RefreshToken)
		}
		stored = *l
		return err
	})
	return stored, err
}

// needScopes notes what the server asks for, so that the next login asks for it too.
func (c *Config) needScopes(ctx context.Context, r registration, scopes []string) error {
	problem := "the server wants the scopes " + c.quote(strings.Join(scopes, " "))
	switch {
	case len(scopes) == 0:
		return lasting("the server wants more scopes, and does not say which\n%s",
			write("Once you have looked them up", `scopes = ["…"]`))
	case !c.Interactive() || len(c.Scopes) > 0:
		return lasting("%s\n%s", problem, write("To ask for them", "scopes = "+c.literals(union(r.Scopes, scopes))))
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
