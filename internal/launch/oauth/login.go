package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

const loginTimeout = 5 * time.Minute

// Login runs the authorization code flow with PKCE and stores the tokens. visit gets the URL that the person
// must open. The callback listens on loopback: at port, or else at that of RedirectURI, or else at any.
func (c *Config) Login(ctx context.Context, base http.RoundTripper, port int, visit func(url string)) error {
	late := errors.New("the login was not completed within 5 minutes")
	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout, late)
	defer cancel()
	return c.Secrets.Error(asError((&client{c, base}).login(ctx, port, visit)))
}

func (c *client) login(ctx context.Context, port int, visit func(string)) error {
	p, err := c.discoverForLogin(ctx)
	if err != nil {
		return err
	}
	listener, redirect, err := c.listen(ctx, port)
	if err != nil {
		return err
	}
	defer listener.Close()
	r, err := c.register(ctx, p, redirect)
	if err != nil {
		return err
	}

	nonce := rand.Text()
	verifier := oauth2.GenerateVerifier()
	page, err := withQuery(p.authorizationURL, c.access(r), url.Values{
		"response_type":         {"code"},
		"client_id":             {r.ClientID},
		"redirect_uri":          {redirect},
		"state":                 {nonce},
		"code_challenge":        {oauth2.S256ChallengeFromVerifier(verifier)},
		"code_challenge_method": {"S256"},
	})
	if err != nil {
		return err
	}
	callback, err := awaitCallback(ctx, listener, nonce, func() { visit(page) })
	if err != nil {
		return c.unanswered(p, err)
	}
	if err := c.checkCallback(p, r, callback); err != nil {
		return err
	}

	token, err := c.firstToken(ctx, p, &r, url.Values{
		"grant_type":    {"authorization_code"},
		"code":          {callback.Get("code")},
		"code_verifier": {verifier},
		"redirect_uri":  {redirect},
	})
	if err != nil {
		return err
	}
	return c.update(ctx, func(l *login) error {
		*l = login{Registration: r, Scopes: p.scopes, Token: token}
		return nil
	})
}

// discoverForLogin adds to the scopes those that the server has wanted since an earlier login.
func (c *client) discoverForLogin(ctx context.Context) (*provider, error) {
	ch, err := c.provoke(ctx)
	if err != nil {
		return nil, err
	}
	p, err := c.discover(ctx, ch)
	if err != nil {
		return nil, err
	}
	if p.authorizationURL == "" {
		return nil, lasting("the issuer %s has no page to log in at; it needs client_secret or private_key",
			c.quote(p.issuer))
	}
	if err := errors.Join(c.checkSecure(p.authorizationURL), c.checkSecure(p.tokenURL)); err != nil {
		return nil, err
	}
	return p, c.update(ctx, func(l *login) error {
		p.scopes = union(p.scopes, l.Scopes)
		return nil
	})
}

// withQuery adds parameters to an endpoint, which may have some of its own. Each name is sent once.
func withQuery(endpoint string, parameters ...url.Values) (string, error) {
	u, err := url.Parse(endpoint)
	if err != nil {
		return "", err
	}
	query := u.Query()
	for _, more := range parameters {
		maps.Copy(query, more)
	}
	u.RawQuery = query.Encode()
	return u.String(), nil
}

// unanswered adds the likely causes to err. An issuer shows some refusals in the browser, and never calls back.
func (c *Config) unanswered(p *provider, err error) error {
	advice := []string{c.otherRedirect()}
	if p.resource != "" {
		advice = append(advice, c.withoutResource(p))
	}
	return fmt.Errorf("%w\nThe browser may have shown why.\n%s", err, strings.Join(advice, "\n"))
}

// checkCallback makes sure that the callback has a code, and has it from the issuer that was asked (RFC 9207).
func (c *Config) checkCallback(p *provider, r registration, callback url.Values) error {
	const problem = "the answer to the login does not come from the issuer that was asked"
	from := callback.Get("iss")
	// The RFC compares names as they are written.
	isAliased := len(c.IssuerAliases) > 0 && (from == c.Issuer || slices.Contains(c.IssuerAliases, from))
	switch {
	case from == "" && p.namesItself:
		return lasting("%s, which promises to name itself in it\n%s", problem,
			c.override("If you know that only its metadata is at fault", p.issuer,
				c.endpoints(p.authorizationURL, p.tokenURL)...))
	case callback.Has("iss") && from != p.name && !isAliased:
		return lasting("%s, but from %s\n%s", problem, c.quote(from),
			c.override("That is how a stolen login looks. Only if you know the two to be one issuer", p.issuer,
				c.withAlias(from)))
	case callback.Get("code") == "":
		declined := answer{body: fromForm(callback)}
		message := "the login was declined: " + c.quote(declined.reason()) + "\n" + c.remedy(p, r, declined)
		return lasting("%s", strings.TrimSpace(message))
	}
	return nil
}
