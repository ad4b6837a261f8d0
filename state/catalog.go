package state

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A Catalog is all that a server advertises.
type Catalog struct {
	// ProtocolVersion, like the version in Info, is context and not drift by itself.
	ProtocolVersion string     `json:"protocol_version,omitempty"`
	Info            Definition `json:"info,omitzero"`
	Instructions    Definition `json:"instructions,omitzero"`

	Tools             Definitions `json:"tools,omitzero"`
	Prompts           Definitions `json:"prompts,omitzero"`
	Resources         Definitions `json:"resources,omitzero"`
	ResourceTemplates Definitions `json:"resource_templates,omitzero"`

	// Malformed holds, sorted, what could not be put above.
	Malformed []Malformed `json:"malformed,omitempty"`
}

// A Definition is one item of a catalog: JSON, as the server sent it.
type Definition = json.RawMessage

// Definitions are keyed by name; resources by their URI, and templates by theirs.
type Definitions map[string]Definition

// IsZero reports whether there are no definitions.
func (d Definitions) IsZero() bool { return len(d) == 0 }

// A Malformed item is one that readers could disagree on. It is pinned by its
// digest, and can never be called.
type Malformed struct {
	Kind   Kind   `json:"kind"`
	Name   string `json:"name,omitempty"`
	Reason string `json:"reason"`
	Digest string `json:"digest"`
}

// Compare gives the order of [Catalog.Malformed].
func (m Malformed) Compare(other Malformed) int {
	return cmp.Or(
		cmp.Compare(m.Kind, other.Kind),
		cmp.Compare(m.Name, other.Name),
		cmp.Compare(m.Digest, other.Digest),
	)
}

// A Kind is a part of a locked server.
type Kind string

// The kinds. [KindRules] is the allowlist, with the options and the policies.
const (
	KindServer           Kind = "server"
	KindLaunch           Kind = "launch"
	KindPins             Kind = "pins"
	KindRules            Kind = "rules"
	KindInstructions     Kind = "instructions"
	KindInfo             Kind = "info"
	KindTool             Kind = "tool"
	KindPrompt           Kind = "prompt"
	KindResource         Kind = "resource"
	KindResourceTemplate Kind = "resource_template"
)

// ListKinds returns the kinds of which a catalog holds a list.
func ListKinds() []Kind { return []Kind{KindTool, KindPrompt, KindResource, KindResourceTemplate} }

// List returns the field that holds one of the [ListKinds].
func (c *Catalog) List(kind Kind) *Definitions {
	switch kind {
	case KindTool:
		return &c.Tools
	case KindPrompt:
		return &c.Prompts
	case KindResource:
		return &c.Resources
	default:
		return &c.ResourceTemplates
	}
}

// MalformedTool returns the entry for a tool that is malformed.
func (c *Catalog) MalformedTool(name string) (Malformed, bool) {
	i := slices.IndexFunc(c.Malformed, func(m Malformed) bool { return m.Kind == KindTool && m.Name == name })
	if i < 0 {
		return Malformed{}, false
	}
	return c.Malformed[i], true
}

// Version returns the version that the server gives for itself.
func (c *Catalog) Version() string { return parse(c.Info).Get("version").Text() }

func (c *Catalog) validate() error {
	for _, kind := range ListKinds() {
		for name, definition := range *c.List(kind) {
			if len(definition) == 0 || definition[0] != '{' {
				return fmt.Errorf("%s %q is not a JSON object", kind, name)
			}
			if err := exact.CheckDepth(definition); err != nil {
				return fmt.Errorf("%s %q: %w", kind, name, err)
			}
		}
	}
	for _, m := range c.Malformed {
		if m.Kind != KindInfo && m.Kind != KindInstructions && !slices.Contains(ListKinds(), m.Kind) {
			return errors.New("a malformed entry is of an unknown kind")
		}
	}
	return errors.Join(exact.CheckDepth(c.Info), exact.CheckDepth(c.Instructions))
}

// parse returns nil for JSON that is absent or not well-formed.
func parse(text []byte) *exact.Node {
	node, _ := exact.Parse(text)
	return node
}
