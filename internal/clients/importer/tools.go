package importer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

func (r *reader) timeouts() {
	r.timeout("startup_timeout", r.takeNumber("startup_timeout_sec"), time.Second)
	r.timeout("startup_timeout", r.takeNumber("startup_timeout_ms"), time.Millisecond)
	r.timeout("timeout", r.takeNumber("tool_timeout_sec"), time.Second)

	// Most clients count milliseconds, but some count seconds, and nobody means 60 ms.
	timeout, unit := r.takeNumber("timeout"), time.Second
	if r.client != clientfile.Zed && timeout >= 1000 {
		unit = time.Millisecond
	}
	r.timeout("timeout", timeout, unit)
}

func (r *reader) takeNumber(name string) float64 { return clientfile.Number(r.take("0", name)) }

// timeout sets an attribute to n units, written in seconds.
func (r *reader) timeout(attribute string, n float64, unit time.Duration) {
	if d := time.Duration(n * float64(unit)); d >= time.Millisecond {
		r.server.attributes.set(attribute, fmt.Sprint(d.Seconds()))
	}
}

// tools reads the allowlist and the denylist.
func (r *reader) tools() {
	denied := scalars(r.take("[", "disabled_tools", "excludeTools", "disabledTools"))
	r.server.attributes.set("deny", quotedList(slices.DeleteFunc(denied, isBlank)))

	enabled := scalars(r.take("[", "enabled_tools", "includeTools"))
	for _, tool := range enabled {
		r.allow(tool, block{})
	}
	allowed := r.take("{", "allowed").Members()
	for _, tool := range allowed {
		r.allow(tool.Name, r.acornPolicy(tool))
	}
}

// allow adds a block for a tool, unless it has one.
func (r *reader) allow(tool string, b block) {
	b.header = "allow " + quote(tool)
	isRepeated := slices.ContainsFunc(r.server.allows, func(other block) bool { return other.header == b.header })
	if !isBlank(tool) && !isRepeated {
		r.server.allows = append(r.server.allows, b)
	}
}

// acornPolicy reads one member of ACORN's "allowed".
func (r *reader) acornPolicy(tool *exact.Node) (b block) {
	// There a tool that declares no effects has none. Here it would be taken for a mutation.
	if declared := tool.Get("effects"); declared == nil || declared.Kind() == 'n' {
		b.set("effects", "[]")
	}
	for _, m := range tool.Members() {
		isLimit := m.Name == "max_output" && isSize(scalar(m)) || m.Name == "timeout" && isDuration(scalar(m))
		switch {
		case m.Kind() == 'n':
			// It says nothing.
		case m.Name == "effects" && m.Kind() == '[':
			b.set("effects", cmp.Or(quotedList(r.effects(tool.Name, scalars(m))), "[]"))
		case isLimit && m.Kind() == '0':
			b.set(m.Name, scalar(m))
		case isLimit:
			b.set(m.Name, quote(scalar(m)))
		default:
			r.note("Not carried over: %s of the tool %s.", m.Name, tool.Name)
		}
	}
	return b
}

// effects puts the strictest effect that can still run in place of one that mcpctl does not have.
func (r *reader) effects(tool string, names []string) []string {
	for i, name := range names {
		if !slices.Contains(state.Effects(), state.Effect(name)) {
			r.note("The effect %q of the tool %s is not one of mcpctl's, and became %q.", name, tool, state.Destructive)
			names[i] = string(state.Destructive)
		}
	}
	return names
}

func isSize(text string) bool {
	size, err := humanize.ParseBytes(text)
	return err == nil && size > 0 && size <= math.MaxInt64
}

func isDuration(text string) bool {
	_, err := state.ParseDuration(text)
	return err == nil
}
