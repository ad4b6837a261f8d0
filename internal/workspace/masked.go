package workspace

import (
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/internal/model/mask"
	"github.com/mcpctl/mcpctl/state"
)

// masked returns p without the secrets that its launches would bring into the lock.
// A saved plan is passed around, and is written before anyone has accepted them.
func (p *Proposal) masked() Proposal {
	result := *p
	result.Next = &state.Lock{Servers: maps.Clone(p.Next.Servers)}
	result.Masked = make(map[string][]string)
	maps.Copy(result.Masked, p.Masked)
	for address, next := range p.Next.Servers {
		var locked []mask.Literal
		if prior := p.Prior.Servers[address]; prior != nil {
			locked = mask.Literals(prior.Launch)
		}
		for _, literal := range mask.Literals(next.Launch) {
			isSame := func(other mask.Literal) bool { return other.Text == literal.Text }
			if !slices.ContainsFunc(locked, isSame) {
				result.Masked[address] = append(result.Masked[address], literal.Place)
			}
		}
		if result.Masked[address] != nil {
			server := *next
			server.Launch = mask.Launch(next.Launch)
			result.Next.Servers[address] = &server
		}
	}
	return result
}

// unmask takes each masked launch from the configuration that p was made from.
func (p *Proposal) unmask(config *state.Config) error {
	for address := range p.Masked {
		next, declared := p.Next.Servers[address], config.Servers[address]
		if next == nil || declared == nil {
			return stale("the configuration")
		}
		if shown := mask.Launch(declared.Launch); !shown.Equal(&next.Launch) {
			return stale("the configuration")
		}
		next.Launch = declared.Launch
	}
	p.Masked = nil
	return nil
}
