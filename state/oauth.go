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
}

// AuthorizationCode is the OAuth grant in which a person logs in with a browser.
const AuthorizationCode = "authorization_code"

// Interactive reports whether a person must log in.
func (o *OAuth) Interactive() bool {
	return o.Grant == AuthorizationCode || o.ClientSecret == "" && o.PrivateKey == ""
}
