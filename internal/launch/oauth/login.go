package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/mcpctl/mcpctl/internal/rescue"
)

const loginTimeout = 5 * time.Minute

// Login runs the authorization code flow with PKCE and stores the tokens. visit
// gets the address that the person must open. The callback listens on loopback,
// at port or, if that is 0, at any.
func (c *Config) Login(ctx context.Context, base http.RoundTripper, port int, visit func(address string)) error {
	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout, errors.New("the login was not completed within 5 minutes"))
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
	scopes := p.scopes
	if err := c.update(ctx, func(l *login) error { scopes = union(scopes, l.Scopes); return nil }); err != nil {
		return err
	}
	if len(scopes) > 0 && slices.Contains(p.ScopesSupported, "offline_access") {
		scopes = union(scopes, []string{"offline_access"}) // for a refresh token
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

	nonce, verifier := rand.Text(), oauth2.GenerateVerifier()
	request := oauth2.Config{ClientID: r.ClientID, RedirectURL: redirect, Scopes: scopes, Endpoint: oauth2.Endpoint{AuthURL: p.AuthorizationEndpoint}}
	answer, err := awaitCallback(ctx, listener, nonce, func() {
		visit(request.AuthCodeURL(nonce, oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("resource", r.Resource)))
	})
	switch {
	case err != nil:
		return err
	case (answer.Has("iss") || p.AuthorizationResponseIssParameterSupported) && answer.Get("iss") != p.Issuer:
		return lasting("the answer to the login does not come from the issuer that was asked") // RFC 9207
	case answer.Get("code") == "":
		return lasting("the login was declined: %s", c.quote(strings.TrimSpace(answer.Get("error")+" "+answer.Get("error_description"))))
	}
	token, err := c.requestToken(ctx, client, r, url.Values{
		"grant_type": {"authorization_code"}, "code": {answer.Get("code")}, "code_verifier": {verifier}, "redirect_uri": {redirect},
	})
	if err != nil {
		return err
	}
	return c.update(ctx, func(l *login) error {
		*l = login{r, scopes, token}
		return nil
	})
}

// provoke asks for the tools without a token, to hear how the server wants to be authorised.
func (c *Config) provoke(ctx context.Context, client *http.Client) (challenge, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL.String(), strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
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
func (c *Config) register(ctx context.Context, client *http.Client, p *provider, redirect string) (registration, error) {
	unusable := strings.HasPrefix(c.ClientID, "https://") && !p.ClientIDMetadataDocumentSupported && p.RegistrationEndpoint != ""
	if c.ClientID != "" && !unusable {
		return p.registration(c.ClientID, c.ClientSecret != ""), nil
	}
	if p.RegistrationEndpoint == "" {
		return registration{}, lasting("the issuer does not register clients by itself; register one there and put it in client_id")
	}
	if err := c.checkSecure(p.RegistrationEndpoint); err != nil {
		return registration{}, err
	}
	methods := p.TokenEndpointAuthMethodsSupported
	r := p.registration("", len(methods) > 0 && !slices.Contains(methods, authNone))
	made, err := oauthex.RegisterClient(ctx, p.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
		ClientName: "mcpctl", ApplicationType: "native", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: r.AuthMethod,
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
	}, client)
	if err != nil {
		return registration{}, fmt.Errorf("the issuer did not register the client: %s", c.quote(err.Error()))
	}
	if r.ClientID, r.AuthMethod = made.ClientID, cmp.Or(made.TokenEndpointAuthMethod, r.AuthMethod); r.AuthMethod != authNone {
		r.ClientSecret = made.ClientSecret
	}
	c.Secrets.Add(made.ClientSecret, clientSecretReference)
	return r, nil
}

// awaitCallback returns the query of the first request that carries nonce as its state.
func awaitCallback(ctx context.Context, listener net.Listener, nonce string, start func()) (url.Values, error) {
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != nonce {
			http.Error(w, "This is not the login that mcpctl is waiting for.", http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, "mcpctl has the answer. You can close this page and return to the terminal.\n")
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	stopped := rescue.Go(func() error { return server.Serve(listener) })
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(ctx) // lets the page above arrive
	}()
	start()
	select {
	case answer := <-answers:
		return answer, nil
	case err := <-stopped:
		return nil, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
