package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

const loginTimeout = 5 * time.Minute

// Login runs the authorization code flow with PKCE and stores the tokens. visit
// gets the URL that the person must open. The callback listens on loopback,
// at port or, if that is 0, at any.
func (c *Config) Login(ctx context.Context, base http.RoundTripper, port int, visit func(url string)) error {
	late := errors.New("the login was not completed within 5 minutes")
	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout, late)
	defer cancel()
	return c.Secrets.Error(asError(c.login(ctx, newClient(base), port, visit)))
}

func (c *Config) login(ctx context.Context, client *http.Client, port int, visit func(string)) error {
	ch, err := c.provoke(ctx, client)
	if err != nil {
		return err
	}
	p, err := c.discover(ctx, client, ch)
	if err != nil {
		return err
	}
	if !slices.Contains(p.CodeChallengeMethodsSupported, "S256") {
		return lasting("the issuer does not offer PKCE with S256, without which a login is not safe")
	}
	if err := c.checkSecure(p.AuthorizationEndpoint); err != nil {
		return err
	}
	scopes, err := c.loginScopes(ctx, p)
	if err != nil {
		return err
	}

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return err
	}
	defer listener.Close()
	redirect := "http://" + listener.Addr().String() + "/callback"
	r, err := c.register(ctx, client, p, redirect)
	if err != nil {
		return err
	}

	nonce := rand.Text()
	verifier := oauth2.GenerateVerifier()
	request := oauth2.Config{
		ClientID:    r.ClientID,
		RedirectURL: redirect,
		Scopes:      scopes,
		Endpoint:    oauth2.Endpoint{AuthURL: p.AuthorizationEndpoint},
	}
	page := request.AuthCodeURL(nonce,
		oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("resource", r.Resource))
	answer, err := awaitCallback(ctx, listener, nonce, func() { visit(page) })
	if err != nil {
		return err
	}
	if err := c.checkAnswer(p, answer); err != nil {
		return err
	}

	token, err := c.requestToken(ctx, client, r, url.Values{
		"grant_type":    {"authorization_code"},
		"code":          {answer.Get("code")},
		"code_verifier": {verifier},
		"redirect_uri":  {redirect},
	})
	if err != nil {
		return err
	}
	return c.update(ctx, func(l *login) error {
		*l = login{Registration: r, Scopes: scopes, Token: token}
		return nil
	})
}

// loginScopes returns the scopes to ask for, with those that the server has wanted since an earlier login.
func (c *Config) loginScopes(ctx context.Context, p *provider) ([]string, error) {
	var scopes []string
	err := c.update(ctx, func(l *login) error {
		scopes = union(p.scopes, l.Scopes)
		return nil
	})
	if len(scopes) > 0 && slices.Contains(p.ScopesSupported, "offline_access") {
		scopes = union(scopes, []string{"offline_access"}) // for a refresh token
	}
	return scopes, err
}

// checkAnswer makes sure that the callback has a code, and has it from the issuer that was asked (RFC 9207).
func (c *Config) checkAnswer(p *provider, answer url.Values) error {
	namesIssuer := answer.Has("iss") || p.AuthorizationResponseIssParameterSupported
	if namesIssuer && answer.Get("iss") != p.Issuer {
		return lasting("the answer to the login does not come from the issuer that was asked")
	}
	if answer.Get("code") == "" {
		reason := strings.TrimSpace(answer.Get("error") + " " + answer.Get("error_description"))
		return lasting("the login was declined: %s", c.quote(reason))
	}
	return nil
}

// provoke asks for the tools without a token, to hear how the server wants to be authorised.
func (c *Config) provoke(ctx context.Context, client *http.Client) (challenge, error) {
	body := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL.String(), body)
	if err != nil {
		return challenge{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := client.Do(request)
	if err != nil {
		return challenge{}, err
	}
	defer response.Body.Close()
	return challengeOf(response), nil
}

// register uses the declared client, which may be the URL of a client metadata
// document, or else has the issuer make one.
func (c *Config) register(
	ctx context.Context, client *http.Client, p *provider, redirect string,
) (registration, error) {
	isDocument := strings.HasPrefix(c.ClientID, "https://")
	unusable := isDocument && !p.ClientIDMetadataDocumentSupported && p.RegistrationEndpoint != ""
	if c.ClientID != "" && !unusable {
		return p.registration(c.ClientID, c.ClientSecret != ""), nil
	}
	if p.RegistrationEndpoint == "" {
		return registration{}, lasting("the issuer does not register clients by itself; " +
			"register one there and put it in client_id")
	}
	if err := c.checkSecure(p.RegistrationEndpoint); err != nil {
		return registration{}, err
	}
	methods := p.TokenEndpointAuthMethodsSupported
	needsSecret := len(methods) > 0 && !slices.Contains(methods, authNone)
	r := p.registration("", needsSecret)
	made, err := oauthex.RegisterClient(ctx, p.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
		ClientName:              "mcpctl",
		ApplicationType:         "native",
		RedirectURIs:            []string{redirect},
		TokenEndpointAuthMethod: r.AuthMethod,
		GrantTypes:              []string{"authorization_code", "refresh_token"},
		ResponseTypes:           []string{"code"},
	}, client)
	if err != nil {
		return registration{}, fmt.Errorf("the issuer did not register the client: %s", c.quote(err.Error()))
	}
	r.ClientID = made.ClientID
	r.AuthMethod = cmp.Or(made.TokenEndpointAuthMethod, r.AuthMethod)
	if r.AuthMethod != authNone {
		r.ClientSecret = made.ClientSecret
	}
	c.Secrets.Add(made.ClientSecret, clientSecretReference)
	return r, nil
}
