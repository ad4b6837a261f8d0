package oauth

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// write shows lines for the oauth block, after the words that say when they are right.
func write(when string, settings ...string) string {
	return when + ", write in the oauth block:\n  " + strings.Join(settings, "\n  ")
}

// override is [write] for settings that hold only for a declared issuer.
func (c *Config) override(when, issuer string, settings ...string) string {
	if c.Issuer == "" {
		settings = slices.Insert(settings, 0, "issuer = "+c.literal(issuer))
	}
	return write(when, settings...)
}

// literal returns text from a server or an issuer as an HCL string, which stays one string if it is pasted.
func (c *Config) literal(text string) string {
	return strings.NewReplacer("${", "$${", "%{", "%%{").Replace(strconv.Quote(c.Secrets.Quote(text)))
}

func (c *Config) literals(texts []string) string {
	const most = 50
	var list []string
	for _, text := range texts[:min(len(texts), most)] {
		list = append(list, c.literal(text))
	}
	return "[" + strings.Join(list, ", ") + "]"
}

func (c *Config) withAlias(name string) string {
	return "issuer_aliases = " + c.literals(union(c.IssuerAliases, []string{name}))
}

// endpoints returns the settings that take the place of an issuer's metadata.
func (c *Config) endpoints(authorizationURL, tokenURL string) []string {
	settings := []string{"token_endpoint = " + c.literal(tokenURL)}
	if c.Interactive() {
		settings = append(settings, "authorization_endpoint = "+c.literal(authorizationURL), "assume_pkce = true")
	}
	return settings
}

func (c *Config) registerByHand() string {
	redirect := cmp.Or(c.RedirectURI, "http://127.0.0.1:8400/callback")
	return write("Once you have registered one there, with the redirect below",
		`client_id = "…"`, "redirect_uri = "+c.literal(redirect))
}

func (c *Config) otherRedirect() string {
	if c.RedirectURI != "" {
		return "Check that redirect_uri is, letter for letter, one that the issuer allows."
	}
	return write("If the issuer wants another redirect, such as one on localhost or with a fixed port",
		`redirect_uri = "http://localhost/callback"`)
}

// withoutResource also declares the scopes: they then decide what a token is good for, so the server must not.
func (c *Config) withoutResource(p *provider) string {
	settings := []string{"send_resource = false"}
	if len(c.Scopes) == 0 && len(p.scopes) > 0 {
		settings = append(settings, "scopes = "+c.literals(p.scopes))
	}
	if c.Resource != "" {
		return write("Check resource. If the issuer takes none, then in place of it", settings...)
	}
	return c.override("If the issuer does not take the parameter resource", p.issuer, settings...)
}

func (c *Config) withAudience(issuer, resource string) string {
	return c.override("If the issuer wants an audience, as Auth0 does", issuer,
		"parameters = { audience = "+c.literal(cmp.Or(resource, c.origin()))+" }")
}

// remedy says what to change after an issuer has refused a login or a token, or returns "" if that is not known.
// It only words the error: nothing that an issuer says turns a protection off.
func (c *Config) remedy(p *provider, r registration, a answer) string {
	addedOfflineAccess := slices.Contains(r.Scopes, offlineAccess) && !slices.Contains(p.scopes, offlineAccess)
	blamesOther := slices.ContainsFunc(p.scopes, a.mentions)
	switch {
	case addedOfflineAccess && (a.mentions("offline") || a.is("invalid_scope")) && !blamesOther:
		return write("If this client may not have the scope offline_access", "offline_access = false")
	case a.is("invalid_scope"):
		return write("It was asked for "+c.literals(r.Scopes)+". To ask for those that this client may have",
			`scopes = ["…"]`)
	case c.Key != "" && a.isAboutClient():
		return c.assertionRemedy(r)
	case a.mentions("audience") && c.Parameters["audience"] == "":
		return c.withAudience(p.issuer, r.Resource)
	case a.mentions("service not found"): // Auth0
		return c.override("If the issuer knows the server by another name", p.issuer, `resource = "…"`)
	case r.Resource != "" && (a.is("invalid_target") || a.mentions("resource") && !a.is("access_denied")):
		return c.withoutResource(p)
	case a.mentions("redirect"):
		return c.otherRedirect()
	case a.isAboutClient() && r.AuthMethod == authNone && c.ClientID != "":
		return c.override("Check client_id. If that client has a secret, as at GitHub and Google", p.issuer,
			"client_secret = credential.NAME", `grant = "authorization_code"`)
	}
	return ""
}

func (c *Config) assertionRemedy(r registration) string {
	advice := "Check client_id and private_key."
	if c.AssertionAudience == "" {
		advice += "\n" + write("If the issuer wants its token URL as the audience, as Okta and Entra ID do",
			"assertion_audience = "+c.literal(r.TokenURL))
	}
	if c.KeyID == "" {
		advice += "\n" + write("If it wants to be told which key signed", `key_id = "…"`)
	}
	return advice
}

// refusedAgain is for a server that refuses a token which the issuer has only just made.
func (c *Config) refusedAgain(r registration) error {
	problem := "the server refuses a new token (HTTP 401); check issuer and scopes"
	if c.Parameters["audience"] == "" {
		problem += "\n" + c.withAudience(r.Issuer, r.Resource)
	}
	if c.Interactive() {
		return c.mustLogIn(problem)
	}
	return lasting("%s", problem)
}

// notRenewable is for a server that refuses the token of a login that came without a refresh token.
func (c *Config) notRenewable(r registration) error {
	problem := "the server refuses the token (HTTP 401), and the issuer gave nothing to renew it with"
	if len(c.Parameters) == 0 {
		problem += "\n" + c.override("If it has expired, and the issuer wants to be asked for renewals, as Google does",
			r.Issuer, `parameters = { access_type = "offline", prompt = "consent" }`)
		problem += "\n" + c.withAudience(r.Issuer, r.Resource)
	}
	return c.mustLogIn(problem)
}

// describe words a refusal.
func (c *Config) describe(a answer) string {
	if a.reason() == "" {
		return fmt.Sprintf("HTTP %d", a.status)
	}
	return fmt.Sprintf("HTTP %d, %s", a.status, c.quote(a.reason()))
}
