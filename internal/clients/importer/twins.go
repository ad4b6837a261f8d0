package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
)

// An identity is what makes two entries one server: the same launch with the same credentials,
// or the same launch under the same name, since each client has its own way to come by a credential.
type identity struct{ name, launch string }

// A twin is an entry as it is compared with others.
type twin struct {
	server                *server
	byCredentials, byName identity
}

// addOnce imports an entry, unless another has given its server already.
func (im *Importer) addOnce(file string, entry clientfile.Entry) {
	scratch := newReader(New(), file, entry)
	if err := scratch.read(); err != nil {
		im.add(file, entry) // which notes why it is left out
		return
	}
	next := &twin{
		server:        scratch.server,
		byCredentials: identity{launch: scratch.launch.key(true)},
		byName:        identity{strings.ToLower(scratch.server.name), scratch.launch.key(false)},
	}
	first := im.twinOf(next)
	if first == nil {
		next.server = im.add(file, entry)
		im.imported[next.byCredentials], im.imported[next.byName] = next, next
		return
	}
	note := fmt.Sprintf("%s: %s has this server too, as %q. It is declared once.", first.server.name, file, entry.Name)
	if first.byCredentials != next.byCredentials {
		note += " Its credentials come from elsewhere there."
	}
	if first.server.terms() != next.server.terms() {
		note += " Its tool lists or timeouts differ there, and were not carried over."
	}
	im.notes = append(im.notes, note)
}

// twinOf returns the entry that has been imported and can stand for next, or nil.
func (im *Importer) twinOf(next *twin) *twin {
	namesake := im.imported[next.byName]
	for _, first := range []*twin{im.imported[next.byCredentials], namesake} {
		if first == nil || first.server.disabled && !next.server.disabled {
			continue
		}
		// One launch under two names may be there for the sake of two allowlists.
		if first == namesake || first.server.terms() == next.server.terms() {
			return first
		}
	}
	return nil
}

// terms returns all that a server says beside its launch.
func (s *server) terms() string {
	all := block{attributes: s.attributes.attributes, blocks: slices.Clone(s.allows)}
	slices.SortFunc(all.blocks, func(a, b block) int { return strings.Compare(a.header, b.header) })
	return all.body()
}
