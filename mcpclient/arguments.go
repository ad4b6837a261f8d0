package mcpclient

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

func orNone(arguments json.RawMessage) json.RawMessage {
	if len(arguments) == 0 {
		return json.RawMessage("{}")
	}
	return arguments
}

// checkArguments parses strictly: with a repeated member, the server might read
// another value than the one that was checked.
func (a *approval) checkArguments(arguments json.RawMessage) (*exact.Node, error) {
	rejected := func(problem string) error {
		return failure(StatusArguments, "the arguments of %s were rejected: %s", a.address, hidden.Escape(problem))
	}
	if len(arguments) > exact.MaxMessage {
		return nil, rejected("they are larger than 64 MiB, which is the limit")
	}
	parsed, err := exact.Parse(arguments)
	if err != nil {
		return nil, rejected("they are not valid JSON: " + exact.Explain(err))
	}
	if parsed.Kind() != '{' {
		return nil, rejected(`they must be a JSON object, such as {"name": "value"}`)
	}
	if err := a.checkLimits(parsed); err != nil {
		return nil, err
	}

	// A call whose result could not be checked is better not made.
	if _, err := a.output(); err != nil {
		return nil, err
	}
	input, err := a.input()
	if err != nil {
		return nil, err
	}
	if input != nil {
		if err := input.Validate(parsed); err != nil {
			return nil, rejected(err.Error())
		}
	}
	return parsed, nil
}

// checkLimits applies the arguments attribute of the policy.
func (a *approval) checkLimits(arguments *exact.Node) error {
	for _, name := range slices.Sorted(maps.Keys(a.Policy.Arguments)) {
		limit := a.Policy.Arguments[name]
		// A server written in Go may read "Mode" for "mode".
		shadowed := slices.ContainsFunc(arguments.Children, func(m *exact.Node) bool {
			return m.Name != name && strings.EqualFold(m.Name, name)
		})
		if shadowed || !limit.Permits(arguments.Get(name).JSON()) {
			return failure(StatusRefused, "policy allows %s only with the argument %q set, once, to %s",
				a.address, name, limit).because(ErrArgumentLimit)
		}
	}
	return nil
}

// headerValues returns what the locked schema asks to have repeated in Mcp-Param-* headers.
func (a *approval) headerValues(arguments *exact.Node) map[string]string {
	if a.headers == nil {
		return nil
	}
	values := make(map[string]string)
	for _, header := range a.headers {
		if value, present := header.Value(arguments); present {
			values[header.Name] = value
		}
	}
	return values
}
