package state

import (
	"errors"
	"maps"
	"slices"
)

// An Effect is something that a tool is declared to do.
type Effect string

// The effects.
const (
	FilesystemRead  Effect = "filesystem-read"
	NetworkRead     Effect = "network-read"
	Mutation        Effect = "mutation"
	Destructive     Effect = "destructive"
	FilesystemWrite Effect = "filesystem-write"
	Credential      Effect = "credential"
	Process         Effect = "process"
)

// Effects returns every effect.
func Effects() []Effect {
	return []Effect{FilesystemRead, NetworkRead, Mutation, Destructive, FilesystemWrite, Credential, Process}
}

// Mutates reports whether a tool with this effect is available only where mutation is allowed.
func (e Effect) Mutates() bool { return e == Mutation || e == Destructive || e == FilesystemWrite }

// Forbidden reports whether a tool with this effect is never available.
func (e Effect) Forbidden() bool { return e == Credential || e == Process }

// UnmarshalText refuses an unknown effect, which could be one that forbids the call.
func (e *Effect) UnmarshalText(text []byte) error {
	if !slices.Contains(Effects(), Effect(text)) {
		return errors.New("unknown effect")
	}
	*e = Effect(text)
	return nil
}

// A Policy is the result of the allowlist for one allowed tool. It is what the gate obeys.
type Policy struct {
	Effects []Effect `json:"effects,omitempty"`
	// Undecided marks a tool that format 1 locked as having no effects, although none were declared
	// and it does not say that it is read-only. The gate takes it for a mutation.
	Undecided bool     `json:"undecided,omitzero"`
	Timeout   Duration `json:"timeout"`
	// MaxTimeout, if longer, is how far progress may extend a call: each report starts Timeout again.
	MaxTimeout Duration `json:"max_timeout,omitzero"`
	MaxOutput  int64    `json:"max_output"`
	// SkipValidation turns off the checks against both schemas.
	SkipValidation bool `json:"skip_validation,omitzero"`
	// Arguments are keyed by parameter, or by a JSON pointer to something within one.
	Arguments map[string]Limit `json:"arguments,omitzero"`
	// Confirm makes each call wait for a person's yes.
	Confirm bool `json:"confirm,omitzero"`
	// Groups, unless it is nil, has the only groups whose members may call the tool through a gateway over HTTP.
	Groups []string `json:"groups,omitzero"`
	// Expires, if set, is the last day on which the tool may be called.
	Expires Date `json:"expires,omitzero"`
	// Reason is for people and checks. It permits nothing.
	Reason string `json:"reason,omitzero"`
}

// Mutates reports whether the tool is taken to change something.
func (p Policy) Mutates() bool { return p.Undecided || slices.ContainsFunc(p.Effects, Effect.Mutates) }

// Admits reports whether a caller who is in these groups may call the tool.
func (p Policy) Admits(groups []string) bool {
	return p.Groups == nil || slices.ContainsFunc(groups, func(g string) bool { return slices.Contains(p.Groups, g) })
}

// Equal reports whether p and other say the same.
func (p Policy) Equal(other Policy) bool {
	return slices.Equal(p.Effects, other.Effects) &&
		p.Undecided == other.Undecided &&
		p.Timeout == other.Timeout &&
		p.MaxTimeout == other.MaxTimeout &&
		p.MaxOutput == other.MaxOutput &&
		p.Confirm == other.Confirm &&
		slices.Equal(p.Groups, other.Groups) && (p.Groups == nil) == (other.Groups == nil) &&
		p.Expires == other.Expires &&
		p.Reason == other.Reason &&
		p.SkipValidation == other.SkipValidation &&
		maps.EqualFunc(p.Arguments, other.Arguments, Limit.Equal)
}
