package main

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/big"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/golang-jwt/jwt/v5"
)

// The vendors here follow public bug reports and documentation. None has been compared with the real service.

// testKey returns a key, its certificate, and both as "openssl pkcs12" would write them.
var testKey = sync.OnceValue(func() (k struct {
	*rsa.PrivateKey
	certificate []byte
	pem         string
},
) {
	k.PrivateKey, _ = rsa.GenerateKey(rand.Reader, 2048)
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	k.certificate, _ = x509.CreateCertificate(rand.Reader, template, template, k.Public(), k.PrivateKey)
	der, _ := x509.MarshalPKCS8PrivateKey(k.PrivateKey)
	k.pem = fmt.Sprintf("Bag Attributes\n%sBag Attributes\n%s",
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: k.certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	return k
})

// assertionOf returns the header of a request's assertion, and whether its one audience is the token URL.
func assertionOf(r *http.Request) (header map[string]any, isForTokenURL bool) {
	claims := jwt.MapClaims{}
	token, err := jwt.ParseWithClaims(r.FormValue("client_assertion"), claims,
		func(*jwt.Token) (any, error) { return testKey().Public(), nil })
	if err != nil {
		return nil, false
	}
	return token.Header, claims["aud"] == "http://"+r.Host+r.URL.Path
}

func hasScope(values url.Values, scope string) bool {
	return slices.Contains(strings.Fields(values.Get("scope")), scope)
}

func hasBasicSecret(r *http.Request) bool {
	_, password, _ := r.BasicAuth()
	secret, _ := url.QueryUnescape(password)
	return secret == clientSecret
}

func entra() vendor {
	const members = `"code_challenge_methods_supported": null, "registration_endpoint": null,
		"scopes_supported": ["openid", "offline_access"],
		"token_endpoint_auth_methods_supported": ["client_secret_post", "private_key_jwt", "client_secret_basic"], `
	noResource := func(values url.Values) string {
		return when(values.Has("resource"), "invalid_target", "AADSTS9010010: The resource does not match the scopes.\r\nTrace ID: 1")
	}
	return vendor{
		documents: map[string]string{
			resourcePath: amend(usualResource,
				`"authorization_servers": ["$ISSUER/organizations/v2.0"], "scopes_supported": ["api://app/read"]`),
			"/organizations/v2.0/.well-known/openid-configuration": amend(usualMetadata, members+`"issuer": "$ISSUER/{tenantid}/v2.0"`),
			"/tenant/v2.0/.well-known/openid-configuration":        amend(usualMetadata, members+`"issuer": "$ISSUER/tenant/v2.0"`),
		},
		authorize: func(query url.Values, _ registered) string { return noResource(query) },
		renewable: func(grant url.Values) bool { return hasScope(grant, "offline_access") },
		token: func(r *http.Request, _ url.Values) string {
			if r.FormValue("grant_type") != "client_credentials" {
				unscoped := r.Form.Has("refresh_token") && !hasScope(r.Form, "api://app/read")
				return cmp.Or(noResource(r.Form), when(unscoped, "invalid_request", "AADSTS90009: It asks for a token for itself."))
			}
			header, isForTokenURL := assertionOf(r)
			thumbprint := sha256.Sum256(testKey().certificate)
			return cmp.Or(
				noResource(r.Form),
				when(!isForTokenURL, "invalid_client", "AADSTS700023: The audience of the assertion is wrong."),
				when(header["x5t#S256"] != base64.RawURLEncoding.EncodeToString(thumbprint[:]), "invalid_client", "AADSTS700027"),
				when(r.FormValue("scope") != "api://app/.default", "invalid_scope", "AADSTS1002012: Add /.default to the resource."))
		},
	}
}

func okta() vendor {
	return vendor{
		documents: map[string]string{
			resourcePath: amend(usualResource, `"authorization_servers": ["$ISSUER/oauth2/default"]`),
			"/oauth2/default" + metadataPath: amend(usualMetadata, `"issuer": "$ISSUER/oauth2/default",
				"token_endpoint_auth_methods_supported": ["client_secret_basic", "client_secret_post", "private_key_jwt", "none"]`),
		},
		refusal:  http.StatusUnauthorized,
		register: func(*registered) string { return `{"errorCode": "E0000005", "errorSummary": "Invalid session"}` },
		authorize: func(query url.Values, _ registered) string {
			return when(query.Get("client_id") != "app", "unauthorized_client", "")
		},
		token: func(r *http.Request, _ url.Values) string {
			if r.Header.Get("Authorization") != "" {
				return cmp.Or(when(r.Form.Has("client_id"), "invalid_request", "Cannot supply multiple client credentials."),
					when(!hasBasicSecret(r), "invalid_client", ""))
			}
			header, isForTokenURL := assertionOf(r)
			return when(r.FormValue("grant_type") == "client_credentials" && (!isForTokenURL || header["kid"] != "key-1"),
				"invalid_client", "The client_assertion is invalid.")
		},
	}
}

func auth0() vendor {
	return vendor{
		resource: `"authorization_servers": ["$ISSUER/"]`,
		metadata: `"issuer": "$ISSUER/"`,
		callback: "&iss=$ISSUER/",
		// Without an audience it gives a person an opaque token, and a machine none.
		accepts: func(grant url.Values) bool { return strings.HasSuffix(grant.Get("audience"), "/mcp") },
		token: func(r *http.Request, grant url.Values) string {
			return cmp.Or(
				when(r.FormValue("grant_type") == "client_credentials" && !grant.Has("audience"),
					"access_denied", "No audience parameter was provided"),
				when(r.Form.Has("refresh_token") && r.Form.Has("audience"), "invalid_grant", ""))
		},
	}
}

func keycloak() vendor {
	return vendor{
		documents: map[string]string{
			resourcePath: amend(usualResource, `"authorization_servers": ["$ISSUER/realms/r"], "scopes_supported": ["openid", "read"]`),
			"/realms/r/.well-known/openid-configuration": amend(usualMetadata, `"issuer": "$ISSUER/realms/r",
				"scopes_supported": ["openid", "read", "offline_access"], "authorization_response_iss_parameter_supported": true`),
		},
		callback:     "&iss=$ISSUER/realms/r",
		registration: `"scope": "read offline_access"`,
		register: func(client *registered) string {
			return when(strings.Contains(client.Scope, "openid"), "insufficient_scope", "Policy 'Allowed Client Scopes' rejected request")
		},
		token: func(_ *http.Request, grant url.Values) string {
			return when(hasScope(grant, "offline_access"), "not_allowed", "Offline tokens not allowed for the user or client")
		},
	}
}

func github() vendor {
	return vendor{
		documents: map[string]string{resourcePath: amend(usualResource, `"authorization_servers": ["$ISSUER/login/oauth"]`)},
		refusal:   http.StatusOK,
		token: func(r *http.Request, _ url.Values) string {
			if hasBasicSecret(r) {
				return ""
			}
			return "error=incorrect_client_credentials&error_description=The+secret+is+incorrect."
		},
		answer: func(access, refresh string) string {
			return url.Values{"access_token": {access}, "refresh_token": {refresh}, "token_type": {"bearer"}}.Encode()
		},
	}
}

func google() vendor {
	return vendor{
		resource:  `"authorization_servers": ["$ISSUER/"]`,
		metadata:  `"registration_endpoint": null, "token_endpoint_auth_methods_supported": ["client_secret_post"]`,
		renewable: func(grant url.Values) bool { return grant.Get("access_type") == "offline" },
		token: func(r *http.Request, _ url.Values) string {
			return when(r.FormValue("client_secret") != clientSecret, "invalid_request", "client_secret is missing.")
		},
		answer: func(access, refresh string) string {
			return fmt.Sprintf(`{"access_token": %q, "refresh_token": %q, "expires_in": 3599}`, access, refresh)
		},
	}
}

func pythonSDK() vendor {
	return vendor{
		sameOrigin:   true,
		resource:     `"resource": "$SERVER/", "authorization_servers": ["$ISSUER/"]`,
		metadata:     `"issuer": "$ISSUER/", "token_endpoint_auth_methods_supported": ["client_secret_post", "client_secret_basic"]`,
		registration: `"client_secret": "` + clientSecret + `", "token_endpoint_auth_method": "client_secret_post"`,
		refusal:      http.StatusUnauthorized,
		authorize: func(query url.Values, client registered) string {
			return when(query.Get("client_id") == "made" && client.Scope != query.Get("scope"),
				"invalid_scope", "Client was not registered with scope read")
		},
		token: func(r *http.Request, _ url.Values) string {
			return when(!r.Form.Has("client_id") || r.FormValue("client_secret") != clientSecret,
				"unauthorized_client", "Missing client_id")
		},
	}
}
