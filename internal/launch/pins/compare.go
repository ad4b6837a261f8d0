package pins

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mcpctl/mcpctl/state"
)

// Differing returns, sorted, the files that were changed, added or removed between two measurements.
func Differing(before, after map[string]string) []string {
	var names []string
	for name, digest := range after {
		if before[name] != digest {
			names = append(names, name)
		}
	}
	for name := range before {
		if _, kept := after[name]; !kept {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Changed reports whether a file differs that both launches pin.
// One that only either pins differs because the launch does, and says nothing about its content.
func Changed(was *state.Stdio, before map[string]string, is *state.Stdio, after map[string]string) bool {
	return slices.ContainsFunc(Differing(before, after), func(name string) bool {
		return covers(was, name) && covers(is, name)
	})
}

func covers(s *state.Stdio, name string) bool {
	return s != nil && slices.ContainsFunc(s.PinFiles, func(pattern string) bool {
		return doublestar.MatchUnvalidated(path.Clean(pattern), name)
	})
}
