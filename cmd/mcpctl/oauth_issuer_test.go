package main

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/oauth2"

	"github.com/mcpctl/mcpctl/internal/dev/testserver"
)

const (
	clientSecret = "right-secret-0123+/%"
	proxyKey     = "proxy-secret-0123"
)

// A vendor is how an issuer, and a server that uses it, depart from the specification. The zero value follows it.
// In all text, $SERVER and $ISSUER stand for the two origins.
type vendor struct {
	sameOrigin bool   // the server is its own issuer
	proxied    bool   // every path of the server needs the header X-Key
	challenge  string // the parameters of WWW-Authenticate
	// documents are served by path, at either origin. They take the place of the two usual ones.
	documents map[string]string
	// resource and metadata are members to change in the usual documents. null removes one.
	resource, metadata string

	// Each of these may return the body of a refusal.
	register  func(client *registered) string
	authorize func(query url.Values, client registered) string
	token     func(r *http.Request, grant url.Values) string

	registration string                              // more members for the answer to a registration
	callback     string                              // more of the callback's query
	answer       func(access, refresh string) string // the body that holds the tokens
	renewable    func(grant url.Values) bool         // whether there is a refresh token
	accepts      func(grant url.Values) bool         // whether the server takes a token
	refusal      int                                 // the status of the token endpoint's refusals
}

type registered struct {
	Scope      string   `json:"scope"`
	AuthMethod string   `json:"token_endpoint_auth_method"`
	GrantTypes []string `json:"grant_types"`
	Redirects  []string `json:"redirect_uris"`
}

// A playedVendor is a stand-in for a vendor, on loopback.
type playedVendor struct {
	vendor
	t              *testing.T
	server, issuer string
	mcp            http.Handler

	mu             sync.Mutex
	client         registered
	grants, tokens map[string]url.Values // what was asked for, by code or refresh token, and by access token
}

func play(t *testing.T, v vendor) *playedVendor {
	dir := t.TempDir()
	writeFile(t, dir, "s.json", `{"tools": [{"name": "echo"}]}`)
	s := &playedVendor{vendor: v, t: t, grants: map[string]url.Values{}, tokens: map[string]url.Values{}}
	s.mcp = testserver.New(filepath.Join(dir, "s.json")).Handler(0)
	start := func() string {
		server := httptest.NewServer(s)
		t.Cleanup(server.Close)
		return server.URL
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.server = start()
	s.issuer = s.server
	if !v.sameOrigin {
		s.issuer = start()
	}
	return s
}

func (s *playedVendor) expand(text string) string {
	return strings.NewReplacer("$SERVER", s.server, "$ISSUER", s.issuer).Replace(text)
}

// expire ends every access token.
func (s *playedVendor) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.tokens)
}

func (s *playedVendor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.serveOAuth(w, r) {
		s.mcp.ServeHTTP(w, r)
	}
}

// serveOAuth answers all but a request to the server with a good token.
func (s *playedVendor) serveOAuth(w http.ResponseWriter, r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	atServer, isBrowser := "http://"+r.Host == s.server, r.URL.Path == "/authorize"
	if !atServer && r.Header.Get("X-Key") != "" {
		s.t.Errorf("the issuer got the server's header at %s", r.URL.Path)
	}
	switch {
	case s.proxied && atServer && !isBrowser && r.Header.Get("X-Key") != proxyKey:
		w.WriteHeader(http.StatusForbidden)
	case r.URL.Path == "/mcp":
		grant, known := s.tokens[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
		if known && (s.accepts == nil || s.accepts(grant)) {
			return false
		}
		challenge := s.challenge
		if r.Header.Get("Authorization") != "" {
			challenge = `error="invalid_token"`
		}
		w.Header().Set("WWW-Authenticate", s.expand("Bearer "+challenge))
		w.WriteHeader(http.StatusUnauthorized)
	case r.URL.Path == "/register":
		s.serveRegistration(w, r)
	case isBrowser:
		s.serveLogin(w, r)
	case r.URL.Path == "/token":
		s.serveToken(w, r)
	default:
		s.serveDocument(w, r)
	}
	return true
}

const (
	resourcePath = "/.well-known/oauth-protected-resource/mcp"
	metadataPath = "/.well-known/oauth-authorization-server"

	usualResource = `{"resource": "$SERVER/mcp", "authorization_servers": ["$ISSUER"], "scopes_supported": ["read"]}`
	usualMetadata = `{"issuer": "$ISSUER", "authorization_endpoint": "$ISSUER/authorize", "token_endpoint": "$ISSUER/token",
		"registration_endpoint": "$ISSUER/register", "code_challenge_methods_supported": ["S256"]}`
)

// amend returns a JSON object with other members.
func amend(object, members string) string {
	var all map[string]any
	for _, text := range []string{object, "{" + members + "}"} {
		if err := json.Unmarshal([]byte(text), &all); err != nil {
			panic(err)
		}
	}
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	text, _ := json.Marshal(all)
	return string(text)
}

func (s *playedVendor) serveDocument(w http.ResponseWriter, r *http.Request) {
	documents := s.documents
	if documents == nil {
		documents = map[string]string{
			resourcePath: amend(usualResource, s.resource),
			metadataPath: amend(usualMetadata, s.metadata),
		}
	}
	switch text := cmp.Or(documents[r.URL.Path], documents["*"]); text {
	case "":
		w.WriteHeader(http.StatusNotFound)
	case "429":
		w.WriteHeader(http.StatusTooManyRequests)
	case "500":
		w.WriteHeader(http.StatusInternalServerError)
	default:
		_, _ = io.WriteString(w, s.expand(text))
	}
}

func (s *playedVendor) serveRegistration(w http.ResponseWriter, r *http.Request) {
	var client registered
	if err := json.NewDecoder(r.Body).Decode(&client); err != nil {
		s.t.Error(err)
	}
	if s.register != nil {
		if refusal := s.register(&client); refusal != "" {
			http.Error(w, refusal, http.StatusBadRequest)
			return
		}
	}
	s.client = client
	w.WriteHeader(http.StatusCreated)
	_, _ = io.WriteString(w, amend(fmt.Sprintf(`{"client_id": "made", "scope": %q}`, client.Scope), s.registration))
}

func (s *playedVendor) serveLogin(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if query.Get("code_challenge_method") != "S256" {
		s.t.Errorf("a login without PKCE: %s", r.URL)
	}
	answer := url.Values{"state": query["state"], "code": {rand.Text()}}
	s.grants[answer.Get("code")] = query
	if s.authorize != nil {
		var refusal map[string]string
		if json.Unmarshal([]byte(s.authorize(query, s.client)), &refusal) == nil {
			answer = url.Values{"state": query["state"]}
			for name, value := range refusal {
				answer.Set(name, value)
			}
		}
	}
	http.Redirect(w, r, query.Get("redirect_uri")+"?"+answer.Encode()+s.expand(s.callback), http.StatusFound)
}

func (s *playedVendor) serveToken(w http.ResponseWriter, r *http.Request) {
	key := r.FormValue("code") + r.FormValue("refresh_token")
	grant, refusal := s.grants[key], ""
	switch r.FormValue("grant_type") {
	case "client_credentials":
		grant = r.PostForm
	case "refresh_token":
	default:
		if grant.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) ||
			grant.Get("redirect_uri") != r.FormValue("redirect_uri") {
			grant = nil
		}
	}
	if grant == nil {
		refusal = oauthError("invalid_grant", "")
	} else if s.token != nil {
		refusal = s.token(r, grant)
	}
	if refusal != "" {
		http.Error(w, refusal, cmp.Or(s.refusal, http.StatusBadRequest))
		return
	}

	access, refresh := "access-"+rand.Text(), "refresh-"+rand.Text()
	if s.renewable != nil && !s.renewable(grant) {
		refresh = ""
	}
	delete(s.grants, key)
	s.tokens[access], s.grants[refresh] = grant, grant
	if s.answer != nil {
		_, _ = io.WriteString(w, s.answer(access, refresh))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"access_token": %q, "refresh_token": %q, "token_type": "Bearer", "expires_in": 3600}`, access, refresh)
}

func oauthError(code, description string) string {
	return fmt.Sprintf(`{"error": %q, "error_description": %q}`, code, description)
}

// when returns a refusal if there is cause for it.
func when(cause bool, code, description string) string {
	if !cause {
		return ""
	}
	return oauthError(code, description)
}
