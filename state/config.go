package state

import (
	"fmt"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/address"
)

// A Config is what the configuration declares. It holds no secret.
type Config struct {
	// Dir is the configuration's folder, where relative paths start.
	Dir string
	// Servers are keyed by address.
	Servers map[string]*Declared
	Moved   Moved
}

// Moved maps the from of each moved block to its to. A block between two servers'
// names moves all their instances, and one with an instance's address only that.
type Moved map[string]string

// MaxMoves is the number of blocks after which [Moved.Follow] gives up.
const MaxMoves = 100

// Follow returns where an address ends up, and the from of each block on the way.
func (m Moved) Follow(addr string) (end string, blocks []string) {
	for len(blocks) < MaxMoves {
		server := address.Server(addr)
		to := m[server]
		switch {
		case m[addr] != "":
			blocks = append(blocks, addr)
			addr = m[addr]
		case to != "" && to == address.Server(to):
			blocks = append(blocks, server)
			addr = to + addr[len(server):]
		default:
			return addr, blocks
		}
	}
	return addr, blocks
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
func (c *Config) Digest() string {
	declared := exact.Marshal(c.Servers)
	// Without a moved block the digest is of the servers alone, as older saved plans have it.
	if len(c.Moved) > 0 {
		declared = append(declared, exact.Marshal(c.Moved)...)
	}
	return exact.Digest(declared)
}

// Matches reports whether s is locked exactly as d declares it.
func (d *Declared) Matches(s *Server) bool {
	return s != nil && d.Options == s.Options && d.Launch.Equal(&s.Launch) && same(d.Allowlist, s.Allowlist)
}
