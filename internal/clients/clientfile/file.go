// Package clientfile finds, reads and edits the files in which agents and editors keep their MCP servers.
// Its errors never quote a file, which may hold secrets.
package clientfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
)

// A File is a client's file, as it was read.
type File struct {
	Path   string
	Stored []byte // in its own encoding
	// Groups has each place where some client would find servers. Nothing says that only one reads a file.
	Groups []*Group

	text     []byte
	language language
	root     *exact.Node
	client   Client
}

// A Group is an object whose members are servers.
type Group struct {
	Client  Client
	Path    []string
	Project string // the folder that it is for, in a file that has a part for each
	Entries []Entry
}

// An Entry is one server of a [Group].
type Entry struct {
	*exact.Node
	Client   Client
	Disabled bool
}

// Read reads the file at path.
func Read(path string) (*File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, withoutPath(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > exact.MaxMessage:
		return nil, errors.New("it is larger than 64 MiB, which is the limit")
	}
	stored, err := os.ReadFile(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	return Parse(path, stored)
}

// withoutPath is for callers that name the file themselves.
func withoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("it cannot be read: %w", failed.Err)
	}
	return err
}

// Parse reads the content of a file, whose path tells its language and its client.
func Parse(path string, stored []byte) (*File, error) {
	text, err := textfile.Decode(stored)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, Stored: stored, text: text, language: languageOf(path), client: clientOf(path, text)}
	f.root, err = decode(f.language, text)
	if err != nil {
		return nil, err
	}
	if f.root.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	f.findGroups()
	return f, nil
}

func (f *File) findGroups() {
	common := f.client
	if common.root() != "mcpServers" {
		common = ClaudeCode
	}
	f.addGroup(common, "mcpServers")
	f.addGroup(VSCode, "servers")
	f.addGroup(Codex, "mcp_servers")
	f.addGroup(Zed, "context_servers")
	f.addGroup(VSCode, "mcp.servers")
	f.addGroup(VSCode, "settings", "mcp", "servers")
	f.addGroup(VSCode, "customizations", "vscode", "mcp", "servers")

	switch f.client {
	case ACORN:
		f.addGroup(ACORN, "mcp")
	case Gemini: // it has settings there
	default:
		f.addMCP()
	}
	for _, projects := range f.objects("projects") {
		for _, project := range projects.Members() {
			if g := newGroup(common, objects(project, "mcpServers"), "projects", project.Name, "mcpServers"); g != nil {
				g.Project = project.Name
				f.Groups = append(f.Groups, g)
			}
		}
	}
	// Claude Code's plugins leave out mcpServers, and so do some projects.
	if f.client == ClaudeCode && (f.Groups == nil || filepath.Base(f.Path) == ".mcp.json") {
		f.addLaunches(ClaudeCode)
	}
	if f.client == Gemini {
		f.markExcluded()
	}
}

// addMCP tells apart the uses of mcp: it has OpenCode's servers, and its member servers has VS Code's or OpenCode's.
func (f *File) addMCP() {
	isNested := slices.ContainsFunc(f.objects("mcp", "servers"), func(n *exact.Node) bool { return !launches(n) })
	switch {
	case isNested && f.client == OpenCode:
		f.addGroup(OpenCode, "mcp", "servers")
	case isNested:
		f.addGroup(VSCode, "mcp", "servers")
	}
	if isNested || f.client == VSCode {
		f.addLaunches(OpenCode, "mcp")
	} else {
		f.addGroup(OpenCode, "mcp")
	}
}

func (f *File) addGroup(client Client, path ...string) {
	if g := newGroup(client, f.objects(path...), path...); g != nil {
		f.Groups = append(f.Groups, g)
	}
}

// addLaunches is addGroup for an object that holds other things too.
func (f *File) addLaunches(client Client, path ...string) {
	g := newGroup(client, f.objects(path...), path...)
	if g == nil {
		return
	}
	g.Entries = slices.DeleteFunc(g.Entries, func(e Entry) bool { return !launches(e.Node) })
	if len(g.Entries) > 0 {
		f.Groups = append(f.Groups, g)
	}
}

// launches reports whether an object says how to reach a server.
func launches(n *exact.Node) bool {
	return slices.ContainsFunc(n.Members(), func(m *exact.Node) bool {
		return (m.Name == "command" || m.Name == "url") && m.Kind() != '{'
	})
}

// newGroup returns nil if there is no object.
func newGroup(client Client, objects []*exact.Node, path ...string) *Group {
	if objects == nil {
		return nil
	}
	g := &Group{Client: client, Path: path}
	for _, object := range objects {
		for _, m := range object.Members() {
			if m.Kind() == '{' {
				disabled := m.Get("enabled").Kind() == 'f' || m.Get("disabled").Kind() == 't'
				g.Entries = append(g.Entries, Entry{m, client, disabled})
			}
		}
	}
	return g
}

// markExcluded applies Gemini's lists of the servers that it may start.
func (f *File) markExcluded() {
	allowed, excluded := f.root.At("/mcp/allowed").Elements(), f.root.At("/mcp/excluded").Elements()
	for _, g := range f.Groups {
		for i, e := range g.Entries {
			isIt := func(name *exact.Node) bool { return name.Text() == e.Name }
			isLeftOut := len(allowed) > 0 && !slices.ContainsFunc(allowed, isIt)
			g.Entries[i].Disabled = e.Disabled || isLeftOut || slices.ContainsFunc(excluded, isIt)
		}
	}
}

func (f *File) objects(path ...string) []*exact.Node { return objects(f.root, path...) }

// objects returns every object at a path. Where a name is repeated, parsers differ on which one counts.
func objects(n *exact.Node, path ...string) (found []*exact.Node) {
	if len(path) == 0 && n.Kind() == '{' {
		return []*exact.Node{n}
	}
	for _, m := range n.Members() {
		if m.Name == path[0] {
			found = append(found, objects(m, path[1:]...)...)
		}
	}
	return found
}

// Home returns the group where the file's own client looks first. The file may not have it yet.
func (f *File) Home() *Group {
	for _, g := range f.Groups {
		if g.Project == "" && (g.Client == f.client || len(g.Entries) > 0) {
			return g
		}
	}
	return &Group{Client: f.client, Path: []string{f.client.root()}}
}

// Lines returns the line of each entry of a group, by its name.
func (f *File) Lines(g *Group) map[string]int { return f.language.lines(f.text, g.Path) }
