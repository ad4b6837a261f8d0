// Package importer writes HCL: from the configuration files of agents and
// editors, from a command line, and from a lock. It starts nothing, and never
// writes or reports a secret.
package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/hidden"
	"github.com/mcpctl/mcpctl/state"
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

// An Importer collects servers for one HCL file. The zero value is ready.
type Importer struct {
	// Existing holds the credentials that other files already declare, by variable.
	Existing map[string]state.Label

	credentials []*credential
	variables   []variable
	servers     []*server
	imported    map[string]string // an entry's name and content, to its server
	names       map[string]bool   // each with its kind
	notes       []string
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
	root, err := decode(name, content)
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
	case isYAML(name):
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
	if im.imported == nil {
		im.imported, im.names = make(map[string]string), make(map[string]bool)
		for _, label := range im.Existing {
			im.names["credential "+label.Name] = true
		}
	}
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

func isYAML(name string) bool {
	return strings.HasSuffix(name, ".yml") || strings.HasSuffix(name, ".yaml")
}

// decode gives only the place of a syntax error: the libraries' messages quote the file, secrets and all.
func decode(name string, content []byte) (*exact.Node, error) {
	var text []byte
	var document map[string]any
	var err error
	language := "JSON"
	switch {
	case strings.HasSuffix(name, ".toml"):
		language, err = "TOML", toml.Unmarshal(content, &document)
	case isYAML(name):
		language, err = "YAML", yaml.Unmarshal(content, &document)
	case len(bytes.TrimSpace(content)) == 0:
	default:
		if err := exact.CheckDepth(content); err != nil {
			return nil, err
		}
		text, err = hujson.Standardize(append(bytes.Clone(content), '\n'))
	}
	if err != nil {
		place := regexp.MustCompile(`line \d+(, column \d+)?`).FindString(err.Error())
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			place = fmt.Sprintf("line %d", line)
		}
		return nil, fmt.Errorf("it is not valid %s, at %s", language, cmp.Or(place, "a place that is not known"))
	}
	if text == nil {
		if text, err = json.Marshal(document, json.Deterministic(true), exact.Lenient); err != nil {
			return nil, fmt.Errorf("its %s holds a key or a value that no client's configuration has", language)
		}
	}
	if !utf8.Valid(text) {
		return nil, errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	return exact.Parse(text, exact.Lenient)
}
