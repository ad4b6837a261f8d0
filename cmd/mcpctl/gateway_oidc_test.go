package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/mcpctl/mcpctl/internal/dev/testserver"
	"github.com/mcpctl/mcpctl/internal/wire"
)

func TestGatewayWithOIDC(t *testing.T) {
	t.Parallel()
	dir := lockedRemote(t, "allow \"echo\" {\neffects = []\ngroups = [\"platform\"]\n}", `{"tools": [{"name": "echo"}]}`)

	provider := testserver.NewProvider()
	issuer := httptest.NewServer(provider)
	t.Cleanup(issuer.Close)
	g := serveHTTP(t, dir, "--oidc-issuer", issuer.URL, "--oidc-audience", "gateway", "--audit-log", "audit.jsonl")

	// A client without a token is led to the issuer.
	origin := strings.TrimSuffix(g.url, "/mcp")
	refusal, header := g.send(t, http.MethodPost, "/mcp", "", initialize)
	expect(t, refusal+header.Get("WWW-Authenticate"),
		`(?s)^401 .*Bearer resource_metadata="`+origin+`/.well-known/oauth-protected-resource/mcp"$`)
	metadata, _ := g.send(t, http.MethodGet, "/.well-known/oauth-protected-resource/mcp", "", "")
	expect(t, metadata, `^200 {"resource":"`+g.url+`","authorization_servers":\["`+issuer.URL+`"\]`)

	claims := jwt.MapClaims{
		"iss": issuer.URL, "aud": "gateway", "sub": "alice", "groups": []string{"platform"},
		"exp": time.Now().Add(time.Hour).Unix(),
	}
	token := provider.Sign(claims)
	for _, revision := range []string{withSessions, wire.Stateless} {
		expect(t, g.as(t, token, revision).call("s_echo", `{"n":1}`), `^{"n":1}$`)
	}
	expect(t, readFile(t, dir, "audit.jsonl"), `"caller":"alice"`)

	claims["groups"] = []string{"sales"}
	expect(t, g.post(t, provider.Sign(claims), callOf("s_echo", `{}`)), `not for any of this caller's groups`)
	claims["aud"] = "another"
	refusal, header = g.send(t, http.MethodPost, "/mcp", provider.Sign(claims), initialize)
	expect(t, refusal+header.Get("WWW-Authenticate"), `(?s)^401 .*Bearer error="invalid_token", resource_metadata=`)
	g.log.await(t, `"token refused".*expected audience`)

	// The server records every Authorization header that it gets.
	received := readFile(t, dir, "s.json.log")
	expect(t, received, `tools/call echo`)
	for _, text := range []string{received, g.log.String(), readFile(t, dir, "audit.jsonl")} {
		if strings.Contains(text, "Authorization") || strings.Contains(text, token[strings.LastIndex(token, ".")+1:]) {
			t.Errorf("a caller's token went further than the gateway:\n%s", text)
		}
	}
}
