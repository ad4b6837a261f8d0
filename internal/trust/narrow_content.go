package trust

import (
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/state"
)

// narrowContent takes from s, which is a copy, the prompts and resources that trusted does not offer in the same words.
func narrowContent(address string, trusted, s *state.Server) (withheld []string) {
	for _, kind := range policy.ContentKinds() {
		known, items := *trusted.Catalog.List(kind), maps.Clone(*s.Catalog.List(kind))
		for _, name := range slices.Sorted(maps.Keys(items)) {
			if !policy.Offers(s.Allowlist, kind, name) {
				continue
			}
			if !policy.Offers(trusted.Allowlist, kind, name) || !definition.Equal(kind, known[name], items[name]) {
				delete(items, name)
				withheld = append(withheld, string(kind)+" "+address+"/"+name)
			}
		}
		*s.Catalog.List(kind) = items
	}

	// A resource is read by its URI, whether or not the lock has it.
	patterns := s.Allowlist.Resources
	s.Allowlist.Resources = policy.Common(patterns, trusted.Allowlist.Resources)
	if slices.ContainsFunc(patterns, func(p string) bool { return !policy.Covers(trusted.Allowlist.Resources, p) }) {
		withheld = append(withheld, "an allow_resource block of "+address)
	}
	return withheld
}
