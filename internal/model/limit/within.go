package limit

import (
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/confinement"
	"github.com/mcpctl/mcpctl/internal/wire/hosts"
	"github.com/mcpctl/mcpctl/state"
)

// Within reports whether it is certain that outer permits each call that inner does,
// where both limit the argument of a key in a tool with this input schema.
func Within(inner, outer state.Limit, key string, input *exact.Node) bool {
	if inner.Optional && !outer.Optional || outer.Absent && !inner.Absent {
		return false
	}
	for _, bound := range outer.Bounds {
		implies := func(b state.Bound) bool { return boundWithin(b, bound) }
		isMet := slices.ContainsFunc(inner.Bounds, implies) || inner.Absent && permitsOmission(bound, key, input)
		if !isMet {
			return false
		}
	}
	return true
}

// permitsOmission reports whether it is certain that the defaults on the way to an argument are within a bound.
func permitsOmission(b state.Bound, key string, input *exact.Node) bool {
	steps := Steps(key)
	for depth := 1; depth < len(steps); depth++ {
		if defaultAt(input, steps[:depth]) != nil {
			return false
		}
	}
	value := defaultAt(input, steps)
	return value == nil || boundWithin(state.Bound{OneOf: []state.Definition{value.Raw}}, b)
}

func boundWithin(inner, outer state.Bound) bool {
	switch {
	case inner.IsList() && outer.Under == nil: // what a path is depends on the disk
		t, err := newTest(outer, Place{})
		isRefused := func(value state.Definition) bool {
			_, refused := t(parse(value))
			return refused != nil
		}
		return err == nil && !slices.ContainsFunc(inner.OneOf, isRefused)
	case inner.Under != nil:
		return allCovered(inner.Under, outer.Under, func(outer, inner state.Template) bool {
			return confinement.Contains(string(outer), string(inner))
		})
	case inner.Hosts != nil:
		narrow, err := confinement.Patterns(inner.Hosts)
		wide, _ := confinement.Patterns(outer.Hosts)
		return err == nil && allCovered(narrow, wide, hosts.Pattern.Covers)
	case inner.Between[0] != nil:
		return boundWithin(state.Bound{OneOf: inner.Between[:]}, state.Bound{Between: outer.Between})
	}
	return inner.Equal(outer)
}

func allCovered[T any](inner, outer []T, covers func(outer, inner T) bool) bool {
	for _, one := range inner {
		if !slices.ContainsFunc(outer, func(other T) bool { return covers(other, one) }) {
			return false
		}
	}
	return true
}
