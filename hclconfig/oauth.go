package hclconfig

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/state"
)

func (b *body) oauth(block *hcl.Block) *state.OAuth {
	b = b.open(block, b.scope, []string{
		"issuer", "client_id", "scopes", "client_secret", "private_key", "grant",
		"key_id", "assertion_audience", "redirect_uri",
		"issuer_aliases", "authorization_endpoint", "token_endpoint", "assume_pkce",
		"resource", "send_resource", "offline_access", "parameters",
	})
	o := &state.OAuth{
		Issuer:            b.plainURL("issuer"),
		ClientID:          b.nonEmpty("client_id"),
		ClientSecret:      b.secret("client_secret"),
		PrivateKey:        b.secret("private_key"),
		KeyID:             b.nonEmpty("key_id"),
		AssertionAudience: b.nonEmpty("assertion_audience"),
		RedirectURI:       b.redirectURI(),
		IssuerOverrides:   b.issuerOverrides(),
	}
	o.Scopes, _ = b.set("scopes")
	grant, set := b.text("grant")
	o.Grant = grant
	if set && grant != state.AuthorizationCode {
		b.errorf("grant", "Invalid grant",
			"Write %q for a person's login to a client that has a secret, or leave grant out.", state.AuthorizationCode)
	}
	b.checkOAuth(o)
	return o
}

func (b *body) issuerOverrides() state.IssuerOverrides {
	o := state.IssuerOverrides{
		AuthorizationEndpoint: b.plainURL("authorization_endpoint"),
		TokenEndpoint:         b.plainURL("token_endpoint"),
		Resource:              b.nonEmpty("resource"),
		SendResource:          b.optOut("send_resource"),
		OfflineAccess:         b.optOut("offline_access"),
		Parameters:            b.oauthParameters(),
	}
	o.IssuerAliases, _ = b.set("issuer_aliases")
	o.AssumePKCE, _ = b.boolean("assume_pkce")
	return o
}

// checkOAuth refuses attributes that contradict each other, or that would have no effect.
func (b *body) checkOAuth(o *state.OAuth) {
	secret, key := b.gives("client_secret"), b.gives("private_key")
	switch {
	case secret && key:
		b.blockError("More than one client credential", "Keep one of client_secret and private_key.")
	case (secret || key) && (!b.gives("issuer") || !b.gives("client_id")):
		b.blockError("Missing issuer or client_id",
			"A client credential needs both. Without issuer, it would go to whichever one the server names.")
	}
	if o.Resource != "" && !o.SendsResource() {
		b.errorf("resource", "Unused resource", "Keep one of resource and send_resource = false.")
	}

	b.require("issuer", "Without it, that would hold for whichever issuer the server names.",
		"issuer_aliases", "token_endpoint", "assume_pkce", "resource", "send_resource", "parameters")
	b.require("private_key", "It is about what that key signs.", "key_id", "assertion_audience")
	const together = "Together they take the place of the issuer's metadata."
	b.require("token_endpoint", together, "authorization_endpoint")
	if hasLogin := b.gives("grant") || !secret && !key; hasLogin {
		b.require("authorization_endpoint", together, "token_endpoint")
	} else {
		b.require("grant", "It is about a person's login, which a client with a credential has only with a grant.",
			"redirect_uri", "authorization_endpoint", "assume_pkce", "offline_access")
	}
}

// require reports each of the attributes that is there without the one that it needs.
func (b *body) require(needed, why string, attributes ...string) {
	for _, name := range attributes {
		if b.gives(name) && !b.gives(needed) {
			b.errorf(name, "Missing "+needed, "%s needs %s. %s", name, needed, why)
		}
	}
}

// gives reports whether an attribute that has been read is there, and is not null.
func (b *body) gives(name string) bool {
	if !b.has(name) || b.diags.HasErrors() { // evaluating it again would repeat its problems
		return b.has(name)
	}
	return !b.evaluate(b.content.Attributes[name].Expr, b.scope).IsNull()
}

// optOut is boolean for an attribute whose default is true. Writing the default is no change.
func (b *body) optOut(name string) *bool {
	if value, set := b.boolean(name); set && !value {
		return &value
	}
	return nil
}

// plainURL is url for an attribute where no credential may stand.
func (b *body) plainURL(name string) string {
	text, set := b.text(name)
	if set {
		b.url(name) // for its problems alone
	}
	return text
}

func (b *body) redirectURI() string {
	text, set := b.text("redirect_uri")
	if set && !isCallback(text) {
		b.errorf("redirect_uri", "Invalid redirect_uri",
			`mcpctl takes the callback itself, so write http and a loopback host, as in "http://localhost:8400/callback".`)
	}
	return text
}

func isCallback(text string) bool {
	u, err := url.Parse(text)
	if err != nil {
		return false
	}
	_, err = strconv.ParseUint(wire.Port(u), 10, 16)
	return err == nil && u.Scheme == "http" && wire.IsLoopback(u.Hostname()) && u.User == nil && u.Fragment == ""
}

func (b *body) oauthParameters() map[string]string {
	value, set := b.plain("parameters", cty.Map(cty.String))
	if !set || value.LengthInt() == 0 {
		return nil
	}
	parameters := make(map[string]string)
	for name, element := range value.AsValueMap() {
		parameters[name] = element.AsString()
	}
	// These carry the flow's own protections, or could replace them.
	reserved := []string{
		"client_assertion", "client_assertion_type", "client_id", "client_secret", "code", "code_challenge",
		"code_challenge_method", "code_verifier", "grant_type", "redirect_uri", "refresh_token", "request",
		"request_uri", "resource", "response_mode", "response_type", "scope", "state",
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if name == "" || slices.Contains(reserved, strings.ToLower(name)) {
			b.secretError(b.rangeOf("parameters"), "Reserved parameter", "parameters cannot set "+strconv.Quote(name)+
				". For a scope, resource, client or redirect, use the attribute of that name.")
		}
	}
	return parameters
}
