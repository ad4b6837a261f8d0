package mcpclient

import (
	"encoding/json"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/launch"
	"github.com/mcpctl/mcpctl/internal/model/limit"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

func orNone(arguments json.RawMessage) json.RawMessage {
	if len(arguments) == 0 {
		return json.RawMessage("{}")
	}
	return arguments
}

// checkArguments returns the arguments to send. It parses strictly: with a repeated member, the server might read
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
	parsed, err = a.applyLimits(parsed)
	if err != nil {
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

func (a *approval) applyLimits(arguments *exact.Node) (*exact.Node, error) {
	limits, err := a.limits()
	if err != nil {
		return nil, err
	}
	judged, err := limits.Apply(arguments)
	if err != nil {
		return nil, failure(StatusRefused, "policy refuses this call to %s: %s", a.address, hidden.Escape(err.Error())).
			because(ErrArgumentLimit)
	}
	return judged, nil
}

func (a *approval) newLimits(tree func() *exact.Node) (limit.Set, error) {
	if len(a.Policy.Arguments) == 0 {
		return nil, nil
	}
	place := launch.Place(a.server.gate.opts.Dir, &a.server.locked.Launch)
	if limit.UsesCwd(a.Policy.Arguments) {
		if err := launch.CheckCwd(a.Server); err != nil {
			return nil, fromLaunch(err)
		}
	}
	limits, err := limit.NewSet(a.Policy.Arguments, tree().Get("inputSchema"), place)
	if err != nil {
		return nil, failure(StatusRefused, "%s is refused: %s", a.address, hidden.Escape(err.Error())).advise(reviewAdvice)
	}
	return limits, nil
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
