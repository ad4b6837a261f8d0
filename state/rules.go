package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Rules say which of a server's tools may be called, and how.
type Rules struct {
	// Allow maps a tool's name, or a pattern in which * matches any run of characters, to its terms.
	Allow  map[string]Allow `json:"allow,omitzero"`
	Deny   []string         `json:"deny,omitempty"`
	Ignore []Ignore         `json:"ignore,omitempty"`
	// Timeout is the default for the server's tools.
	Timeout Duration `json:"timeout,omitzero"`
}

// An Allow is one allow block. A zero field is one that the block does not set.
type Allow struct {
	// Effects is nil if none are declared, and empty if it is declared that there are none.
	Effects   []Effect                     `json:"effects,omitzero"`
	Timeout   Duration                     `json:"timeout,omitzero"`
	MaxOutput int64                        `json:"max_output,omitzero"`
	Validate  *bool                        `json:"validate,omitzero"`
	Arguments map[string][]json.RawMessage `json:"arguments,omitzero"`
}

// Options tune how a server is used. They change neither what runs nor what may be called.
type Options struct {
	Handle         string   `json:"handle,omitempty"`
	StartupTimeout Duration `json:"startup_timeout,omitzero"`
	MaxConcurrency int      `json:"max_concurrency,omitzero"`
	PinResources   bool     `json:"pin_resources,omitzero"`
}

// The values that apply where the configuration gives none.
const (
	DefaultTimeout        = Duration(20 * time.Second)
	DefaultStartupTimeout = Duration(60 * time.Second)
	DefaultMaxOutput      = 16 << 20
)

// IsZero reports whether there are no rules.
func (r Rules) IsZero() bool {
	return len(r.Allow) == 0 && len(r.Deny) == 0 && len(r.Ignore) == 0 && r.Timeout == 0
}

// Allows reports whether an allow block matches the tool and no deny does.
func (r Rules) Allows(tool string) bool { return !r.Denies(tool) && len(r.matching(tool)) > 0 }

// Denies reports whether a deny pattern matches the tool.
func (r Rules) Denies(tool string) bool {
	return slices.ContainsFunc(r.Deny, func(pattern string) bool { return Match(pattern, tool) })
}

// DeclaresEffects reports whether a block that matches the tool declares its effects.
func (r Rules) DeclaresEffects(tool string) bool {
	return slices.ContainsFunc(r.matching(tool), func(block Allow) bool { return block.Effects != nil })
}

func (r Rules) matching(tool string) []Allow {
	var blocks []Allow
	for pattern, block := range r.Allow {
		if Match(pattern, tool) {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// Match reports whether name matches pattern, in which * stands for any run of characters.
func Match(pattern, name string) bool {
	prefix, rest, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == name
	}
	name, ok := strings.CutPrefix(name, prefix)
	for ok {
		var part string
		if part, rest, wild = strings.Cut(rest, "*"); !wild {
			return strings.HasSuffix(name, part)
		}
		_, name, ok = strings.Cut(name, part)
	}
	return false
}

func (r Rules) validate() error {
	for _, rule := range r.Ignore {
		if _, err := regexp.Compile(rule.Pattern); err != nil {
			return fmt.Errorf("an ignore rule has a bad pattern: %w", err)
		}
	}
	return nil
}

// A Duration is a positive [time.Duration] that is written as text, such as "20s".
type Duration time.Duration

func (d Duration) String() string { return time.Duration(d).String() }

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration(string(text))
	return err
}

// ParseDuration reads a number of seconds, or text such as "500ms". The least is a millisecond.
func ParseDuration(text string) (Duration, error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < time.Millisecond {
		return 0, errors.New(`a positive number of seconds, or text such as "500ms", "20s" or "2m", is needed`)
	}
	return Duration(d), nil
}
