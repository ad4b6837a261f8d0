// Package importer writes HCL: from the configuration files of agents and
// editors, from a command line, and from a lock. It starts nothing, and never
// writes or reports a secret.
package importer

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// ErrNoServers reports a file that is readable but declares no server.
var ErrNoServers = errors.New("it declares no MCP server")

// ProjectFiles returns where agents and editors keep a project's servers.
func ProjectFiles() []string {
	return []string{
		".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", ".codex/config.toml", ".gemini/settings.json", ".zed/settings.json",
		"opencode.json", "opencode.jsonc", ".acorn.yml", ".acorn.yaml", "mcp_config.json", "claude_desktop_config.json",
	}
}

// An Importer collects servers for one HCL file.
type Importer struct {
	existing    map[string]string // the labels of the credentials in other files, by variable
	credentials []*credential
	variables   []variable
	servers     []*server
	imported    map[string]string // an entry's name and content, to its server
	names       map[string]bool   // each with its kind
	notes       []string
}

// New returns an importer whose output can stand beside the given configuration files.
func New(neighbours ...[]byte) *Importer {
	im := &Importer{existing: make(map[string]string), imported: make(map[string]string), names: make(map[string]bool)}
	for _, source := range neighbours {
		file, _ := hclsyntax.ParseConfig(source, "", hcl.InitialPos) // what can be read of it is enough
		for _, block := range file.Body.(*hclsyntax.Body).Blocks {
			if len(block.Labels) != 1 {
				continue
			}
			im.names[block.Type+" "+block.Labels[0]] = true
			if env := block.Body.Attributes["env"]; env != nil && block.Type == "credential" {
				if variable, _ := env.Expr.Value(nil); variable.IsKnown() && !variable.IsNull() && variable.Type() == cty.String {
					im.existing[variable.AsString()], im.names["environment "+variable.AsString()] = block.Labels[0], true
				}
			}
		}
	}
	return im
}

// Notes tells what was not carried over, and which variables to set.
func (im *Importer) Notes() []string {
	notes := im.notes
	for _, c := range im.credentials {
		if c.replaces != "" {
			notes = append(notes, fmt.Sprintf("Set %s to %s.", c.variable, c.replaces))
		}
	}
	for _, v := range im.variables {
		if v.fallback == "" {
			notes = append(notes, fmt.Sprintf("Give the variable %s a value, with --var %[1]s=VALUE or a default.", v.name))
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
	root, err := decode(strings.ToLower(name), content)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	type group struct {
		entries *exact.Node
		syntax  syntax
	}
	common := commonSyntax(name, content)
	groups := []group{
		{root.Get("mcpServers"), common}, {root.Get("servers"), braces}, {root.Get("mcp_servers"), literal}, {root.Get("context_servers"), literal},
	}
	switch mcp := root.Get("mcp"); {
	case mcp.Get("servers") != nil && mcp.At("/servers/type") == nil:
		groups = append(groups, group{mcp.Get("servers"), braces}) // VS Code's settings.json
	case isYAML(strings.ToLower(name)):
		groups = append(groups, group{mcp, literal})
	default:
		groups = append(groups, group{mcp, openCode})
	}
	for _, project := range root.Get("projects").Members() {
		groups = append(groups, group{project.Get("mcpServers"), common})
	}

	found := false
	for _, g := range groups {
		for _, entry := range g.entries.Members() {
			found = true
			im.add(filepath.ToSlash(name), entry, g.syntax)
		}
	}
	if !found {
		return fmt.Errorf("%s: %w (looked under mcpServers, servers, mcp_servers, context_servers and mcp)", name, ErrNoServers)
	}
	return nil
}

// AddServer adds a server that a person names: a command and its arguments, or else a URL.
func (im *Importer) AddServer(name string, command []string, url string) error {
	if im.names["server "+name] {
		return fmt.Errorf("server %s is already declared", name)
	}
	entry, _ := exact.Parse(exact.Marshal(struct {
		Command []string `json:"command,omitempty"`
		URL     string   `json:"url,omitempty"`
	}{command, url}))
	if im.add("", entry.Named(name), literal); len(im.servers) == 0 {
		return errors.New(strings.Join(im.Notes(), "\n"))
	}
	return nil
}

func (im *Importer) add(file string, entry *exact.Node, syntax syntax) {
	key := entry.Name + " " + exact.Key(entry)
	if same, seen := im.imported[key]; seen {
		im.notes = append(im.notes, fmt.Sprintf("%s: %s has this server too.", same, file))
		return
	}
	r := newReader(im, file, entry, syntax)
	im.imported[key] = r.server.name
	if err := r.read(); err != nil {
		im.notes = append(im.notes, fmt.Sprintf("%s: left out, because %v.", r.server.name, err))
		return
	}
	im.servers = append(im.servers, r.server)
	for _, note := range r.server.notes {
		im.notes = append(im.notes, r.server.name+": "+note)
	}
}

// unique returns name, or name with a number, so that no two of a kind are alike.
func (im *Importer) unique(kind, name, separator string) string {
	candidate := name
	for n := 2; im.names[kind+" "+candidate]; n++ {
		candidate = name + separator + strconv.Itoa(n)
	}
	im.names[kind+" "+candidate] = true
	return candidate
}
