package hclconfig

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// functions are cty's standard ones, under Terraform's names. None reads a file or the environment.
func functions(r *references) map[string]function.Function {
	// These only move values about or put text together, so a credential can pass through.
	carriers := map[string]function.Function{
		"chunklist": stdlib.ChunklistFunc, "coalesce": stdlib.CoalesceFunc, "coalescelist": stdlib.CoalesceListFunc,
		"compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc, "distinct": stdlib.DistinctFunc, "element": stdlib.ElementFunc,
		"flatten": stdlib.FlattenFunc, "format": stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc, "join": stdlib.JoinFunc,
		"keys": stdlib.KeysFunc, "length": lengthOfAnything(), "lookup": stdlib.LookupFunc, "merge": stdlib.MergeFunc,
		"reverse": stdlib.ReverseListFunc, "slice": stdlib.SliceFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
		"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)), "tomap": stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
		"toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)), "tostring": stdlib.MakeToFunc(cty.String),
	}
	others := map[string]function.Function{
		"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "chomp": stdlib.ChompFunc, "contains": stdlib.ContainsFunc,
		"csvdecode": stdlib.CSVDecodeFunc, "floor": stdlib.FloorFunc, "formatdate": stdlib.FormatDateFunc, "indent": stdlib.IndentFunc,
		"jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc, "log": stdlib.LogFunc, "lower": stdlib.LowerFunc,
		"max": stdlib.MaxFunc, "min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc, "range": stdlib.RangeFunc,
		"regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "regexreplace": stdlib.RegexReplaceFunc, "replace": stdlib.ReplaceFunc,
		"setintersection": stdlib.SetIntersectionFunc, "setproduct": stdlib.SetProductFunc, "setsubtract": stdlib.SetSubtractFunc,
		"setunion": stdlib.SetUnionFunc, "signum": stdlib.SignumFunc, "sort": stdlib.SortFunc, "split": stdlib.SplitFunc,
		"strlen": stdlib.StrlenFunc, "strrev": stdlib.ReverseFunc, "substr": stdlib.SubstrFunc, "timeadd": stdlib.TimeAddFunc,
		"title": stdlib.TitleFunc, "tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number),
		"trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc,
		"trimsuffix": stdlib.TrimSuffixFunc, "upper": stdlib.UpperFunc,
	}

	all := map[string]function.Function{"try": tryfunc.TryFunc, "can": tryfunc.CanFunc}
	for name, f := range carriers {
		all[name] = guarded(f, func(args []cty.Value, result cty.Value) bool {
			carried := r.within(result)
			cut := slices.ContainsFunc(carried, func(text string) bool { _, whole := r.template(text); return !whole })
			// A width, a precision or a verb such as %q would act on the marker.
			reshapes := (name == "format" || name == "formatlist") && regexp.MustCompile(`%(\[\d+\])?[^sv\[]`).MatchString(strings.ReplaceAll(args[0].AsString(), "%%", ""))
			measures := name == "length" && args[0].Type() == cty.String
			return !cut && !reshapes && !measures
		}, r)
	}
	for name, f := range others {
		all[name] = guarded(f, func([]cty.Value, cty.Value) bool { return false }, r)
	}
	return all
}

// guarded refuses a call with a credential among its arguments unless intact holds.
// A credential's value is not known yet, so a function would work on its marker.
func guarded(f function.Function, intact func(args []cty.Value, result cty.Value) bool, r *references) function.Function {
	return function.New(&function.Spec{
		Params: f.Params(), VarParam: f.VarParam(), Type: f.ReturnTypeForValues,
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			result, err := f.Call(args)
			if r.within(cty.TupleVal(args)) != nil && (err != nil || result.IsWhollyKnown() && !intact(args, result)) {
				return cty.NilVal, errors.New(`a credential cannot be changed, since its value is read only when connecting; ` +
					`put it into the finished text, as in "Bearer ${credential.NAME}"`)
			}
			if errors.As(err, new(function.PanicError)) {
				err = errors.New("its arguments are out of range")
			}
			return result, err
		},
	})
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
