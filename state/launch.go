package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A Launch is how a server is reached: everything that affects what runs or who
// is trusted. Exactly one of Stdio, HTTP and SSE is set.
type Launch struct {
	Stdio *Stdio    `json:"stdio,omitzero"`
	HTTP  *Endpoint `json:"http,omitzero"`
	SSE   *Endpoint `json:"sse,omitzero"`

	ProtocolVersion string   `json:"protocol_version,omitempty"`
	Client          Identity `json:"client,omitzero"`
	// NotSensitive names the credential variables whose values may be shown.
	NotSensitive []string `json:"not_sensitive,omitempty"`
}

// StandardEnv stands, in [Stdio.InheritEnv], for what launchers need on this system.
const StandardEnv = "@standard"

// Stdio launches a child process. Paths are relative to Dir, and Dir to the configuration's folder.
type Stdio struct {
	Command    string              `json:"command"`
	Args       []Template          `json:"args,omitempty"`
	Dir        string              `json:"dir,omitempty"`
	Env        map[string]Template `json:"env,omitempty"`
	InheritEnv []string            `json:"inherit_env,omitempty"`
	PinFiles   []string            `json:"pin_files,omitempty"`
	// PinPackage is nil for the default, which is to pin what npx would run.
	PinPackage *bool `json:"pin_package,omitzero"`
}

// An Endpoint is a server that is reached over HTTP.
type Endpoint struct {
	URL         Template            `json:"url"`
	BearerToken Template            `json:"bearer_token,omitempty"`
	Headers     map[string]Template `json:"headers,omitempty"`
	CAFile      string              `json:"ca_file,omitempty"`
	CADigest    string              `json:"ca_digest,omitempty"`
	OAuth       *OAuth              `json:"oauth,omitzero"`
}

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

// An Identity is what a client presents in the handshake.
type Identity struct {
	Name         string          `json:"name,omitempty"`
	Version      string          `json:"version,omitempty"`
	Capabilities json.RawMessage `json:"capabilities,omitzero"`
}

// StatelessProtocol is the first revision of MCP that has no sessions and no initialize.
const StatelessProtocol = "2026-07-28"

// ProtocolVersions returns the revisions of MCP that mcpctl speaks, newest first.
func ProtocolVersions() []string {
	return []string{StatelessProtocol, "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}
}

// Endpoint returns the HTTP or SSE endpoint, or nil for a child process.
func (l *Launch) Endpoint() *Endpoint { return cmp.Or(l.HTTP, l.SSE) }

// Equal reports whether l and other reach the same server in the same way.
func (l *Launch) Equal(other *Launch) bool { return same(l, other) }

// Variables returns the environment variables that l's credentials come from, sorted.
func (l *Launch) Variables() []string {
	var templates []Template
	if s := l.Stdio; s != nil {
		templates = slices.AppendSeq(slices.Clone(s.Args), maps.Values(s.Env))
	}
	if e := l.Endpoint(); e != nil {
		templates = slices.AppendSeq([]Template{e.URL, e.BearerToken}, maps.Values(e.Headers))
		if e.OAuth != nil {
			templates = append(templates, e.OAuth.ClientSecret, e.OAuth.PrivateKey)
		}
	}
	var variables []string
	for _, t := range templates {
		for _, part := range t.Parts() {
			if part.Variable != "" {
				variables = append(variables, part.Variable)
			}
		}
	}
	slices.Sort(variables)
	return slices.Compact(variables)
}

func (l *Launch) validate() error {
	switch {
	case (l.Stdio == nil) == (l.Endpoint() == nil), l.HTTP != nil && l.SSE != nil:
		return errors.New("its launch must have exactly one of stdio, http and sse")
	case l.Stdio != nil && l.Stdio.Command == "":
		return errors.New("its launch has no command")
	case l.Stdio != nil:
		return nil
	}
	return CheckURL(l.Endpoint().URL)
}

// CheckURL says why t cannot be a server's URL. The error never quotes it.
func CheckURL(t Template) error {
	const standIn = "mcpctl-credential"
	u, err := url.Parse(t.Expand(func(string) string { return standIn }))
	literal, _, _ := strings.Cut(string(t), referenceStart)
	_, afterScheme, _ := strings.Cut(literal, "://")
	switch {
	case literal != string(t) && !strings.ContainsAny(afterScheme, "/?"), err == nil && strings.Contains(u.Fragment, standIn):
		return errors.New("a credential may stand only in the path or the query of a URL")
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		return errors.New("the URL must have the form https://host/path")
	case u.User != nil:
		return errors.New("the URL must not hold a user name or a password; put a credential in bearer_token or headers")
	case u.Scheme == "http" && !IsLoopback(u.Hostname()):
		return errors.New("the URL must use https, unless its host is localhost or a loopback address")
	}
	return nil
}

// IsReservedHeader reports whether the protocol sets a header, so that a launch may not.
func IsReservedHeader(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "mcp-") || slices.Contains([]string{"host", "accept", "content-type", "content-length"}, name)
}

// IsLoopback reports whether host is this machine.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// same compares by what the lock would hold, where nil and empty are one.
func same[T any](a, b T) bool {
	x, y := exact.Marshal(a), exact.Marshal(b)
	return bytes.Equal(x, y) || exact.Equal(Definition(x).tree(), Definition(y).tree())
}
