package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/secret"
)

// A Verdict is a [Server] with what it takes to rewrite its entry.
type Verdict struct {
	Server
	Entry    clientfile.Entry
	Literals []importer.Secret
	// Sources has, for a direct entry, what it puts where the declared server has a credential.
	Sources map[string]importer.Part
	// Extras has the places where a direct entry gives its server a header or a credential that is not declared.
	Extras []string
	// IsOurs is true for a gateway that serves the whole of this project's lock.
	IsOurs bool
	// IsRemote is true for a gateway at a URL.
	IsRemote bool

	unchecked bool  // it is gated or direct, and yet may run something that no plan shows
	terms     terms // of a gateway that the client starts
}

// Judge returns a verdict for each entry of a group.
func (p Project) Judge(file *clientfile.File, g *clientfile.Group) (verdicts []Verdict) {
	lines := file.Lines(g)
	_, name, _ := clientfile.ProjectOf(paths.Absolute(file.Path))
	at := place{root: cmp.Or(g.Project, p.RootOf(file.Path)), name: name}
	for _, entry := range g.Entries {
		v := p.judge(entry, at)
		v.File, v.Line, v.Project = file.Path, max(1, lines[entry.Name]), g.Project
		for _, literal := range v.Literals {
			v.Secrets = append(v.Secrets, secret.Mask("", literal.Place))
		}
		v.Reason = secret.Mask("", v.Reason)
		verdicts = append(verdicts, v)
	}
	return verdicts
}

// judgeAll returns a verdict for each entry of a file.
func (p Project) judgeAll(file *clientfile.File) (verdicts []Verdict) {
	for _, g := range file.Groups {
		verdicts = append(verdicts, p.Judge(file, g)...)
	}
	return verdicts
}

// Declared returns, by the index of each direct entry of a group, the address of its server.
func (p Project) Declared(file *clientfile.File, g *clientfile.Group) map[int]string {
	declared := make(map[int]string)
	for i, v := range p.Judge(file, g) {
		declared[i] = v.Declared
	}
	return declared
}

// RootOf returns the folder of the project that a file belongs to, or "" if it is a user's.
func (p Project) RootOf(path string) string {
	isIt := func(other string) bool { return paths.InRealFolder(other) == paths.InRealFolder(path) }
	dir, name, found := clientfile.ProjectOf(paths.Absolute(path))
	isAlwaysUsers := name == "claude_desktop_config.json" || name == "mcp_config.json"
	if !found || isAlwaysUsers || slices.ContainsFunc(clientfile.UserPaths(p.Env), isIt) {
		return ""
	}
	return dir
}

// A place is where an entry is: the folder of its project, if it has one, and its file's name from there.
type place struct{ root, name string }

func (p Project) judge(entry clientfile.Entry, at place) Verdict {
	verbatim := importer.VerbatimLaunchOf(entry)
	v := Verdict{
		Server: Server{Name: secret.Mask("", entry.Name), Status: Unmanaged, Disabled: entry.Disabled},
		Entry:  entry, Literals: verbatim.Secrets,
	}
	imported := importer.LaunchOf(entry)
	if len(imported.Secrets) >= len(verbatim.Secrets) {
		v.Literals = imported.Secrets // a header of mcp-remote is known for one only there
	}
	v.Reason = ambiguity(entry, verbatim)
	switch {
	case v.Reason != "":
	case imported.Words == nil && imported.URL == nil:
		v.Reason = "it has no command or URL that mcpctl can use"
	case p.isKnownGateway(verbatim.URL):
		p.judgeRemoteGateway(&v, verbatim)
	default:
		p.findDeclared(&v, at.root, imported, verbatim)
		if v.Status == Unmanaged && mentionsUs(verbatim) {
			p.judgeGateway(&v, at, verbatim)
		}
	}
	return v
}

// ambiguity says why clients may differ on what an entry launches, or returns "".
func ambiguity(entry clientfile.Entry, l *importer.Launch) string {
	if hasMemberTwice(entry) {
		return "it has a member twice"
	}
	launching := []string{
		"command", "path", "args", "cwd", "env", "environment", "env_vars", "transport", "type",
		"url", "httpurl", "serverurl", "tcp",
	}
	for _, name := range l.Unread {
		if slices.Contains(launching, strings.ToLower(name)) {
			return fmt.Sprintf("its %s does not fit the rest of it, so it is not clear what it launches", name)
		}
	}
	return ""
}

// hasMemberTwice reads strictly what has been read leniently.
func hasMemberTwice(entry clientfile.Entry) bool {
	_, err := exact.Parse(entry.JSON())
	return err != nil
}

// findDeclared prefers the server of the entry's own name, since two may have one launch.
func (p Project) findDeclared(v *Verdict, root string, readings ...*importer.Launch) {
	if p.Config == nil {
		return
	}
	name, start := importer.ServerName(v.Entry.Name), newMatcher(p, root)
	for _, address := range p.candidates(name, readings) {
		for _, l := range readings {
			m := start.fresh()
			difference := m.difference(l, &p.Config.Servers[address].Launch)
			if difference == "" {
				v.Status, v.Declared, v.Reason = Direct, address, ""
				v.Sources, v.Extras = m.sources, m.extras
				v.noteUnchecked(l)
				return
			}
			if address == name && v.Reason == "" {
				v.Reason = fmt.Sprintf("server %s is declared with %s", address, difference)
			}
		}
	}
}

// candidates returns the server called name, and then in order those that are worth comparing with a reading.
func (p Project) candidates(name string, readings []*importer.Launch) (addresses []string) {
	var sketches []sketch
	for _, l := range readings {
		sketches = append(sketches, sketchOf(l))
	}
	for address, declared := range p.Config.Servers {
		mayFit := func(s sketch) bool { return s.mayFit(&declared.Launch) }
		if address != name && slices.ContainsFunc(sketches, mayFit) {
			addresses = append(addresses, address)
		}
	}
	slices.Sort(addresses)
	if p.Config.Servers[name] != nil {
		return append([]string{name}, addresses...)
	}
	return addresses
}

// noteUnchecked is for the members of a direct entry that can make it run other code, or with more access.
func (v *Verdict) noteUnchecked(l *importer.Launch) {
	if l.Words != nil && v.Extras != nil {
		v.unchecked, v.Reason = true, "its "+v.Extras[0]+" is not declared"
	}
	for _, name := range []string{"envFile", "headersHelper"} {
		if slices.Contains(l.Unread, name) {
			v.unchecked, v.Reason = true, "its "+name+" is not checked"
		}
	}
}
