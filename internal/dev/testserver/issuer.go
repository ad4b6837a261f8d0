package testserver

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"sync"
)

// An issuer is an OAuth authorization server on the MCP server's own origin.
// Its client secret is "right-secret-0123", and each code and refresh token works once.
type issuer struct {
	*Server
	tokens, grants sync.Map
}

func (i *issuer) valid(token string) bool {
	_, ok := i.tokens.Load(token)
	return ok
}

func (i *issuer) route(mux *http.ServeMux) {
	document := func(pattern string, text func(origin string) string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, text("http://"+r.Host))
		})
	}
	document("/.well-known/oauth-protected-resource/mcp", func(origin string) string {
		issuer := cmp.Or(i.script().Target, origin)
		return fmt.Sprintf(`{"resource":"%s/mcp","authorization_servers":[%q]}`, origin, issuer)
	})
	document("/.well-known/oauth-authorization-server", func(origin string) string {
		return fmt.Sprintf(`{"issuer":"%s","authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token",`+
			`"registration_endpoint":"%[1]s/register","code_challenge_methods_supported":["S256"],`+
			`"token_endpoint_auth_methods_supported":["none","client_secret_post"]}`, origin)
	})
	document("/register", func(string) string { return `{"client_id":"registered"}` })
	mux.HandleFunc("/authorize", i.authorize)
	mux.HandleFunc("/token", i.token)
}

func (i *issuer) authorize(w http.ResponseWriter, r *http.Request) {
	answer := url.Values{"state": {r.FormValue("state")}, "code": {rand.Text()}}
	i.grants.Store(answer.Get("code"), r.FormValue("code_challenge"))
	if i.has("decline") {
		answer = url.Values{"state": answer["state"], "error": {"access_denied"}}
	}
	http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

func (i *issuer) token(w http.ResponseWriter, r *http.Request) {
	grant := r.FormValue("grant_type")
	i.record("token %s resource=%s scope=%s", grant, r.FormValue("resource"), r.FormValue("scope"))
	var granted bool
	switch grant {
	case "client_credentials":
		granted = r.FormValue("client_secret") == "right-secret-0123"
	case "refresh_token":
		_, granted = i.grants.LoadAndDelete(r.FormValue("refresh_token"))
	case "authorization_code":
		challenge, _ := i.grants.LoadAndDelete(r.FormValue("code"))
		sum := sha256.Sum256([]byte(r.FormValue("code_verifier")))
		granted = challenge == base64.RawURLEncoding.EncodeToString(sum[:])
	}
	w.Header().Set("Content-Type", "application/json")
	if !granted {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"error":"invalid_grant","error_description":%s}`, quote("not "+r.FormValue("client_secret")))
		return
	}
	access := "access-" + rand.Text()
	refresh := "refresh-" + rand.Text()
	i.tokens.Store(access, true)
	i.grants.Store(refresh, true)
	fmt.Fprintf(w, `{"access_token":%q,"refresh_token":%q,"token_type":"Bearer","expires_in":3600}`, access, refresh)
}
