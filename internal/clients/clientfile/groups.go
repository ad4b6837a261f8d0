package clientfile

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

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
	if f.language == (jsonLanguage{}) {
		f.addProjects(common)
	}
	// Claude Code's plugins leave out mcpServers, and so do some projects.
	if f.client == ClaudeCode && (f.Groups == nil || strings.EqualFold(filepath.Base(f.Path), ".mcp.json")) {
		f.addLaunches(ClaudeCode)
	}
	if f.client == Gemini {
		f.markExcluded()
	}
}

// addProjects is for Claude Code's own file, which has a part for each project.
func (f *File) addProjects(client Client) {
	for _, projects := range f.objects("projects") {
		for _, project := range projects.Members() {
			if g := newGroup(client, objects(project, "mcpServers"), "projects", project.Name, "mcpServers"); g != nil {
				g.Project = project.Name
				f.Groups = append(f.Groups, g)
			}
		}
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
