package plan

import (
	"fmt"
	"slices"
	"strings"
)

// Risk is what a change could do to a model or its user.
type Risk int

// The levels, in order. Never is above them all, and is only for [Plan.Fails].
const (
	Cosmetic Risk = iota
	Low
	Medium
	High
	Critical
	Never
)

func riskNames() []string { return []string{"cosmetic", "low", "medium", "high", "critical", "never"} }

func (r Risk) String() string { return riskNames()[r] }

// MarshalText implements [encoding.TextMarshaler].
func (r Risk) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Risk) UnmarshalText(text []byte) error {
	i := slices.Index(riskNames(), string(text))
	if i < 0 {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(riskNames(), ", "))
	}
	*r = Risk(i)
	return nil
}
