package hclconfig

import (
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/internal/model/profile"
	"github.com/mcpctl/mcpctl/state"
)

// A subject is what a check is about: a locked server, or one of its allowed tools.
type subject struct {
	kind   state.Kind
	server *serverSubject

	// These are for a tool.
	name       string
	policy     state.Policy
	definition *exact.Node // only its top level; nil until it is needed
}

// member returns a member of the tool's definition, or nil.
func (s *subject) member(name string) []byte {
	if s.definition == nil {
		s.definition = exact.Shallow(s.server.Catalog.Tools[s.name])
	}
	return s.definition.Get(name).JSON()
}

type serverSubject struct {
	*state.Server
	address string
	untried bool

	profile   func() profile.Server
	allowlist func() *policy.Index
}

func newServerSubject(address string, locked *state.Server, untried bool) *serverSubject {
	return &serverSubject{
		Server: locked, address: address, untried: untried,
		profile:   sync.OnceValue(func() profile.Server { return profile.Of(locked) }),
		allowlist: sync.OnceValue(func() *policy.Index { return policy.New(locked.Allowlist) }),
	}
}

func (s *serverSubject) itself() subject { return subject{kind: state.KindServer, server: s} }

func (s *serverSubject) tool(name string) subject {
	return subject{kind: state.KindTool, server: s, name: name, policy: s.Policies[name]}
}

// subjectScope returns a scope with some of the attributes, as value gives them.
func (l *loader) subjectScope(reads []*attribute, value func(*attribute) cty.Value) *hcl.EvalContext {
	roots := map[state.Kind]map[string]cty.Value{state.KindTool: {}, state.KindServer: {}}
	for _, a := range reads {
		roots[a.root][a.name] = value(a)
	}
	scope := l.globals.NewChild()
	scope.Variables = make(map[string]cty.Value)
	for root, values := range roots {
		if len(values) > 0 {
			scope.Variables[string(root)] = cty.ObjectVal(values)
		}
	}
	return scope
}

// unknownSubject returns a scope in which only the types of a subject's attributes are known.
func (l *loader) unknownSubject(kind state.Kind) *hcl.EvalContext {
	var reads []*attribute
	for _, a := range attributes() {
		if a.root == kind || a.root == state.KindServer {
			reads = append(reads, a)
		}
	}
	return l.subjectScope(reads, func(a *attribute) cty.Value { return cty.UnknownVal(a.shape) })
}
