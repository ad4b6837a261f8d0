package importer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/address"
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
	server *server
	syntax syntax
	unread []*exact.Node
	root   string // the project's folder, from the child's
}

func newReader(im *Importer, file string, entry *exact.Node, syntax syntax) *reader {
	name := entry.Name
	if !address.IsName(name) {
		name = cmp.Or(identifier(strings.ToLower(name), "-"), "server")
	}
	s := &server{name: im.unique("server", name, "-")}
	if file != "" && s.name != entry.Name {
		s.origin = fmt.Sprintf("%q in %s", entry.Name, shortPath(file))
	} else if file != "" {
		s.origin = "From " + shortPath(file)
	}
	return &reader{Importer: im, server: s, syntax: syntax, unread: slices.Clone(entry.Members()), root: "."}
}

// shortPath keeps a person's home folder out of a file that will be committed.
func shortPath(file string) string {
	if dir := path.Base(path.Dir(file)); strings.HasPrefix(dir, ".") && strings.Trim(dir, ".") != "" {
		return dir + "/" + path.Base(file)
	}
	return path.Base(file)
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

	transport := r.take(`"`, "type", "transport").Text()
	command := scalars(r.take(`"[`, "command", "path"))
	if len(command) > 0 && !isBlank(command[0]) {
		r.stdio(command, byName != nil)
	} else if err := r.remote(transport); err != nil {
		return err
	}

	enabled := r.take("tf", "enabled")
	disabled := r.take("tf", "disabled")
	if enabled.Kind() == 'f' || disabled.Kind() == 't' {
		r.server.disabled = true
		r.note("It is disabled there, so it is commented out.")
	}
	r.timeouts()
	r.tools()
	r.noteUnread()
	return nil
}

// noteUnread names the members that say something and were not taken.
func (r *reader) noteUnread() {
	var left []string
	for _, m := range r.unread {
		isContainer := m.Kind() == '{' || m.Kind() == '['
		isEmpty := m.Kind() == 'n' || isContainer && len(m.Children) == 0
		if !isEmpty {
			left = append(left, m.Name)
		}
	}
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
