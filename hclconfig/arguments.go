package hclconfig

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

// limitType carries a limit through expressions, so that a local can hold one and no other value can pass for one.
var limitType = cty.Capsule("limit", reflect.TypeFor[state.Limit]())

// arguments reads the limits of an allow block.
func (b *body) arguments() map[string]state.Limit {
	value, set := b.plain("arguments", cty.DynamicPseudoType)
	if t := value.Type(); set && !t.IsObjectType() && !t.IsMapType() {
		b.errorf("arguments", "Invalid value", "arguments must be an object, in braces.")
		return nil
	}
	if !set || value.LengthInt() == 0 {
		return nil
	}
	limits := make(map[string]state.Limit)
	for name, element := range value.Elements() {
		key := name.AsString()
		l, err := asLimit(element)
		switch {
		case err != nil:
			b.errorf("arguments", "Invalid arguments", "Give %q %v.", key, err)
		case strings.HasPrefix(key, "/") && !jsontext.Pointer(key).IsValid():
			b.errorf("arguments", "Invalid arguments", `%q is not a JSON pointer, such as "/options/depth".`, key)
		}
		b.spend(textSteps(len(exact.Marshal(l)))) // one limit may stand in any number of blocks
		limits[key] = l
	}
	return limits
}

// asLimit takes a limit, or a list of values.
func asLimit(value cty.Value) (state.Limit, error) {
	notOne := errors.New(`a list of the values that it may have, such as ["list", "show"], ` +
		"or one of under, hosts, matches, between, optional and absent")
	if value.IsNull() {
		return state.Limit{}, notOne
	}
	if value.Type().Equals(limitType) {
		return *value.EncapsulatedValue().(*state.Limit), nil
	}
	elements := asJSON(value).Elements()
	if len(elements) == 0 || holdsLimit(value) {
		return state.Limit{}, notOne
	}
	var list state.Bound
	for _, element := range elements {
		list.OneOf = append(list.OneOf, element.Raw)
	}
	slices.SortFunc(list.OneOf, slices.Compare)
	return state.Limit{Bounds: []state.Bound{list}}, nil
}

func holdsLimit(value cty.Value) bool {
	for _, part := range cty.DeepValues(value) {
		if part.Type().Equals(limitType) {
			return true
		}
	}
	return false
}
