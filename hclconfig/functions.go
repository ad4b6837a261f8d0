package hclconfig

import (
	"errors"
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// functions are cty's standard ones, under Terraform's names. None reads a file or the environment.
func (l *loader) functions() map[string]function.Function {
	all := map[string]function.Function{"try": tryfunc.TryFunc, "can": tryfunc.CanFunc}
	for name, f := range carriers() {
		all[name] = l.guarded(name, f, true)
	}
	for name, f := range transformers() {
		all[name] = l.guarded(name, f, false)
	}
	maps.Copy(all, l.limitFunctions())
	return all
}

// carriers only move values about or put text together, so a credential can pass through.
func carriers() map[string]function.Function {
	return map[string]function.Function{
		"chunklist":    stdlib.ChunklistFunc,
		"coalesce":     stdlib.CoalesceFunc,
		"coalescelist": stdlib.CoalesceListFunc,
		"compact":      stdlib.CompactFunc,
		"concat":       stdlib.ConcatFunc,
		"distinct":     stdlib.DistinctFunc,
		"element":      stdlib.ElementFunc,
		"flatten":      stdlib.FlattenFunc,
		"format":       stdlib.FormatFunc,
		"formatlist":   stdlib.FormatListFunc,
		"join":         stdlib.JoinFunc,
		"keys":         stdlib.KeysFunc,
		"length":       lengthOfAnything(),
		"lookup":       stdlib.LookupFunc,
		"merge":        stdlib.MergeFunc,
		"reverse":      stdlib.ReverseListFunc,
		"slice":        stdlib.SliceFunc,
		"tolist":       stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
		"tomap":        stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
		"toset":        stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
		"tostring":     stdlib.MakeToFunc(cty.String),
		"values":       stdlib.ValuesFunc,
		"zipmap":       stdlib.ZipmapFunc,
	}
}

// transformers look into their arguments, so none may be a credential.
func transformers() map[string]function.Function {
	return map[string]function.Function{
		"abs":             stdlib.AbsoluteFunc,
		"alltrue":         quantifier(false),
		"anytrue":         quantifier(true),
		"ceil":            stdlib.CeilFunc,
		"chomp":           stdlib.ChompFunc,
		"contains":        stdlib.ContainsFunc,
		"csvdecode":       stdlib.CSVDecodeFunc,
		"endswith":        textTest("endswith"),
		"floor":           stdlib.FloorFunc,
		"formatdate":      stdlib.FormatDateFunc,
		"indent":          stdlib.IndentFunc,
		"jsondecode":      stdlib.JSONDecodeFunc,
		"jsonencode":      stdlib.JSONEncodeFunc,
		"log":             stdlib.LogFunc,
		"lower":           stdlib.LowerFunc,
		"max":             stdlib.MaxFunc,
		"min":             stdlib.MinFunc,
		"parseint":        stdlib.ParseIntFunc,
		"pow":             stdlib.PowFunc,
		"range":           stdlib.RangeFunc,
		"regex":           stdlib.RegexFunc,
		"regexall":        stdlib.RegexAllFunc,
		"regexreplace":    stdlib.RegexReplaceFunc,
		"replace":         stdlib.ReplaceFunc,
		"setintersection": stdlib.SetIntersectionFunc,
		"setproduct":      stdlib.SetProductFunc,
		"setsubtract":     stdlib.SetSubtractFunc,
		"setunion":        stdlib.SetUnionFunc,
		"signum":          stdlib.SignumFunc,
		"sort":            stdlib.SortFunc,
		"split":           stdlib.SplitFunc,
		"startswith":      textTest("startswith"),
		"strcontains":     textTest("strcontains"),
		"strlen":          stdlib.StrlenFunc,
		"strrev":          stdlib.ReverseFunc,
		"substr":          stdlib.SubstrFunc,
		"timeadd":         stdlib.TimeAddFunc,
		"title":           stdlib.TitleFunc,
		"tobool":          stdlib.MakeToFunc(cty.Bool),
		"tonumber":        stdlib.MakeToFunc(cty.Number),
		"trim":            stdlib.TrimFunc,
		"trimprefix":      stdlib.TrimPrefixFunc,
		"trimspace":       stdlib.TrimSpaceFunc,
		"trimsuffix":      stdlib.TrimSuffixFunc,
		"upper":           stdlib.UpperFunc,
	}
}

var errCredentialChanged = errors.New(`a credential cannot be changed, since its value is read only when ` +
	`connecting; put it into the finished text, as in "Bearer ${credential.NAME}"`)

// guarded charges for each call, and refuses one with a credential among its arguments unless it
// carries that intact. A credential's value is not known yet, so a function would work on its marker.
func (l *loader) guarded(name string, f function.Function, carries bool) function.Function {
	return function.New(&function.Spec{
		Params:   f.Params(),
		VarParam: f.VarParam(),
		// This comes first, and for some functions it is as much work as the call.
		Type: func(args []cty.Value) (cty.Type, error) {
			l.chargeCall(name, args)
			if l.stopped {
				return cty.NilType, errors.New("the configuration is past a limit") // never shown
			}
			return f.ReturnTypeForValues(args)
		},
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			result, err := f.Call(args)
			if l.references.within(cty.TupleVal(args)) != nil {
				if err != nil {
					return cty.NilVal, errCredentialChanged
				}
				if result.IsWhollyKnown() && (!carries || l.references.changed(name, args, result)) {
					return cty.NilVal, errCredentialChanged
				}
			}
			if errors.As(err, new(function.PanicError)) {
				err = errors.New("its arguments are out of range")
			}
			if err == nil {
				l.chargeAt(result, 0, 2) // it has been built, and cty reads it again
			}
			return result, err
		},
	})
}

// reshapingVerb matches a width, a precision or a verb such as %q, which would act on a marker.
var reshapingVerb = lazy.Regexp(`%(\[\d+\])?[^sv\[]`)

// changed reports whether a call of a carrier did more to a credential than to move it.
func (r *references) changed(name string, args []cty.Value, result cty.Value) bool {
	for _, text := range r.within(result) {
		if _, whole := r.template(text); !whole {
			return true
		}
	}
	switch name {
	case "format", "formatlist":
		return reshapingVerb().MatchString(strings.ReplaceAll(args[0].AsString(), "%%", ""))
	case "length":
		return args[0].Type() == cty.String
	}
	return false
}

// lengthOfAnything also takes the strings and objects that Terraform's length does.
func lengthOfAnything() function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "value", Type: cty.DynamicPseudoType}},
		Type:   function.StaticReturnType(cty.Number),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			switch t := args[0].Type(); {
			case t == cty.String:
				return stdlib.Strlen(args[0])
			case t.IsObjectType():
				return cty.NumberIntVal(int64(len(t.AttributeTypes()))), nil
			}
			return stdlib.Length(args[0])
		},
	})
}
