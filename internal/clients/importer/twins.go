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

// imported is a server, with the launch that its entry had.
type imported struct {
	server *server
	exact  identity
}

// addOnce imports an entry, unless another has given its server already.
func (im *Importer) addOnce(file string, entry clientfile.Entry) {
	scratch := newReader(New(), file, entry)
	if scratch.read() != nil {
		im.add(file, entry)
		return
	}
	exact := identity{launch: scratch.launch.key(true)}
	named := identity{strings.ToLower(scratch.server.name), scratch.launch.key(false)}
	for _, id := range []identity{exact, named} {
		first := im.imported[id]
		if first == nil || first.server.disabled && !entry.Disabled {
			continue
		}
		// One launch under two names may be there for the sake of two allowlists.
		sameRules := first.server.rules() == scratch.server.rules()
		if !sameRules && im.imported[named] != first {
			continue
		}
		note := fmt.Sprintf("%s: %s has this server too, as %q. It is declared once.", first.server.name, file, entry.Name)
		if first.exact != exact {
			note += " Its credentials come from elsewhere there."
		}
		if !sameRules {
			note += " Its tool lists or timeouts differ there, and were not carried over."
		}
		im.notes = append(im.notes, note)
		return
	}
	added := &imported{im.add(file, entry), exact}
	im.imported[exact], im.imported[named] = added, added
}

// rules returns all that a server says beside its launch.
func (s *server) rules() string {
	all := block{attributes: s.attributes.attributes, blocks: slices.Clone(s.allows)}
	slices.SortFunc(all.blocks, func(a, b block) int { return strings.Compare(a.header, b.header) })
	return all.body()
}
