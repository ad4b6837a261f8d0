package hclconfig

import (
	"errors"
	"path"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/limit"
	"github.com/mcpctl/mcpctl/internal/wire/hosts"
	"github.com/mcpctl/mcpctl/state"
)

// limitFunctions make the limits of arguments.
func (l *loader) limitFunctions() map[string]function.Function {
	text := function.Parameter{Name: "text", Type: cty.String}
	least := function.Parameter{Name: "least", Type: cty.Number}
	greatest := function.Parameter{Name: "greatest", Type: cty.Number}
	inner := function.Parameter{Name: "limit", Type: cty.DynamicPseudoType}
	return map[string]function.Function{
		"under":    l.limitFunction(bounded(l.under), &text, text),
		"hosts":    l.limitFunction(l.literal(bounded(atHosts)), &text, text),
		"matches":  l.limitFunction(l.literal(bounded(l.matches)), nil, text),
		"between":  l.limitFunction(bounded(between), nil, least, greatest),
		"optional": l.limitFunction(l.literal(optionalLimit), nil, inner),
		"absent":   l.limitFunction(absentLimit, nil),
	}
}

// A limiter makes a limit of the arguments of a function.
type limiter func(args []cty.Value) (state.Limit, error)

func (l *loader) limitFunction(build limiter, rest *function.Parameter, fixed ...function.Parameter) function.Function {
	return function.New(&function.Spec{
		Params: fixed, VarParam: rest, Type: function.StaticReturnType(limitType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			l.weigh(args...)
			if l.stopped || !cty.TupleVal(args).IsWhollyKnown() {
				return cty.UnknownVal(limitType), nil
			}
			built, err := build(args)
			l.spend(float64(len(exact.Marshal(built)))) // making one costs far more than reading its values
			return cty.CapsuleVal(limitType, &built), err
		},
	})
}

// literal refuses references, which would go unseen inside a limit.
func (l *loader) literal(build limiter) limiter {
	return func(args []cty.Value) (state.Limit, error) {
		if l.references.within(cty.TupleVal(args)) != nil {
			return state.Limit{}, errors.New("a limit cannot hold a credential, and only under can hold path.cwd")
		}
		return build(args)
	}
}

func bounded(build func(args []cty.Value) (state.Bound, error)) limiter {
	return func(args []cty.Value) (state.Limit, error) {
		bound, err := build(args)
		if err == nil {
			err = limit.Check(bound)
		}
		return state.Limit{Bounds: []state.Bound{bound}}, err
	}
}

func (l *loader) under(args []cty.Value) (b state.Bound, err error) {
	for _, arg := range args {
		root, whole := l.references.template(arg.AsString())
		if !whole {
			return b, errors.New("a path holds a NUL character, or a piece of a reference")
		}
		// Cleaning would hide an empty path, or a way back up.
		if err := limit.Check(state.Bound{Under: []state.Template{root}}); err != nil {
			return b, err
		}
		b.Under = append(b.Under, state.Template(path.Clean(string(root))))
	}
	slices.Sort(b.Under)
	return state.Bound{Under: slices.Compact(b.Under)}, nil
}

func atHosts(args []cty.Value) (b state.Bound, err error) {
	for _, arg := range args {
		pattern, err := hosts.Parse(arg.AsString())
		if err != nil {
			return b, err
		}
		b.Hosts = append(b.Hosts, pattern.String())
	}
	slices.Sort(b.Hosts)
	return state.Bound{Hosts: slices.Compact(b.Hosts)}, nil
}

func (l *loader) matches(args []cty.Value) (state.Bound, error) {
	pattern := args[0].AsString()
	l.chargePattern(pattern, 0)
	if pattern == "" || l.stopped {
		return state.Bound{}, errors.New(`a regular expression is needed, such as "feature/.+"`)
	}
	return state.Bound{Matches: pattern}, nil
}

func between(args []cty.Value) (b state.Bound, err error) {
	for i, arg := range args {
		b.Between[i] = asJSON(arg).JSON()
	}
	if b.Between[0] == nil {
		return b, errors.New("it takes two finite numbers")
	}
	return b, nil
}

func optionalLimit(args []cty.Value) (state.Limit, error) {
	inner, err := asLimit(args[0])
	if err != nil {
		return inner, errors.New("it takes " + err.Error())
	}
	inner.Optional = true
	return inner, nil
}

func absentLimit([]cty.Value) (state.Limit, error) {
	return state.Limit{Optional: true, Absent: true}, nil
}
