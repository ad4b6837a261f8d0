package plan

import (
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

func (s *serverDiff) pins() (details []Detail) {
	replaced := replacement(s.address, s.before.Pins.Package, s.after.Pins.Package) != nil
	differences("", tree(s.before.Pins), tree(s.after.Pins), func(path string, before, after *exact.Node) {
		rule := pinChanged
		if replaced && path == "/package/integrity" {
			rule = integrityChanged
		}
		details = append(details, rule.detail(path, before, after))
	})
	return details
}

// replacement returns a finding if one version of a package has two contents.
func replacement(server string, before, after state.Package) []Finding {
	sameVersion := !before.IsZero() && before.Name == after.Name && before.Version == after.Version
	if !sameVersion || before.Integrity == after.Integrity {
		return nil
	}
	return []Finding{packageReplaced.about(server, state.KindPins, "",
		"The registry now has other content for %s@%s. A published version should never change.",
		after.Name, after.Version)}
}
