package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/exact"
)

// A server is one block to write. Its attributes are HCL source.
type server struct {
	name, origin string
	disabled     bool
	transport    block
	attributes   block
	allows       []block
	notes        []string
}

// A reader turns one entry into a server. The clients' formats agree on so much
// that one reader knows them all, and what it does not take is reported.
type reader struct {
	*Importer
	server   *server
	launch   *Launch
	client   clientfile.Client
	verbatim bool // wrappers stay in the launch
	unread   []*exact.Node
	root     string // the project's folder, from the child's
}

func newReader(im *Importer, file string, entry clientfile.Entry) *reader {
	name := ServerName(entry.Name)
	s := &server{name: im.serverNames.claim(name, "-"), disabled: entry.Disabled}
	if s.name != name {
		const clash = "Another server is called %s, so this one has a number. If the two are the same, remove one."
		s.notes = []string{fmt.Sprintf(clash, name)}
	}
	if file != "" && s.name != entry.Name {
		s.origin = fmt.Sprintf("%q in %s", entry.Name, file)
	} else if file != "" {
		s.origin = "From " + file
	}
	return &reader{
		Importer: im, server: s, client: entry.Client, unread: slices.Clone(entry.Members()), root: ".",
		launch: &Launch{Env: make(map[string]Text), Headers: make(map[string]Text)},
	}
}

// take returns the first of the named members that is there, if it has one of the kinds,
// and marks it as read. A kind is the first byte of a JSON value, with 0 for any number.
func (r *reader) take(kinds string, names ...string) *exact.Node {
	for _, name := range names {
		for i, m := range slices.Backward(r.unread) {
			if m.Name == name && strings.ContainsRune(kinds, rune(m.Kind())) {
				r.unread = slices.Delete(r.unread, i, i+1)
				return m
			}
		}
	}
	return nil
}

func (r *reader) note(format string, args ...any) {
	r.server.notes = append(r.server.notes, fmt.Sprintf(format, args...))
}

// read fills in the server, or says why the entry cannot become one.
func (r *reader) read() error {
	byName := r.take("{", "transport") // ACORN
	r.unread = append(r.unread, byName.Members()...)
	nested := r.take("{", "command") // older Zed
	r.unread = append(r.unread, nested.Members()...)

	if err := r.transport(byName != nil); err != nil {
		return err
	}
	r.take("tf", "enabled")
	r.take("tf", "disabled")
	if r.server.disabled {
		r.note("It is disabled there, so it is commented out.")
	}
	r.timeouts()
	r.tools()
	r.noteUnread()
	return nil
}

// transport reads how the server is reached.
func (r *reader) transport(envByName bool) error {
	stated := r.take(`"`, "type", "transport").Text()
	command := scalars(r.take(`"[`, "command", "path"))
	if len(command) == 0 || isBlank(command[0]) {
		return r.remote(stated)
	}
	words := r.commandLine(command)
	if r.verbatim {
		r.stdio(words, envByName)
		return nil
	}
	words = withoutCmd(words)
	args := bridgeArguments(words)
	rest := exact.Object(r.unread...)
	b := parseBridge(args, cmp.Or(rest.Get("env"), rest.Get("environment")))
	if b != nil && rest.Get("cwd") == nil {
		return r.bridge(b)
	}
	if args != nil {
		r.note("It runs mcp-remote with settings that cannot be carried over. Without them it could be an http block.")
	}
	r.stdio(words, envByName)
	return nil
}

// bridge reads a launch of mcp-remote as the connection that it makes.
func (r *reader) bridge(b *bridge) error {
	r.take("{", "env", "environment")
	r.unread = append(r.unread, exact.String(b.url).Named("url"), exact.Object(b.headers...).Named("headers"))
	r.note("It ran mcp-remote, which mcpctl does not need.")
	if r.client.Reference("NAME") == "" {
		r.client = clientfile.ClaudeCode // mcp-remote itself expands ${NAME}, as that does
	}
	return r.remote(b.transport)
}

// unreadNames returns the members that say something and were not taken.
func (r *reader) unreadNames() (names []string) {
	for _, m := range r.unread {
		if m.Kind() != 'n' && !m.IsEmpty() {
			names = append(names, m.Name)
		}
	}
	return names
}

func (r *reader) noteUnread() {
	left := r.unreadNames()
	if left != nil {
		r.note("Not carried over: %s.", strings.Join(left, ", "))
	}
	if slices.Contains(left, "envFile") {
		r.note("For each entry of its envFile, declare a credential and add it to env.")
	}
}

func isBlank(text string) bool { return strings.TrimSpace(strings.ReplaceAll(text, "\x00", "")) == "" }

// scalar takes the numbers and booleans that people write for strings.
func scalar(n *exact.Node) string {
	if n.Kind() == '"' {
		return n.Text()
	}
	return string(exact.Compact(n.JSON()))
}

// scalars returns the elements of an array, or a string as the only one.
func scalars(n *exact.Node) (all []string) {
	if n.Kind() == '"' {
		return []string{n.Text()}
	}
	for _, e := range n.Elements() {
		all = append(all, scalar(e))
	}
	return all
}
