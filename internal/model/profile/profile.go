// Package profile says what a locked server is, in the terms that checks and an inventory share.
package profile

import (
	"net/url"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/launch/source"
	"github.com/mcpctl/mcpctl/internal/model/mask"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

// A Server is the profile of a locked server. It holds no literal that looks like a secret.
type Server struct {
	Owner     string `json:"owner"`
	Transport string `json:"transport"`

	Command string           `json:"command,omitempty"`
	Args    []state.Template `json:"args,omitempty"`
	URL     state.Template   `json:"url,omitempty"`
	// Host is that of URL, in lower case and without a port.
	Host string `json:"host,omitempty"`

	// Package and Version are those of the pinned package or image.
	Package string `json:"package,omitempty"`
	Version string `json:"version,omitempty"`
	// Pinned is true if a package, an image or any file is, or if the launch names its code by content.
	Pinned bool `json:"pinned"`

	Sandbox *state.Sandbox `json:"sandbox,omitzero"`
	// Credentials are the environment variables that it gets as credentials, and those that it
	// inherits under a secret's name.
	Credentials []string `json:"credentials"`
}

// Of returns the profile of a server.
func Of(s *state.Server) Server {
	launch := mask.Launch(s.Launch)
	p := Server{Owner: s.Options.Owner, Credentials: s.Launch.Credentials()}
	if endpoint := launch.Endpoint(); endpoint != nil {
		p.Transport = "http"
		if launch.SSE != nil {
			p.Transport = "sse"
		}
		p.URL = endpoint.URL
		p.Host = hostOf(s.Launch.Endpoint().URL)
		return p
	}

	stdio := launch.Stdio
	p.Transport = "stdio"
	p.Command, p.Args, p.Sandbox = stdio.Command, stdio.Args, stdio.Sandbox
	p.Package, p.Version = s.Pins.Package.Name, s.Pins.Package.Version
	p.Pinned = !s.Pins.IsZero() || source.Of(s.Launch.Stdio).Digested
	for _, name := range stdio.InheritEnv {
		if secret.LooksNamed(name) && !slices.Contains(p.Credentials, name) {
			p.Credentials = append(p.Credentials, name)
		}
	}
	slices.Sort(p.Credentials)
	return p
}

func hostOf(written state.Template) string {
	u, err := url.Parse(template.Expand(written, func(string) string { return "credential" }))
	if err != nil {
		return "" // no lock with such a URL is read
	}
	return strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
}
