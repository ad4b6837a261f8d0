// Package importer writes HCL: from the configuration files of agents and
// editors, from a command line, and from a lock. It starts nothing, and its HCL
// and notes never hold a secret.
package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/launch/source"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// ErrNoServers reports a file that is readable but declares no server.
var ErrNoServers = errors.New("it declares no MCP server")

// An Importer collects servers for one HCL file.
type Importer struct {
	// Declared returns, by the index of a group's entry, the server that has its launch already. It is then left out.
	Declared func(*clientfile.File, *clientfile.Group) map[int]string

	existing    map[string]string // the labels of the credentials in other files, by environment variable
	credentials []*credential
	variables   []variable
	servers     []*server
	imported    map[identity]*twin
	notes       []string

	serverNames, credentialNames, variableNames, envNames namespace
}

// New returns an importer whose output can stand beside the given configuration files.
func New(neighbours ...[]byte) *Importer {
	im := &Importer{
		Declared: func(*clientfile.File, *clientfile.Group) map[int]string { return nil },
		existing: make(map[string]string),
		imported: make(map[identity]*twin),

		serverNames: make(namespace), credentialNames: make(namespace),
		variableNames: make(namespace), envNames: make(namespace),
	}
	for _, text := range neighbours {
		file, _ := hclsyntax.ParseConfig(text, "", hcl.InitialPos) // what can be read of it is enough
		for _, declared := range file.Body.(*hclsyntax.Body).Blocks {
			im.reserve(declared)
		}
	}
	return im
}

// reserve keeps the name of a neighbour's block from being used again.
func (im *Importer) reserve(declared *hclsyntax.Block) {
	if len(declared.Labels) != 1 {
		return
	}
	switch label := declared.Labels[0]; declared.Type {
	case "server":
		im.serverNames[label] = true
	case "variable":
		im.variableNames[label] = true
	case "credential":
		im.credentialNames[label] = true
		im.remember(label, declared.Body.Attributes["env"])
	}
}

// remember keeps a neighbour's credential for reuse, if its env is plain text.
func (im *Importer) remember(label string, env *hclsyntax.Attribute) {
	if env == nil {
		return
	}
	envName, _ := env.Expr.Value(nil)
	if envName.IsKnown() && !envName.IsNull() && envName.Type() == cty.String {
		im.existing[envName.AsString()] = label
		im.envNames[envName.AsString()] = true
	}
}

// Notes tells what was not carried over, and which variables and environment variables to set.
func (im *Importer) Notes() []string {
	notes := slices.Clone(im.notes)
	for _, c := range im.credentials {
		if c.replaces != "" {
			notes = append(notes, fmt.Sprintf("Set %s to %s.", c.envName, c.replaces))
		}
	}
	for _, v := range im.variables {
		if v.fallback == "" {
			const advice = "Give the variable %s a value, with --var %[1]s=VALUE or a default."
			notes = append(notes, fmt.Sprintf(advice, v.name))
		}
	}
	for i, note := range notes {
		notes[i] = hidden.Escape(note)
	}
	return notes
}

// Servers returns the names of the servers that are switched on.
func (im *Importer) Servers() (names []string) {
	for _, s := range im.servers {
		if !s.disabled {
			names = append(names, s.name)
		}
	}
	return names
}

// AddFile imports the servers of one file, whose name tells its syntax.
func (im *Importer) AddFile(name string, content []byte) error {
	file, err := clientfile.Parse(name, content)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return im.Add(file)
}

// Add imports the servers of one file. Its only error is [ErrNoServers].
func (im *Importer) Add(file *clientfile.File) error {
	found := false
	for _, g := range file.Groups {
		declared := im.Declared(file, g)
		for i, entry := range g.Entries {
			found = true
			switch {
			case isGateway(entry):
				im.noteLeftOut(entry, "it is mcpctl's own gateway")
			case declared[i] != "":
				im.noteLeftOut(entry, "it is declared already, as "+declared[i])
			default:
				im.addOnce(clientfile.ShortPath(file.Path), entry)
			}
		}
	}
	if !found {
		const roots = "mcpServers, servers, mcp_servers, context_servers and mcp"
		return fmt.Errorf("%s: %w (looked under %s)", file.Path, ErrNoServers, roots)
	}
	return nil
}

// isGateway reports whether an entry runs mcpctl serve, which as a server of its own lock would start itself.
func isGateway(entry clientfile.Entry) bool {
	words, _ := LaunchOf(entry).CommandLine()
	return slices.Contains(words, "serve") && source.ProgramName(words[0]) == "mcpctl"
}

func (im *Importer) noteLeftOut(entry clientfile.Entry, reason string) {
	im.notes = append(im.notes, fmt.Sprintf("%s: left out, because %s.", ServerName(entry.Name), reason))
}

// AddServer adds a server that a person names: a command and its arguments, or else a URL.
func (im *Importer) AddServer(name string, command []string, url string) error {
	if im.serverNames[name] {
		return fmt.Errorf("server %s is already declared", name)
	}
	entry, _ := exact.Parse(exact.Marshal(struct {
		Command []string `json:"command,omitempty"`
		URL     string   `json:"url,omitempty"`
	}{command, url}))
	im.add("", clientfile.Entry{Node: entry.Named(name)})
	if len(im.servers) == 0 {
		return errors.New(strings.Join(im.Notes(), "\n"))
	}
	return nil
}

// add imports one entry, or leaves a note that says why not and returns nil.
func (im *Importer) add(file string, entry clientfile.Entry) *server {
	r := newReader(im, file, entry)
	if err := r.read(); err != nil {
		im.noteLeftOut(entry, err.Error())
		return nil
	}
	im.servers = append(im.servers, r.server)
	for _, note := range r.server.notes {
		im.notes = append(im.notes, r.server.name+": "+note)
	}
	return r.server
}
