package clientfile

import (
	"bytes"
	"errors"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
)

// A Change takes entries out of one group, and puts one in.
type Change struct {
	Path   []string
	Remove []string
	// Put, if it is not nil, takes the place of the entry of its name, or else of the first that goes.
	Put *exact.Node
}

// drops reports whether the text of an entry goes.
func (c Change) drops(name string) bool {
	return slices.Contains(c.Remove, name) || c.Put != nil && c.Put.Name == name
}

// place returns the index of the one among names whose place Put takes, or -1.
func (c Change) place(names []string) int {
	if c.Put == nil {
		return -1
	}
	if i := slices.Index(names, c.Put.Name); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, c.drops)
}

var errLayout = errors.New("its servers are laid out in a way that cannot be edited safely " +
	"(a repeated name, an inline table, a flow mapping or an anchor)")

// Apply returns the file as it is after a change. All other text stays as it is, and so does every comment.
func (f *File) Apply(c Change) (*File, error) {
	if !bytes.Equal(textfile.EncodeLike(f.Stored, f.text), f.Stored) {
		return nil, errors.New("it has bytes that are not text; save it as UTF-8")
	}
	if len(f.objects(c.Path...)) > 1 {
		return nil, errLayout
	}
	text, err := f.language.edit(bytes.Clone(f.text), c)
	if err != nil {
		return nil, err
	}
	next, err := Parse(f.Path, textfile.EncodeLike(f.Stored, text))
	if err != nil || !exact.Equal(next.root, c.appliedTo(f.root, c.Path)) {
		return nil, errLayout
	}
	return next, nil
}

// appliedTo returns what n must mean after the change. path leads from n to the group.
func (c Change) appliedTo(n *exact.Node, path []string) *exact.Node {
	if len(path) > 0 {
		return n.With(path[0], c.appliedTo(n.Get(path[0]), path[1:]))
	}
	kept := slices.DeleteFunc(slices.Clone(n.Members()), func(m *exact.Node) bool { return c.drops(m.Name) })
	return exact.Object(append(kept, c.Put)...)
}

// Render writes an entry of a group in the file's language, as whole lines.
func (f *File) Render(g *Group, entry *exact.Node) string { return f.language.render(g.Path, entry) }
