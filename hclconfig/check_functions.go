package hclconfig

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// These are the functions of Terraform that conditions are usually written with, and that cty lacks.

// textRelation returns what the function of a name says of two texts, or nil.
func textRelation(name string) func(text, part string) bool {
	switch name {
	case "startswith":
		return strings.HasPrefix
	case "endswith":
		return strings.HasSuffix
	case "strcontains":
		return strings.Contains
	}
	return nil
}

func textTest(name string) function.Function {
	holds := textRelation(name)
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "text", Type: cty.String}, {Name: "part", Type: cty.String}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.BoolVal(holds(args[0].AsString(), args[1].AsString())), nil
		},
	})
}

// quantifier returns anytrue, which one true element decides, or alltrue, which one false element does.
func quantifier(decisive bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "list", Type: cty.List(cty.Bool)}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			result := cty.BoolVal(!decisive)
			for _, element := range args[0].Elements() {
				if !element.IsKnown() {
					result = cty.UnknownVal(cty.Bool)
				} else if isTrue(element) == decisive {
					return cty.BoolVal(decisive), nil
				}
			}
			return result, nil
		},
	})
}
