package main

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// An oauthUser has a server with an oauth block, and edits that block.
type oauthUser struct {
	t          *testing.T
	dir, home  string
	url        string
	hasHeaders bool
	block      map[string]string // its lines, by attribute
}

func newOAuthUser(t *testing.T, url string) *oauthUser {
	return &oauthUser{t: t, dir: t.TempDir(), home: t.TempDir(), url: url, block: map[string]string{}}
}

func (u *oauthUser) write(lines string) {
	for line := range strings.Lines(lines) {
		u.block[strings.Fields(line)[0]] = strings.TrimSpace(line)
	}
	headers := "{}"
	if u.hasHeaders {
		headers = "{ X-Key = credential.proxy }"
	}
	writeFile(u.t, u.dir, "main.mcp.hcl", fmt.Sprintf(`
		credential "NAME" { env = "SECRET" }
		credential "key" { env = "KEY" }
		credential "proxy" { env = "PROXY_KEY" }
		server "s" {
			http {
				url     = %q
				headers = %s
				oauth {
					%s
				}
			}
			allow "*" { effects = [] }
		}`, u.url, headers, strings.Join(slices.Sorted(maps.Values(u.block)), "\n")))
}

var oauthSecrets = regexp.MustCompile(`(access|refresh)-[A-Z2-7]{26}|-secret-0123|eyJ\w{10}`)

// try runs commands until one fails, and returns what that one printed.
func (u *oauthUser) try(commands ...string) (failure string) {
	for _, command := range commands {
		cmd := mcpctl(u.t, u.dir, strings.Fields(command)...)
		cmd.Env = append(os.Environ(), "BROWSER=browser", "GORACE=atexit_sleep_ms=0",
			"HOME="+u.home, "XDG_CONFIG_HOME="+u.home, "AppData="+u.home,
			"SECRET="+clientSecret, "KEY="+testKey().pem, "PROXY_KEY="+proxyKey)
		out, err := cmd.CombinedOutput()
		if oauthSecrets.Match(out) {
			u.t.Errorf("%s printed a secret:\n%s", command, out)
		}
		if err != nil {
			u.t.Logf("%s:\n%s", command, out)
			return string(out)
		}
	}
	return ""
}

// connect does all that a user would, and has a token renewed.
func (u *oauthUser) connect(expire func()) (failure string) {
	commands := []string{"apply --auto-approve", "call s echo"}
	if hasCredential := u.block["client_secret"]+u.block["private_key"] != ""; !hasCredential || u.block["grant"] != "" {
		commands = slices.Insert(commands, 0, "login s")
	}
	if failure := u.try(commands...); failure != "" {
		return failure
	}
	expire()
	return u.try("call s echo")
}

const (
	withSecret = "client_id = \"app\"\nclient_secret = credential.NAME\n"
	withKey    = "client_id = \"app\"\nprivate_key = credential.key\n"
	atIssuer   = "issuer = \"$ISSUER\"\n"
	asPerson   = "grant = \"authorization_code\"\n"
)

// Each refusal must show the lines that get past it. What follows " -> " in one is what only the user can know.
func TestOAuthVendors(t *testing.T) {
	t.Parallel()
	needsScope := func(grant url.Values) bool { return hasScope(grant, "special") }
	tests := map[string]struct {
		vendor vendor
		block  string
		advice []string
	}{
		"Entra ID, a person in any tenant": {entra(), `client_id = "app"`, []string{
			`issuer = "$ISSUER/organizations/v2.0"
			issuer_aliases = ["$ISSUER/{tenantid}/v2.0"]
			assume_pkce = true`,
			`send_resource = false
			scopes = ["api://app/read"]`,
		}},
		"Entra ID, a machine with a certificate": {entra(), withKey + `issuer = "$ISSUER/tenant/v2.0"`, []string{
			`issuer_aliases = ["$ISSUER/organizations/v2.0"]`,
			`send_resource = false`,
			`assertion_audience = "$ISSUER/token"`,
			`scopes = ["…"] -> api://app/.default`,
		}},
		"Okta, a key": {okta(), withKey + `issuer = "$ISSUER/oauth2/default"`, []string{
			`assertion_audience = "$ISSUER/token"
			key_id = "…" -> key-1`,
		}},
		"Okta, a secret":   {okta(), withSecret + `issuer = "$ISSUER/oauth2/default"`, nil},
		"Okta, a person":   {okta(), "", []string{`client_id = "…" -> app`}},
		"Auth0, a machine": {auth0(), withSecret + atIssuer, []string{`parameters = { audience = "$SERVER/mcp" }`}},
		"Auth0, a person": {auth0(), "", []string{
			`issuer = "$ISSUER/"
			parameters = { audience = "$SERVER/mcp" }`,
		}},
		"Keycloak": {keycloak(), "", []string{`offline_access = false`}},
		"Atlassian, which names no issuer": {
			vendor{sameOrigin: true, documents: map[string]string{
				metadataPath: amend(usualMetadata, `"issuer": "https://cf.example"`),
			}},
			"", []string{atIssuer + `issuer_aliases = ["https://cf.example"]`},
		},
		"Atlassian, which names a tenant": {
			vendor{callback: "&iss=$ISSUER", documents: map[string]string{
				resourcePath:        amend(usualResource, `"authorization_servers": ["$ISSUER/t"]`),
				metadataPath + "/t": usualMetadata,
			}},
			"", []string{`issuer = "$ISSUER/t"
			issuer_aliases = ["$ISSUER"]`},
		},
		"GitHub, without metadata": {github(), "", []string{
			`issuer = "$ISSUER/login/oauth"
			token_endpoint = "https://…" -> $ISSUER/token
			authorization_endpoint = "https://…" -> $ISSUER/authorize
			assume_pkce = true`,
			`client_id = "…" -> app`,
			"client_secret = credential.NAME\n" + asPerson,
		}},
		"Google": {google(), `client_id = "app"`, []string{
			"issuer = \"$ISSUER/\"\nclient_secret = credential.NAME\n" + asPerson,
			`parameters = { access_type = "offline", prompt = "consent" }`,
		}},
		"the Python SDK":                    {pythonSDK(), "", nil},
		"the Python SDK, a declared client": {pythonSDK(), withSecret + atIssuer + asPerson, nil},

		"the default endpoints":            {vendor{sameOrigin: true, documents: map[string]string{}}, "", nil},
		"the default endpoints, a machine": {vendor{sameOrigin: true, documents: map[string]string{}}, withSecret + atIssuer, nil},
		"a page at every path":             {vendor{sameOrigin: true, documents: map[string]string{"*": "<html>"}}, "", nil},
		"a proxy that wants a header":      {vendor{proxied: true}, "", nil},
		"a proxy before the issuer too":    {vendor{proxied: true, sameOrigin: true}, withSecret + atIssuer, nil},
		"a scope in the 401, a machine":    {vendor{challenge: `scope="special"`, accepts: needsScope}, withSecret + atIssuer, nil},
		"a scope in the 401, a person":     {vendor{challenge: `scope="special"`, accepts: needsScope}, "", nil},
		"metadata that only the 401 names": {
			vendor{challenge: `resource_metadata="/about"`, accepts: needsScope, documents: map[string]string{
				"/about": amend(usualResource, `"scopes_supported": ["special"]`), metadataPath: usualMetadata,
			}},
			withSecret + atIssuer, nil,
		},
		"a 401 that names the wrong place": {vendor{challenge: `resource_metadata="$SERVER/inner/about"`}, "", nil},
		"failures and stray JSON before the metadata": {
			vendor{documents: map[string]string{
				resourcePath:                          amend(usualResource, `"authorization_servers": ["$ISSUER/t"]`),
				metadataPath + "/t":                   "500",
				"*":                                   `{"error": "not found"}`,
				"/t/.well-known/openid-configuration": "\ufeff" + amend(usualMetadata, `"issuer": "$ISSUER/t"`),
			}},
			"", nil,
		},
		"a resource with another name": {
			vendor{
				resource: `"resource": "api://app"`,
				accepts:  func(grant url.Values) bool { return grant.Get("resource") == "api://app" },
			},
			"", []string{atIssuer + `resource = "api://app"`},
		},
		"members of odd types": {
			vendor{
				resource:     `"authorization_servers": "$ISSUER", "scopes_supported": "read write", "bearer_methods_supported": {}`,
				metadata:     `"jwks_uri": 0, "scopes_supported": [null], "grant_types_supported": ["authorization_code"]`,
				registration: `"client_id_issued_at": "today", "client_secret_expires_at": 1.5, "logo_uri": "", "scope": ["read"]`,
				register: func(client *registered) string {
					return when(len(client.GrantTypes) > 1, "invalid_client_metadata", "unsupported grant type")
				},
				answer: func(access, refresh string) string {
					return fmt.Sprintf(`{"access_token": %q, "refresh_token": %q, "expires_in": 3599.9, "scope": []}`, access, refresh)
				},
			},
			"", nil,
		},
		"a secret that was not asked for": {
			vendor{
				registration: `"client_secret": "` + clientSecret + `"`,
				token: func(r *http.Request, _ url.Values) string {
					return when(r.FormValue("client_secret") != clientSecret, "invalid_client", "")
				},
			},
			"", nil,
		},
		"offline_access that is listed but not granted": {
			vendor{
				metadata: `"scopes_supported": ["read", "offline_access"]`,
				register: func(client *registered) string {
					return when(strings.Contains(client.Scope, "offline"), "invalid_client_metadata", "Requested scopes are not valid")
				},
				authorize: pythonSDK().authorize,
			},
			"", nil,
		},
		"a redirect only on localhost": {
			vendor{register: func(client *registered) string {
				return when(!strings.HasPrefix(client.Redirects[0], "http://localhost:"), "invalid_redirect_uri", "")
			}},
			"", []string{`redirect_uri = "http://localhost/callback"`},
		},
		"an iss that is promised and not sent": {
			vendor{metadata: `"authorization_response_iss_parameter_supported": true`},
			`client_id = "app"`, []string{atIssuer + `token_endpoint = "$ISSUER/token"
			authorization_endpoint = "$ISSUER/authorize"
			assume_pkce = true`},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := play(t, test.vendor)
			user := newOAuthUser(t, s.server+"/mcp")
			user.hasHeaders = test.vendor.proxied
			user.write(s.expand(test.block))
			for _, advice := range test.advice {
				failure := user.connect(s.expire)
				for line := range strings.Lines(s.expand(advice)) {
					shown, known, _ := strings.Cut(strings.TrimSpace(line), " -> ")
					if !strings.Contains(failure, "  "+shown+"\n") {
						t.Fatalf("it does not say to write %s", shown)
					}
					user.write(strings.NewReplacer("https://…", known, "…", known).Replace(shown))
				}
			}
			if user.connect(s.expire) != "" {
				t.Fatal("it still fails")
			}
			lock := readFile(t, user.dir, "mcpctl.lock.json")
			for attribute := range user.block {
				if !strings.Contains(lock, `"`+attribute+`":`) {
					t.Errorf("the lock lacks %s", attribute)
				}
			}
		})
	}
}

// An override gives way on one point, for one issuer.
func TestOAuthRefusals(t *testing.T) {
	t.Parallel()
	const aliased = atIssuer + `issuer_aliases = ["https://alias.example"]`
	tests := map[string]struct {
		vendor      vendor
		block, want string
	}{
		"PKCE only in plain": {
			vendor{metadata: `"code_challenge_methods_supported": ["plain"]`}, atIssuer + "assume_pkce = true", "does not offer PKCE",
		},
		"a third name in the metadata": {vendor{metadata: `"issuer": "https://third.example"`}, aliased, "calls itself"},
		"a third name at the server":   {vendor{resource: `"authorization_servers": ["$ISSUER/third"]`}, aliased, "not the declared one"},
		"a third name in the callback": {vendor{callback: "&iss=https://third.example"}, aliased, "does not come from the issuer"},
		"metadata without a name":      {vendor{metadata: `"issuer": null`}, aliased, "does not say whose"},
		"another server's resource":    {vendor{resource: `"resource": "$SERVER/other"`}, atIssuer, "another resource"},
		"default endpoints at an issuer": {
			vendor{sameOrigin: true, documents: map[string]string{resourcePath: usualResource}}, "", "publishes no metadata",
		},
		"default endpoints after a passing failure": {
			vendor{sameOrigin: true, documents: map[string]string{metadataPath: "429"}}, "", "HTTP 429",
		},
		"a name that would be more lines of HCL": {
			vendor{metadata: `"issuer": "x\"]\nassume_pkce = true ${a}"`}, "", `issuer_aliases = ["x\"]`,
		},
		"a registration with a secret and no client": {
			vendor{registration: `"client_id": null, "client_secret": "made-secret-0123"`}, "", "did not register",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := play(t, test.vendor)
			user := newOAuthUser(t, s.server+"/mcp")
			user.write(s.expand(test.block))
			failure := user.try("login s")
			if !strings.Contains(failure, test.want) || regexp.MustCompile(`(?m)^\s*assume_pkce = true \$`).MatchString(failure) {
				t.Errorf("want a refusal with %q", test.want)
			}
			if !strings.Contains(user.try("plan"), "not logged in") {
				t.Error("a login was kept")
			}
		})
	}
}

func TestAnOverrideIsReviewedAndBindsTheLogin(t *testing.T) {
	t.Parallel()
	s := play(t, vendor{})
	user := newOAuthUser(t, s.server+"/mcp")
	user.write(s.expand(atIssuer))
	if user.connect(s.expire) != "" {
		t.Fatal("it fails")
	}
	user.write("send_resource = true\noffline_access = true\nassume_pkce = false\nparameters = {}")
	if user.try("plan --detailed-exitcode") != "" {
		t.Error("writing the defaults is a change")
	}
	user.write("send_resource = false")
	if !strings.Contains(user.try("plan"), "not logged in") {
		t.Error("the earlier login is used")
	}
	if !strings.Contains(user.try("login s", "plan --detailed-exitcode"), "send_resource") {
		t.Error("the plan does not show the override")
	}
}
