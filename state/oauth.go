package state

// OAuth says how tokens are obtained: with ClientSecret or PrivateKey by the
// client itself, and with neither by a person who logs in.
type OAuth struct {
	Issuer       string   `json:"issuer,omitempty"`
	ClientID     string   `json:"client_id,omitempty"`
	Scopes       []string `json:"scopes,omitempty"`
	ClientSecret Template `json:"client_secret,omitempty"`
	PrivateKey   Template `json:"private_key,omitempty"`
	// Grant is [AuthorizationCode] where a person logs in to a client that has a secret.
	Grant string `json:"grant,omitempty"`

	// KeyID and AssertionAudience are the kid and the aud of what PrivateKey signs.
	KeyID             string `json:"key_id,omitempty"`
	AssertionAudience string `json:"assertion_audience,omitempty"`
	// RedirectURI is where on loopback a login comes back.
	RedirectURI string `json:"redirect_uri,omitempty"`

	IssuerOverrides
}

// IssuerOverrides are what a person has said of an issuer that departs from the specification.
// The zero value follows the specification.
type IssuerOverrides struct {
	// IssuerAliases are, sorted, the issuer's other names. Nothing is sent to them.
	IssuerAliases []string `json:"issuer_aliases,omitempty"`
	// TokenEndpoint and AuthorizationEndpoint take the place of the issuer's metadata.
	AuthorizationEndpoint string `json:"authorization_endpoint,omitempty"`
	TokenEndpoint         string `json:"token_endpoint,omitempty"`
	// AssumePKCE is true if the issuer checks PKCE, though its metadata does not say so.
	AssumePKCE bool `json:"assume_pkce,omitzero"`
	// Resource is the issuer's name for the server, where that is not its URL.
	Resource string `json:"resource,omitempty"`
	// SendResource and OfflineAccess are nil for the default, which is true.
	SendResource  *bool `json:"send_resource,omitzero"`
	OfflineAccess *bool `json:"offline_access,omitzero"`
	// Parameters are added to the request that asks for access.
	Parameters map[string]string `json:"parameters,omitempty"`
}

// AuthorizationCode is the OAuth grant in which a person logs in with a browser.
const AuthorizationCode = "authorization_code"

// Interactive reports whether a person must log in.
func (o *OAuth) Interactive() bool {
	return o.Grant == AuthorizationCode || o.ClientSecret == "" && o.PrivateKey == ""
}

// SendsResource reports whether requests name the server to the issuer (RFC 8707).
func (o *IssuerOverrides) SendsResource() bool { return o.SendResource == nil || *o.SendResource }

// AddsOfflineAccess reports whether a login asks for the scope offline_access wherever the issuer lists it.
func (o *IssuerOverrides) AddsOfflineAccess() bool { return o.OfflineAccess == nil || *o.OfflineAccess }
