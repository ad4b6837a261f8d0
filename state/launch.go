package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// A Launch is how a server is reached: everything that affects what runs or who
// is trusted. Exactly one of Stdio, HTTP and SSE is set.
type Launch struct {
	Stdio *Stdio    `json:"stdio,omitzero"`
	HTTP  *Endpoint `json:"http,omitzero"`
	SSE   *Endpoint `json:"sse,omitzero"`

	ProtocolVersion string   `json:"protocol_version,omitempty"`
	Client          Identity `json:"client,omitzero"`
	// Forward is, sorted, what the server may ask its callers for.
	Forward []Input `json:"forward,omitempty"`
	// NotSensitive names the credentials whose values may be shown, by their environment variables.
	NotSensitive []string `json:"not_sensitive,omitempty"`
	// CredentialHosts has, by the same names, the only hosts that may get a credential's value.
	CredentialHosts map[string][]string `json:"credential_hosts,omitempty"`
}

// A Template is text that may refer to credentials, as ${env:NAME}, and in a child's launch to the
// folder where mcpctl runs, as ${path:cwd}.
// A literal $ is doubled wherever it could be taken for a reference.
type Template string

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
	// Sandbox is nil for a child that is not confined.
	Sandbox *Sandbox `json:"sandbox,omitzero"`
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

// An Identity is what a client presents in the handshake.
type Identity struct {
	Name         string          `json:"name,omitempty"`
	Version      string          `json:"version,omitempty"`
	Capabilities json.RawMessage `json:"capabilities,omitzero"`
}

// Endpoint returns the HTTP or SSE endpoint, or nil for a child process.
func (l *Launch) Endpoint() *Endpoint { return cmp.Or(l.HTTP, l.SSE) }

// Equal reports whether l and other reach the same server in the same way.
func (l *Launch) Equal(other *Launch) bool { return same(l, other) }

// Templates returns all the text of l in which a reference may stand.
func (l *Launch) Templates() []Template {
	var templates []Template
	if s := l.Stdio; s != nil {
		templates = slices.AppendSeq(slices.Clone(s.Args), maps.Values(s.Env))
		if s.Sandbox != nil {
			templates = slices.Concat(templates, s.Sandbox.Read, s.Sandbox.Write)
		}
	}
	if e := l.Endpoint(); e != nil {
		templates = slices.AppendSeq([]Template{e.URL, e.BearerToken}, maps.Values(e.Headers))
		if e.OAuth != nil {
			templates = append(templates, e.OAuth.ClientSecret, e.OAuth.PrivateKey)
		}
	}
	return templates
}

// Credentials returns the names of the environment variables that l's credentials come from, sorted.
func (l *Launch) Credentials() []string {
	var names []string
	for _, t := range l.Templates() {
		for _, part := range template.Split(string(t)) {
			if part.Env != "" {
				names = append(names, part.Env)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (l *Launch) validate() error {
	switch {
	case (l.Stdio == nil) == (l.Endpoint() == nil), l.HTTP != nil && l.SSE != nil:
		return errors.New("its launch must have exactly one of stdio, http and sse")
	case slices.Contains(l.Forward, ""):
		return errors.New("its launch forwards null")
	case l.Stdio != nil && l.Stdio.Command == "":
		return errors.New("its launch has no command")
	case l.Stdio != nil:
		return nil
	}
	return wire.CheckURL(l.Endpoint().URL)
}

// same compares by what the lock would hold, where nil and empty are one.
func same[T any](a, b T) bool {
	x, y := exact.Marshal(a), exact.Marshal(b)
	return bytes.Equal(x, y) || exact.Equal(parse(x), parse(y))
}
