package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A Limit bounds one argument of a tool. An argument that is left out is judged by the default of its schema.
type Limit struct {
	// Bounds must all hold. There are several where several allow blocks limit one argument.
	Bounds []Bound
	// Optional lets an argument that has no default be left out.
	Optional bool
	// Absent refuses the argument whatever its value. It goes with Optional.
	Absent bool
}

// A Bound is a set of values. One field is set, and the zero value is the empty set.
type Bound struct {
	OneOf []json.RawMessage `json:"one_of,omitzero"`
	// Under has folders, written like those of a [Sandbox].
	Under []Template `json:"under,omitzero"`
	// Hosts has the hosts of URLs, written like those of a [Sandbox].
	Hosts []string `json:"hosts,omitzero"`
	// Matches is a regular expression, in RE2 syntax, for the whole of a string.
	Matches string `json:"matches,omitzero"`
	// Between has the least and the greatest number.
	Between [2]json.RawMessage `json:"between,omitzero"`
}

// IsList reports whether b is a list of values, which may be empty.
func (b Bound) IsList() bool {
	return b.Under == nil && b.Hosts == nil && b.Matches == "" && b.Between[0] == nil
}

// Equal reports whether b and other say the same, however their values are spelled and ordered.
func (b Bound) Equal(other Bound) bool {
	if b.IsList() && other.IsList() {
		return len(b.common(other)) == len(b.OneOf) && len(other.common(b)) == len(other.OneOf)
	}
	return same(b, other)
}

// common returns the values of b that other lists too.
func (b Bound) common(other Bound) []json.RawMessage {
	listed := make(map[string]bool, len(other.OneOf))
	for _, value := range other.OneOf {
		listed[exact.Key(parse(value))] = true
	}
	return slices.DeleteFunc(slices.Clone(b.OneOf), func(value json.RawMessage) bool {
		return !listed[exact.Key(parse(value))]
	})
}

// Equal reports whether l and other say the same.
func (l Limit) Equal(other Limit) bool {
	return l.Optional == other.Optional && l.Absent == other.Absent &&
		slices.EqualFunc(l.Bounds, other.Bounds, Bound.Equal)
}

// And returns the limit that permits only what both l and other do.
func (l Limit) And(other Limit) Limit {
	bounds := slices.Clone(l.Bounds)
	for _, b := range other.Bounds {
		list := slices.IndexFunc(bounds, Bound.IsList)
		if list >= 0 && b.IsList() {
			bounds[list] = Bound{OneOf: bounds[list].common(b)}
		} else if !slices.ContainsFunc(bounds, b.Equal) {
			bounds = append(bounds, b)
		}
	}
	return Limit{Bounds: bounds, Optional: l.Optional && other.Optional, Absent: l.Absent || other.Absent}
}

// String describes l for a message, with hidden characters escaped. It goes on from the words "It must be".
func (l Limit) String() string {
	if l.Absent {
		return "absent"
	}
	var parts []string
	for _, b := range l.Bounds {
		parts = append(parts, b.String())
	}
	text := strings.Join(parts, " and ")
	if l.Optional {
		text += " if it is given"
	}
	return text
}

func (b Bound) String() string {
	switch {
	case b.Under != nil:
		return "a path under " + alternatives(b.Under)
	case b.Hosts != nil:
		return "a URL at " + alternatives(b.Hosts)
	case b.Matches != "":
		return "text that matches " + printable(b.Matches)
	case b.Between[0] != nil:
		return fmt.Sprintf("a number from %s to %s", printable(b.Between[0]), printable(b.Between[1]))
	}
	return "one of " + printable(b.OneOf)
}

func alternatives[T ~string](texts []T) string {
	var quoted []string
	for _, text := range texts {
		quoted = append(quoted, printable(text))
	}
	return strings.Join(quoted, " or ")
}

func printable[T any](value T) string { return string(exact.Compact(exact.Marshal(value))) }

// limitObject is how a limit is written unless it is a mandatory list, which is written as its values alone.
type limitObject struct {
	Bound
	All      []Bound `json:"all,omitzero"`
	Optional bool    `json:"optional,omitzero"`
	Absent   bool    `json:"absent,omitzero"`
}

// MarshalJSON implements [json.Marshaler].
func (l Limit) MarshalJSON() ([]byte, error) {
	written := limitObject{Optional: l.Optional, Absent: l.Absent}
	switch {
	case len(l.Bounds) != 1:
		written.All = l.Bounds
	case l.Bounds[0].IsList() && !l.Optional && !l.Absent:
		return exact.Marshal(l.Bounds[0].OneOf), nil
	default:
		written.Bound = l.Bounds[0]
	}
	return exact.Marshal(written), nil
}

// UnmarshalJSON refuses a member that it does not know or would not obey.
func (l *Limit) UnmarshalJSON(text []byte) error {
	if jsontext.Value(text).Kind() == '[' {
		*l = Limit{Bounds: make([]Bound, 1)}
		return jsonv2.Unmarshal(text, &l.Bounds[0].OneOf)
	}
	var written limitObject
	if err := jsonv2.Unmarshal(text, &written, jsonv2.RejectUnknownMembers(true)); err != nil {
		return err
	}
	*l = Limit{Bounds: written.All, Optional: written.Optional, Absent: written.Absent}
	if written.kinds() > 0 || len(l.Bounds) == 0 && !l.Absent {
		l.Bounds = append(l.Bounds, written.Bound)
	}
	if slices.ContainsFunc(l.Bounds, func(b Bound) bool { return b.kinds() > 1 }) {
		return errors.New("a bound is of more than one kind")
	}
	return nil
}

// kinds counts the fields that are set.
func (b Bound) kinds() int { return len(parse(exact.Marshal(b)).Members()) }
