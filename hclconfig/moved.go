package hclconfig

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/state"
)

// moved reads the moved blocks, once the servers are known. Whether a block's from is locked is for a plan to say.
func (l *loader) moved(blocks, serverBlocks hcl.Blocks, servers map[string]*state.Declared) state.Moved {
	if len(blocks) == 0 {
		return nil
	}
	moved := make(state.Moved)
	bodies := make(map[string]*body)
	for _, block := range blocks {
		b := l.open(block, l.globals, []string{"from!", "to!"})
		from, to := b.address("from"), b.address("to")
		switch {
		case from == "" || to == "":
		case bodies[from] != nil:
			b.errorf("from", "Duplicate moved block", "The block at %s already moves %q.",
				position(bodies[from].block.DefRange), from)
		default:
			moved[from] = to
			bodies[from] = b
		}
	}

	// With for_each the instances may depend on variables, so a block's name is all that is certain.
	names := make(map[string]bool)
	for _, block := range serverBlocks {
		names[block.Labels[0]] = true
	}
	for _, from := range slices.Sorted(maps.Keys(moved)) {
		b := bodies[from]
		end, path := moved.Follow(from)
		becomesInstance := address.Server(moved[from]) == from
		switch {
		case len(path) == state.MaxMoves:
			b.errorf("to", "Invalid moved block", "The moves from %q lead in a circle, or through %d blocks.",
				from, state.MaxMoves)
		case servers[from] != nil || names[from] && !becomesInstance:
			b.errorf("from", "Moved server is still declared", "Rename the server %q, or remove this block.", from)
		case !names[address.Server(end)]:
			name := address.Server(end)
			b.errorf("to", "Unknown server", "No server %q is declared.%s", name, hint(l, name, names))
		}
	}
	return moved
}

// address returns an attribute that is a server's address, or "".
func (b *body) address(name string) string {
	text, set := b.text(name)
	if set && !address.IsValid(text) {
		b.errorf(name, "Invalid address", `%s is a server's name in quotes, or "NAME.KEY" for one instance.`, name)
		return ""
	}
	return text
}
