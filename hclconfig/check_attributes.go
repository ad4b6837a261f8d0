package hclconfig

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/profile"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/state"
)

// An attribute is one thing that a check can know of its subject.
type attribute struct {
	root  state.Kind
	name  string
	shape cty.Type
	read  func(*subject) cty.Value
	// values, if set, are all that it can be, or hold.
	values []string
	index  int // in attributes
}

func (a *attribute) String() string { return string(a.root) + "." + a.name }

var attributes = sync.OnceValue(func() []*attribute {
	all := append(toolAttributes(), serverAttributes()...)
	for i, a := range all {
		a.index = i
	}
	return all
})

func toolAttributes() []*attribute {
	of := func(name string, shape cty.Type, read func(*subject) cty.Value, values ...string) *attribute {
		return &attribute{root: state.KindTool, name: name, shape: shape, read: read, values: values}
	}
	list := cty.List(cty.String)
	return []*attribute{
		of("name", cty.String, func(s *subject) cty.Value { return cty.StringVal(s.name) }),
		of("title", cty.String, title),
		of("description", cty.String, description),
		of("annotations", cty.Object(hintTypes()), annotations),
		of("parameters", list, parameters),
		of("effects", list, effects, plainTexts(state.Effects())...),
		of("declares_effects", cty.Bool, func(s *subject) cty.Value {
			return cty.BoolVal(s.server.allowlist().DeclaresEffects(s.name))
		}),
		of("limited", list, func(s *subject) cty.Value { return texts(slices.Sorted(maps.Keys(s.policy.Arguments))) }),
		of("reason", cty.String, func(s *subject) cty.Value { return cty.StringVal(s.policy.Reason) }),
		of("expires", cty.String, func(s *subject) cty.Value { return cty.StringVal(string(s.policy.Expires)) }),
		of("confirm", cty.Bool, func(s *subject) cty.Value { return cty.BoolVal(s.policy.Confirm) }),
		of("groups", list, func(s *subject) cty.Value { return texts(s.policy.Groups) }),
	}
}

func serverAttributes() []*attribute {
	define := func(name string, shape cty.Type, read func(*subject) cty.Value, values ...string) *attribute {
		return &attribute{root: state.KindServer, name: name, shape: shape, read: read, values: values}
	}
	of := func(name string, shape cty.Type, read func(profile.Server) cty.Value, values ...string) *attribute {
		return define(name, shape, func(s *subject) cty.Value { return read(s.server.profile()) }, values...)
	}
	locked := func(name string, shape cty.Type, read func(*state.Server) cty.Value, values ...string) *attribute {
		return define(name, shape, func(s *subject) cty.Value { return read(s.server.Server) }, values...)
	}
	measured := func(name string, shape cty.Type, read func(profile.Server) cty.Value) *attribute {
		return define(name, shape, func(s *subject) cty.Value {
			if s.server.untried {
				return cty.UnknownVal(shape)
			}
			return read(s.server.profile())
		})
	}
	list := cty.List(cty.String)
	return []*attribute{
		define("name", cty.String, func(s *subject) cty.Value { return cty.StringVal(s.server.address) }),
		of("owner", cty.String, func(p profile.Server) cty.Value { return cty.StringVal(p.Owner) }),
		of("transport", cty.String, func(p profile.Server) cty.Value { return cty.StringVal(p.Transport) },
			"stdio", "http", "sse"),
		of("command", cty.String, func(p profile.Server) cty.Value { return cty.StringVal(p.Command) }),
		of("args", list, func(p profile.Server) cty.Value { return texts(p.Args) }),
		of("host", cty.String, func(p profile.Server) cty.Value { return cty.StringVal(p.Host) }),
		measured("package", cty.String, func(p profile.Server) cty.Value { return cty.StringVal(p.Package) }),
		measured("version", cty.String, func(p profile.Server) cty.Value { return cty.StringVal(p.Version) }),
		measured("pinned", cty.Bool, func(p profile.Server) cty.Value { return cty.BoolVal(p.Pinned) }),
		of("sandboxed", cty.Bool, func(p profile.Server) cty.Value { return cty.BoolVal(p.Sandbox != nil) }),
		of("sandbox", sandboxType(), sandboxOf),
		of("credentials", list, func(p profile.Server) cty.Value { return texts(p.Credentials) }),
		locked("env", list, envNames),
		locked("forward", list, func(s *state.Server) cty.Value { return texts(s.Launch.Forward) },
			plainTexts(state.Inputs())...),
		locked("shared", cty.Bool, func(s *state.Server) cty.Value { return cty.BoolVal(s.Options.Shared) }),
		locked("prompts", list, func(s *state.Server) cty.Value { return texts(s.Allowlist.Prompts) }),
		locked("resources", list, func(s *state.Server) cty.Value { return texts(s.Allowlist.Resources) }),
	}
}

// envNames has no values, which may be secrets.
func envNames(s *state.Server) cty.Value {
	if s.Launch.Stdio == nil {
		return cty.EmptyTupleVal
	}
	return texts(slices.Sorted(maps.Keys(s.Launch.Stdio.Env)))
}

// texts returns a tuple. A list would equal nothing that is written in brackets, so "!= []" would always hold.
func texts[S ~string](all []S) cty.Value {
	values := make([]cty.Value, len(all))
	for i, text := range all {
		values[i] = cty.StringVal(string(text))
	}
	return cty.TupleVal(values)
}

func plainTexts[S ~string](all []S) (plain []string) {
	for _, text := range all {
		plain = append(plain, string(text))
	}
	return plain
}

func effects(s *subject) cty.Value {
	if s.policy.Undecided {
		return texts([]state.Effect{state.Mutation}) // as the gate takes it
	}
	return texts(s.policy.Effects)
}

func title(s *subject) cty.Value {
	older := exact.Lookup(s.member("annotations"), "title")
	return cty.StringVal(cmp.Or(exact.Text(s.member("title")), exact.Text(older)))
}

func description(s *subject) cty.Value { return cty.StringVal(exact.Text(s.member("description"))) }

func parameters(s *subject) cty.Value {
	input := s.member("inputSchema")
	properties := exact.Lookup(input, "properties")
	if properties == nil {
		root := definition.Parse(input) // which is slow, and needed only for a $ref
		properties = schema.NewDocument(root).Follow(root).Get("properties").JSON()
	}
	var names []string
	for _, property := range exact.Shallow(properties).Members() {
		names = append(names, property.Name)
	}
	return texts(names)
}

func hintTypes() map[string]cty.Type {
	return map[string]cty.Type{
		"readOnlyHint": cty.Bool, "destructiveHint": cty.Bool, "idempotentHint": cty.Bool, "openWorldHint": cty.Bool,
	}
}

// annotations has only the hints that the tool states, as true or false.
func annotations(s *subject) cty.Value {
	stated := make(map[string]cty.Value)
	all := s.member("annotations")
	for name := range hintTypes() {
		if hint := string(exact.Lookup(all, name)); hint == "true" || hint == "false" {
			stated[name] = cty.BoolVal(hint == "true")
		}
	}
	return cty.ObjectVal(stated)
}

func sandboxType() cty.Type {
	list := cty.List(cty.String)
	return cty.Object(map[string]cty.Type{"read": list, "write": list, "hosts": list, "required": cty.Bool})
}

// sandboxOf is null without a sandbox. Empty grants would pass for the tightest of all.
func sandboxOf(p profile.Server) cty.Value {
	if p.Sandbox == nil {
		return cty.NullVal(sandboxType())
	}
	return cty.ObjectVal(map[string]cty.Value{
		"read": texts(p.Sandbox.Read), "write": texts(p.Sandbox.Write), "hosts": texts(p.Sandbox.Hosts),
		"required": cty.BoolVal(!p.Sandbox.Optional),
	})
}
