package state

import (
	"encoding/json"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A Limit bounds one argument of a tool, and makes it mandatory.
type Limit struct {
	// OneOf holds the values that the argument may have.
	OneOf []json.RawMessage
}

// Permits reports whether an argument is within l, however either is spelled. nil is an argument that is left out.
func (l Limit) Permits(argument json.RawMessage) bool {
	given := parse(argument)
	return given != nil && slices.ContainsFunc(l.OneOf, func(value json.RawMessage) bool {
		return exact.Equal(given, parse(value))
	})
}

// Within reports whether other permits all that l does.
func (l Limit) Within(other Limit) bool { return len(l.And(other).OneOf) == len(l.OneOf) }

// And returns the limit that permits only what both l and other do.
func (l Limit) And(other Limit) Limit {
	permitted := make(map[string]bool, len(other.OneOf))
	for _, value := range other.OneOf {
		permitted[exact.Key(parse(value))] = true
	}
	both := slices.DeleteFunc(slices.Clone(l.OneOf), func(value json.RawMessage) bool {
		return !permitted[exact.Key(parse(value))]
	})
	return Limit{OneOf: both}
}

// String describes l for a message, with hidden characters escaped.
func (l Limit) String() string { return "one of " + string(exact.Compact(exact.Marshal(l))) }

// MarshalJSON writes l as the configuration does: as the list of its values.
func (l Limit) MarshalJSON() ([]byte, error) { return exact.Marshal(l.OneOf), nil }

// UnmarshalJSON implements [json.Unmarshaler].
func (l *Limit) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, &l.OneOf) }
