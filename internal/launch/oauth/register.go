package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A registration is who we are at one issuer, for one resource.
type registration struct {
	Issuer       string `json:"issuer"`
	TokenURL     string `json:"token_url"`
	Resource     string `json:"resource"` // empty if none is sent
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret,omitempty"` // one that the issuer made, never a declared one
	AuthMethod   string `json:"auth_method"`
	// Scopes are those that the token is asked for with.
	Scopes []string `json:"scopes,omitempty"`
}

// The ways in which a client proves itself at the token endpoint.
const (
	authNone  = "none"
	authBasic = "client_secret_basic"
	authPost  = "client_secret_post"
)

const offlineAccess = "offline_access"

// accepts reports whether the issuer takes a client secret in that way, or does not say.
func (p *provider) accepts(method string) bool {
	return len(p.authMethods) == 0 || slices.Contains(p.authMethods, method)
}

// declaredClient returns the client of the oauth block.
func (c *Config) declaredClient(p *provider, scopes []string) registration {
	r := registration{Issuer: p.name, TokenURL: p.tokenURL, Resource: p.resource, ClientID: c.ClientID, Scopes: scopes}
	switch {
	case c.Secret == "":
		r.AuthMethod = authNone
	case p.accepts(authBasic): // the default of RFC 8414
		r.AuthMethod = authBasic
	default:
		r.AuthMethod = authPost
	}
	return r
}

// register uses the declared client, which may be the URL of a client metadata
// document, or else has the issuer make one (RFC 7591).
func (c *client) register(ctx context.Context, p *provider, redirect string) (registration, error) {
	r := c.declaredClient(p, c.withOfflineAccess(p))
	isDocument := strings.HasPrefix(c.ClientID, "https://") && c.Secret == "" && c.Key == ""
	unusable := isDocument && !p.readsClientDocuments && p.registerURL != ""
	if c.ClientID != "" && !unusable {
		return r, nil
	}
	if p.registerURL == "" {
		return registration{}, lasting("the issuer does not register clients by itself\n%s", c.registerByHand())
	}

	// The Python SDK grants only the scopes that were registered. Keycloak refuses to register most.
	var made answer
	for _, scopes := range slices.CompactFunc([][]string{r.Scopes, p.scopes, nil}, slices.Equal) {
		var err error
		made, err = c.requestClient(ctx, p, redirect, scopes)
		if err != nil {
			return registration{}, err
		}
		if made.succeeded() || made.passing() {
			break
		}
	}
	r.ClientID = made.text("client_id")
	c.Secrets.Add(made.text("client_secret"), clientSecretReference)
	if !made.succeeded() || r.ClientID == "" {
		return registration{}, c.noClient(made)
	}
	r.AuthMethod, r.ClientSecret = p.credentialOf(made)
	if granted := made.list("scope"); len(granted) > 0 && !slices.Contains(granted, offlineAccess) {
		r.Scopes = p.scopes
	}
	return r, nil
}

// withOfflineAccess returns the scopes of a login, with the one that many issuers want before they renew a token.
// On its own it would take the place of the issuer's default scopes.
func (c *Config) withOfflineAccess(p *provider) []string {
	if c.AddsOfflineAccess() && len(p.scopes) > 0 && slices.Contains(p.knownScopes, offlineAccess) {
		return union(p.scopes, []string{offlineAccess})
	}
	return p.scopes
}

func (c *client) requestClient(ctx context.Context, p *provider, redirect string, scopes []string) (answer, error) {
	grants := []string{"authorization_code"}
	if len(p.grantTypes) == 0 || slices.Contains(p.grantTypes, "refresh_token") {
		grants = append(grants, "refresh_token")
	}
	method := authNone
	if !p.accepts(authNone) {
		method = p.secretMethod()
	}
	body := exact.Marshal(struct {
		Name          string   `json:"client_name"`
		Type          string   `json:"application_type"`
		RedirectURIs  []string `json:"redirect_uris"`
		AuthMethod    string   `json:"token_endpoint_auth_method"`
		GrantTypes    []string `json:"grant_types"`
		ResponseTypes []string `json:"response_types"`
		Scope         string   `json:"scope,omitempty"`
	}{"mcpctl", "native", []string{redirect}, method, grants, []string{"code"}, strings.Join(scopes, " ")})
	return c.fetch(ctx, http.MethodPost, p.registerURL, http.Header{"Content-Type": {"application/json"}}, body)
}

// secretMethod is for a client that is yet to be made. The Python SDK lists Basic, but wants the client in the form.
func (p *provider) secretMethod() string {
	if len(p.authMethods) > 0 && p.accepts(authPost) {
		return authPost
	}
	return authBasic
}

// credentialOf returns how a new client proves itself. The issuer may have decided otherwise than it was asked to.
func (p *provider) credentialOf(made answer) (method, secret string) {
	method, secret = made.text("token_endpoint_auth_method"), made.text("client_secret")
	switch {
	case secret == "" || method == authNone:
		return authNone, ""
	case method == authBasic || method == authPost:
		return method, secret
	}
	return p.secretMethod(), secret
}

// noClient words an issuer's refusal to register.
func (c *Config) noClient(a answer) error {
	problem := fmt.Sprintf("the issuer did not register the client (%s)", c.describe(a))
	switch {
	case a.passing():
		return &Error{err: errors.New(problem)}
	case a.mentions("redirect"):
		return lasting("%s\n%s", problem, c.otherRedirect())
	}
	return lasting("%s\n%s", problem, c.registerByHand())
}
