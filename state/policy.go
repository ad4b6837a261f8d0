package state

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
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

// Mutates reports whether a tool with this effect needs --allow-mutation.
func (e Effect) Mutates() bool { return e == Mutation || e == Destructive || e == FilesystemWrite }

// Forbidden reports whether a tool with this effect is never available.
func (e Effect) Forbidden() bool { return e == Credential || e == Process }

// UnmarshalText refuses an unknown effect, which could be one that forbids the call.
func (e *Effect) UnmarshalText(text []byte) error {
	if *e = Effect(text); !slices.Contains(Effects(), *e) {
		return errors.New("unknown effect")
	}
	return nil
}

// A Policy is the result of the rules for one allowed tool. It is what the gate obeys.
type Policy struct {
	Effects   []Effect `json:"effects,omitempty"`
	Timeout   Duration `json:"timeout"`
	MaxOutput int64    `json:"max_output"`
	// SkipValidation turns off the checks against both schemas.
	SkipValidation bool `json:"skip_validation,omitzero"`
	// Arguments maps a parameter, which is then mandatory, to the values that it may have.
	Arguments map[string][]json.RawMessage `json:"arguments,omitzero"`
}

// Equal reports whether p and other permit the same.
func (p Policy) Equal(other Policy) bool {
	return slices.Equal(p.Effects, other.Effects) && p.Timeout == other.Timeout && p.MaxOutput == other.MaxOutput &&
		p.SkipValidation == other.SkipValidation && maps.EqualFunc(p.Arguments, other.Arguments, same)
}

// Policy returns the policy of a tool, and whether the rules allow it at all.
//
// Effects are the union over all matching blocks. Each other value comes from the
// block with the tool's exact name if that sets it, else from the strictest that does.
func (r Rules) Policy(name string, tool Definition) (Policy, bool) {
	blocks := r.matching(name)
	if len(blocks) == 0 || r.Denies(name) {
		return Policy{}, false
	}
	var merged Allow
	for _, block := range blocks {
		merged = merged.strictest(block)
	}
	named, byName := r.Allow[name]
	if byName = byName && !strings.Contains(name, "*"); !byName {
		named = Allow{}
	}
	maps.Copy(merged.Arguments, named.Arguments)
	validate := cmp.Or(named.Validate, merged.Validate)

	policy := Policy{
		Timeout:        cmp.Or(named.Timeout, merged.Timeout, r.Timeout, DefaultTimeout),
		MaxOutput:      cmp.Or(named.MaxOutput, merged.MaxOutput, DefaultMaxOutput),
		SkipValidation: validate != nil && !*validate,
	}
	if len(merged.Arguments) > 0 {
		policy.Arguments = merged.Arguments
	}
	if merged.Effects != nil {
		slices.Sort(merged.Effects)
		policy.Effects = slices.Compact(merged.Effects)
	} else if hints := tool.Hints(); hints.Writes() || !byName && !hints.ReadOnly.True() {
		policy.Effects = []Effect{Mutation}
	}
	return policy, true
}

// Policies returns the policy of each tool that the rules allow.
func (r Rules) Policies(tools map[string]Definition) map[string]Policy {
	// Blocks for other names cannot match, and a long list of them would be read for every tool.
	patterns := r
	patterns.Allow = maps.Clone(r.Allow)
	maps.DeleteFunc(patterns.Allow, func(key string, _ Allow) bool { return !strings.Contains(key, "*") })

	policies := make(map[string]Policy)
	for name, tool := range tools {
		relevant := patterns
		if block, named := r.Allow[name]; named {
			relevant.Allow = maps.Clone(patterns.Allow)
			relevant.Allow[name] = block
		}
		if policy, allowed := relevant.Policy(name, tool); allowed {
			policies[name] = policy
		}
	}
	return policies
}

// strictest merges b into a, which owns its slices and maps.
func (a Allow) strictest(b Allow) Allow {
	if b.Effects != nil {
		a.Effects = append(append([]Effect{}, a.Effects...), b.Effects...)
	}
	a.Timeout, a.MaxOutput = least(a.Timeout, b.Timeout), least(a.MaxOutput, b.MaxOutput)
	if a.Validate == nil || b.Validate != nil && *b.Validate {
		a.Validate = b.Validate
	}
	for parameter, values := range b.Arguments {
		if a.Arguments == nil {
			a.Arguments = make(map[string][]json.RawMessage)
		}
		if limited, ok := a.Arguments[parameter]; ok {
			values = slices.DeleteFunc(slices.Clone(values), func(v json.RawMessage) bool { return !Among(v, limited) })
		}
		a.Arguments[parameter] = values
	}
	return a
}

// least returns the smaller of two limits, where 0 is no limit.
func least[T ~int64](a, b T) T { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// Among reports whether value is one of values, however either is spelled.
func Among(value json.RawMessage, values []json.RawMessage) bool {
	node := Definition(value).tree()
	return node != nil && slices.ContainsFunc(values, func(v json.RawMessage) bool { return exact.Equal(node, Definition(v).tree()) })
}
