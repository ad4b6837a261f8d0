package hclconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/state"
)

// instances adds the server of a block, or with for_each one for each key.
func (l *loader) instances(block *hcl.Block, servers map[string]*state.Declared) {
	name := block.Labels[0]
	if !address.IsName(name) {
		l.errorAt(block.LabelRanges[0], "Invalid server name", "A name has only letters, digits, _ and -.")
	}
	b := l.open(block, l.globals,
		[]string{
			"for_each", "handle", "owner", "deny", "timeout", "max_timeout", "startup_timeout", "shutdown_timeout",
			"max_concurrency", "shared", "protocol_version", "pin_resources", "forward",
		},
		hcl.BlockHeaderSchema{Type: "stdio"}, hcl.BlockHeaderSchema{Type: "http"}, hcl.BlockHeaderSchema{Type: "sse"},
		hcl.BlockHeaderSchema{Type: "client"}, hcl.BlockHeaderSchema{Type: "ignore"},
		hcl.BlockHeaderSchema{Type: "allow", LabelNames: []string{"tool"}},
		hcl.BlockHeaderSchema{Type: "allow_prompt", LabelNames: []string{"name"}},
		hcl.BlockHeaderSchema{Type: "allow_resource", LabelNames: []string{"uri"}})
	if !b.has("for_each") {
		servers[name] = b.server()
		return
	}
	instance := func(key, value cty.Value) *state.Declared {
		b.scope = l.globals.NewChild()
		each := cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})
		b.scope.Variables = map[string]cty.Value{"each": each}
		return b.server()
	}
	each := b.forEach()
	for _, key := range slices.Sorted(maps.Keys(each)) {
		l.spend(serverSteps + textSteps(len(name)))
		if l.stopped {
			return
		}
		servers[name+"."+key] = instance(cty.StringVal(key), each[key])
	}
	if len(each) == 0 {
		instance(cty.UnknownVal(cty.String), cty.DynamicVal) // for its problems alone
	}
}

// forEach returns the value of each instance by its key.
func (b *body) forEach() map[string]cty.Value {
	value, set := b.value("for_each", cty.DynamicPseudoType)
	if !set {
		return nil
	}
	each, valid := byKey(value)
	if !valid {
		b.errorf("for_each", "Invalid for_each", "for_each takes a map, or a set or list of strings.")
		return nil
	}
	for key := range each {
		if !address.IsValid(key) {
			b.errorf("for_each", "Invalid for_each key",
				"%q becomes part of an address, so it may have only letters, digits, _, - and inner dots.", key)
		}
	}
	return each
}

// byKey returns a map as it is, and a list or a set of strings with each as its own key.
func byKey(value cty.Value) (each map[string]cty.Value, valid bool) {
	if t := value.Type(); t.IsMapType() || t.IsObjectType() {
		return value.AsValueMap(), true
	}
	if !value.CanIterateElements() {
		return nil, false
	}
	each = make(map[string]cty.Value)
	for _, element := range value.Elements() {
		if element.IsNull() || element.Type() != cty.String {
			return nil, false
		}
		each[element.AsString()] = element
	}
	return each, true
}

func (b *body) server() *state.Declared {
	d := &state.Declared{Source: state.Source{Server: position(b.block.DefRange), Credentials: b.references.labels}}
	b.launch(d)
	b.allowlist(d)

	d.Options.StartupTimeout = b.duration("startup_timeout")
	d.Options.ShutdownTimeout = b.duration("shutdown_timeout")
	d.Options.MaxConcurrency = b.count("max_concurrency")
	d.Options.PinResources, _ = b.boolean("pin_resources")
	d.Options.Shared, _ = b.boolean("shared")
	if d.Options.Shared && d.Launch.Forward != nil {
		b.errorf("forward", "forward on a shared server",
			"On a connection that callers share, one could be asked what is meant for another. Remove one of the two.")
	}
	d.Options.Owner = b.nonEmpty("owner")
	handle, set := b.text("handle")
	d.Options.Handle = handle
	if set && !address.IsHandle(handle) {
		b.errorf("handle", "Invalid handle",
			"A handle is lower case, starts with a letter, and has at most %d letters, digits, _ or -.",
			address.MaxHandle)
	}
	return d
}

func (b *body) launch(d *state.Declared) {
	launch := &d.Launch
	transports := 0
	at := b.block.DefRange
	for _, transport := range []string{"stdio", "http", "sse"} {
		block := b.child(transport)
		if block == nil {
			continue
		}
		at = block.DefRange
		d.Source.Launch = position(at)
		transports++
		if transports > 1 {
			b.errorAt(block.DefRange, "More than one transport",
				"A server has exactly one of stdio, http and sse.")
		}
		switch transport {
		case "stdio":
			launch.Stdio = b.stdio(block)
		case "http":
			launch.HTTP = b.endpoint(block)
		default:
			launch.SSE = b.endpoint(block)
		}
	}
	if transports == 0 {
		b.blockError("Missing transport", `A server needs a block that says how to reach it: `+
			`stdio { command = "..." }, http { url = "..." } or sse { url = "..." }.`)
	}

	revision, set := b.text("protocol_version")
	launch.ProtocolVersion = revision
	if set && !slices.Contains(wire.Revisions(), revision) {
		b.errorf("protocol_version", "Unknown protocol version",
			"mcpctl speaks %s.", strings.Join(wire.Revisions(), ", "))
	}
	launch.Forward = b.forward()
	if block := b.child("client"); block != nil {
		client := b.open(block, b.scope, []string{"name", "version", "capabilities"})
		launch.Client = state.Identity{Name: client.nonEmpty("name"), Version: client.nonEmpty("version")}
		if capabilities := client.object("capabilities"); len(capabilities.Members()) > 0 {
			launch.Client.Capabilities = capabilities.Raw
		}
	}
	if launch.Stdio == nil && slices.ContainsFunc(launch.Templates(), template.UsesCwd) {
		b.errorAt(at, "path.cwd not allowed here", "It may stand in a child's args, env and sandbox.")
	}
	b.bindCredentials(launch, at)
}

func (b *body) forward() (inputs []state.Input) {
	names, _ := b.set("forward")
	for _, name := range names {
		var input state.Input
		if err := input.UnmarshalText([]byte(name)); err != nil {
			b.errorf("forward", "Unknown input", `%q cannot be forwarded.%s It takes "elicitation", "sampling" and "roots".`,
				name, suggest.Hint(name, slices.Values(state.Inputs())))
		}
		inputs = append(inputs, input)
	}
	return inputs
}
