package state

import (
	"fmt"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A Config is what the configuration declares. It holds no secret.
type Config struct {
	// Dir is the configuration's folder, where relative paths start.
	Dir string
	// Servers are keyed by address.
	Servers map[string]*Declared
}

// Declared is one server of a [Config].
type Declared struct {
	Launch    Launch    `json:"launch"`
	Options   Options   `json:"options"`
	Allowlist Allowlist `json:"rules"`
	Source    Source    `json:"-"`
}

// A Source tells where a server is declared.
type Source struct {
	Server Position            `json:"server"`
	Launch Position            `json:"launch"`
	Allow  map[string]Position `json:"allow,omitempty"`
	// Credentials are keyed by environment variable.
	Credentials map[string]Label `json:"-"`
}

// A Label is the name and place of a credential block.
type Label struct {
	Name     string
	Position Position
}

// A Position is a line of a configuration file.
type Position struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Position) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Digest identifies what c declares. Comments and layout do not count.
func (c *Config) Digest() string { return exact.Digest(exact.Marshal(c.Servers)) }

// Matches reports whether s is locked exactly as d declares it.
func (d *Declared) Matches(s *Server) bool {
	return s != nil && d.Options == s.Options && d.Launch.Equal(&s.Launch) && same(d.Allowlist, s.Allowlist)
}
