package hclconfig

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// chargeUnifying spends what it takes to find one type for the parts of
// a type that has been charged for. cty compares each with every other.
func (l *loader) chargeUnifying(t cty.Type) {
	var parts []cty.Type
	for _, part := range partsOf(t) {
		parts = append(parts, part)
	}
	l.chargePairs(parts)
}

// chargePairs follows cty: types of one shape are unified part by part, and others by all their parts at once.
func (l *loader) chargePairs(types []cty.Type) {
	if len(types) == 0 || l.stopped {
		return
	}
	l.spend(pairSteps(len(types)))
	var all []cty.Type
	columns := make(map[string][]cty.Type)
	for _, t := range types {
		for name, part := range partsOf(t) {
			all = append(all, part)
			columns[name] = append(columns[name], part)
		}
	}
	if len(types) == 1 || len(all) != len(columns)*len(types) {
		l.chargePairs(all)
		return
	}
	for _, column := range columns {
		l.chargePairs(column)
	}
}

func pairSteps(n int) float64 { return float64(n) * float64(n) / pairsPerStep }

// asList turns a tuple of strings into the list that cty would, without comparing every pair of their types.
func asList(value cty.Value) cty.Value {
	isOther := func(t cty.Type) bool { return t != cty.String }
	t := value.Type()
	if !t.IsTupleType() || lengthOf(value) == 0 || slices.ContainsFunc(t.TupleElementTypes(), isOther) {
		return value
	}
	return cty.ListVal(value.AsValueSlice())
}

// convert converts a value that has been charged for, after it has filled in the defaults, which may be nil.
func (l *loader) convert(value cty.Value, want cty.Type, defaults *typeexpr.Defaults) (cty.Value, error) {
	if want.IsListType() || want.IsSetType() {
		value = asList(value)
	}
	l.chargeConverting(value, want, defaults)
	if l.stopped {
		return cty.DynamicVal, nil
	}
	if defaults != nil && !value.IsNull() {
		value = defaults.Apply(value)
	}
	return convert.Convert(value, want)
}

// chargeConverting spends what a conversion adds to a value: every object gets every attribute of its type.
func (l *loader) chargeConverting(value cty.Value, want cty.Type, defaults *typeexpr.Defaults) {
	defaults = cmp.Or(defaults, new(typeexpr.Defaults))
	switch t := value.Type(); {
	case l.stopped || !isPresent(value):
	case want == cty.Number:
		l.checkNumeral(value)
	case !value.CanIterateElements():
	case want.IsCollectionType():
		element := want.ElementType()
		switch {
		case element.HasDynamicTypes():
			l.chargeUnifying(t)
		case !t.IsCollectionType() && (want.IsListType() || !element.IsPrimitiveType()):
			l.spend(pairSteps(lengthOf(value)) * (1 + l.weigh(cty.NullVal(element))/8))
		}
		if want.IsSetType() {
			l.chargeAt(value, 0, setRate(element))
		}
		for _, v := range value.Elements() {
			l.chargeConverting(v, element, defaults.Children[""])
		}
	default:
		l.spend(iterationSteps)
		given := make(map[string]cty.Value)
		for key, v := range value.Elements() {
			given[cmp.Or(textOf(key), strconv.Itoa(len(given)))] = v
		}
		for name, part := range partsOf(want) {
			v, ok := given[name]
			if !ok || v.IsNull() {
				v, ok = defaults.DefaultValues[name]
				if !ok {
					v = cty.NullVal(part)
				}
				l.charge(v)
			}
			l.chargeConverting(v, part, defaults.Children[name])
		}
	}
}
