package oauth

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

// A refusal is a token endpoint's answer that holds no token.
type refusal struct{ answer }

func (r *refusal) Error() string { return fmt.Sprintf("the issuer gave no token (HTTP %d)", r.status) }

// access returns the parameters that say what a token is wanted for.
func (c *Config) access(r registration) url.Values {
	params := url.Values{}
	for name, value := range c.Parameters {
		params.Set(name, value)
	}
	if len(r.Scopes) > 0 {
		params.Set("scope", strings.Join(r.Scopes, " "))
	}
	if r.Resource != "" {
		params.Set("resource", r.Resource)
	}
	return params
}

// firstToken redeems a grant, and notes in r how the issuer took the client's secret. Metadata lists the
// ways that an issuer has, but not the one that this client was registered with.
func (c *client) firstToken(
	ctx context.Context, p *provider, r *registration, grant url.Values,
) (*oauth2.Token, error) {
	token, err := c.requestToken(ctx, *r, grant)
	refused, ok := errors.AsType[*refusal](err)
	var reasons []string
	if ok && refused.isAboutClient() && r.AuthMethod == authBasic && p.accepts(authPost) {
		reasons = append(reasons, c.describe(refused.answer)) // either may be the real one
		r.AuthMethod = authPost
		token, err = c.requestToken(ctx, *r, grant)
		refused, ok = errors.AsType[*refusal](err)
	}
	if !ok {
		return token, err
	}
	reasons = slices.Compact(append(reasons, c.describe(refused.answer)))
	problem := "the issuer gave no token (" + strings.Join(reasons, "; with the secret in the form, ") + ")"
	if refused.passing() {
		return nil, errors.New(problem)
	}
	remedy := cmp.Or(c.remedy(p, *r, refused.answer), "Check the oauth block and its credentials.")
	return nil, lasting("%s\n%s", problem, remedy)
}

// renew redeems a refresh token.
func (c *client) renew(ctx context.Context, r registration, refreshToken string) (*oauth2.Token, error) {
	grant := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {refreshToken}}
	token, err := c.requestToken(ctx, r, grant)
	// Entra ID may want the scopes again. They are not sent at first, because other issuers refuse them.
	refused, ok := errors.AsType[*refusal](err)
	if ok && len(r.Scopes) > 0 && refused.is("invalid_request", "invalid_scope") {
		grant.Set("scope", strings.Join(r.Scopes, " "))
		token, err = c.requestToken(ctx, r, grant)
		refused, ok = errors.AsType[*refusal](err)
	}
	switch {
	case ok && refused.passing():
		return nil, fmt.Errorf("the issuer did not renew the login (%s)", c.describe(refused.answer))
	case ok:
		return nil, c.mustLogIn("the login has expired, or the issuer no longer renews it (" +
			c.describe(refused.answer) + ")")
	case err != nil:
		return nil, err
	}
	token.RefreshToken = cmp.Or(token.RefreshToken, refreshToken) // not every issuer rotates it
	return token, nil
}

// requestToken serves every grant. The library's own request cannot ask for JSON, or read what some issuers answer.
func (c *client) requestToken(ctx context.Context, r registration, grant url.Values) (*oauth2.Token, error) {
	form := maps.Clone(grant)
	if r.Resource != "" {
		form.Set("resource", r.Resource)
	}
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	if err := c.authenticate(r, header, form); err != nil {
		return nil, err
	}
	a, err := c.fetch(ctx, http.MethodPost, r.TokenURL, header, []byte(form.Encode()))
	if err != nil {
		return nil, err
	}
	token := &oauth2.Token{
		AccessToken:  a.text("access_token"),
		TokenType:    a.text("token_type"),
		RefreshToken: a.text("refresh_token"),
		Expiry:       expiry(a),
	}
	c.conceal(token)
	if !a.succeeded() || token.AccessToken == "" { // GitHub and Slack refuse with HTTP 200
		return nil, &refusal{a}
	}
	return token, nil
}

// authenticate adds the client's proof to a request, in one way only: Okta refuses two.
func (c *Config) authenticate(r registration, header http.Header, form url.Values) error {
	secret := cmp.Or(r.ClientSecret, c.Secret)
	if r.AuthMethod == authBasic {
		pair := url.QueryEscape(r.ClientID) + ":" + url.QueryEscape(secret) // RFC 6749, section 2.3.1
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(pair)))
		return nil
	}
	form.Set("client_id", r.ClientID)
	if secret != "" {
		form.Set("client_secret", secret)
	}
	if c.Key == "" {
		return nil
	}
	assertion, err := c.assertion(cmp.Or(c.AssertionAudience, r.Issuer))
	form.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
	form.Set("client_assertion", assertion)
	return err
}

// expiry reads expires_in, which some issuers write as a string or with a fraction. It is zero if there is none.
func expiry(a answer) time.Time {
	const longest = 1 << 31
	seconds, _ := strconv.ParseFloat(strings.Trim(string(a.body.Get("expires_in").JSON()), `"`), 64)
	if known := seconds > 0 && seconds < longest; !known {
		return time.Time{}
	}
	// The library renews 10 seconds early, which for a short-lived token is at every request.
	const early = 10 * time.Second
	lifetime := time.Duration(seconds * float64(time.Second))
	if lifetime < 4*early {
		lifetime += early - lifetime/4
	}
	return time.Now().Add(lifetime)
}

// conceal keeps a token out of all that is printed from now on.
func (c *Config) conceal(token *oauth2.Token) {
	c.Secrets.Add(token.AccessToken, "${oauth:access_token}")
	c.Secrets.Add(token.RefreshToken, "${oauth:refresh_token}")
}

const clientSecretReference = "${oauth:client_secret}"
