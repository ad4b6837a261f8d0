package state

import (
	"fmt"
	"regexp"
	"slices"
)

// An Allowlist says which of a server's tools may be called, and how, and which prompts and resources are served.
// In its names, * matches any run of characters.
type Allowlist struct {
	// Allow maps a tool's name, or a pattern, to its terms.
	Allow  map[string]Allow `json:"allow,omitzero"`
	Deny   []string         `json:"deny,omitempty"`
	Ignore []Ignore         `json:"ignore,omitempty"`
	// Prompts and Resources are, sorted, the names and the URIs that may be served.
	Prompts   []string `json:"prompts,omitempty"`
	Resources []string `json:"resources,omitempty"`
	// Timeout and MaxTimeout are the defaults for the server's tools.
	Timeout    Duration `json:"timeout,omitzero"`
	MaxTimeout Duration `json:"max_timeout,omitzero"`
}

// An Allow is one allow block. A zero field is one that the block does not set.
type Allow struct {
	// Effects is nil if none are declared, and empty if it is declared that there are none.
	Effects    []Effect         `json:"effects,omitzero"`
	Timeout    Duration         `json:"timeout,omitzero"`
	MaxTimeout Duration         `json:"max_timeout,omitzero"`
	MaxOutput  int64            `json:"max_output,omitzero"`
	Validate   *bool            `json:"validate,omitzero"`
	Arguments  map[string]Limit `json:"arguments,omitzero"`
	Confirm    *bool            `json:"confirm,omitzero"`
	Groups     []string         `json:"groups,omitzero"`
	Expires    Date             `json:"expires,omitzero"`
	Reason     string           `json:"reason,omitzero"`
}

// An Ignore lets the parts of one string that match a pattern vary.
type Ignore struct {
	Tool    string `json:"tool,omitempty"` // a name or pattern; empty for the server's instructions
	Path    string `json:"path,omitempty"` // a JSON pointer into the tool
	Pattern string `json:"pattern"`
	Reason  string `json:"reason,omitempty"`
}

// IsZero reports whether nothing is declared.
func (a Allowlist) IsZero() bool {
	return len(a.Allow) == 0 && len(a.Deny) == 0 && len(a.Ignore) == 0 && len(a.Prompts) == 0 && len(a.Resources) == 0 &&
		a.Timeout == 0 && a.MaxTimeout == 0
}

func (a Allowlist) validate() error {
	for label, block := range a.Allow {
		if slices.Contains(block.Effects, "") {
			return fmt.Errorf("the allow block %q has null for an effect", label)
		}
	}
	for _, ignore := range a.Ignore {
		if _, err := regexp.Compile(ignore.Pattern); err != nil {
			return fmt.Errorf("an ignore block has a bad pattern: %w", err)
		}
	}
	return nil
}
