package hclconfig

import (
	"errors"
	"iter"
	"maps"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// charge spends what it takes to read a value whole. Values share their parts, so one
// that took a few steps to make can be vast: this stops as soon as the budget is spent.
func (l *loader) charge(value cty.Value) { l.chargeAt(value, 0, 1) }

// weigh is charge, and returns the steps.
func (l *loader) weigh(values ...cty.Value) float64 {
	start := l.steps
	for _, value := range values {
		l.charge(value)
	}
	return l.steps - start
}

func (l *loader) chargeAt(value cty.Value, depth int, rate float64) {
	if depth > exact.MaxDepth {
		l.stop(depthLimit, l.at)
	}
	l.spend(rate)
	switch t := value.Type(); {
	case l.stopped:
	case t == cty.String:
		l.spend(rate * stringSteps(textOf(value)))
	case t == cty.Number && isPresent(value):
		l.chargeNumber(value.AsBigFloat(), rate)
	case lengthOf(value) == 0:
		l.chargeType(t, depth)
	case t.IsObjectType():
		for name := range t.AttributeTypes() {
			l.spend(rate * (1 + textSteps(len(name))))
			l.chargeAt(value.GetAttr(name), depth+1, rate)
		}
	default:
		if t.IsSetType() {
			rate *= setRate(t.ElementType())
		}
		for key, element := range value.Elements() {
			if t.IsMapType() {
				l.chargeAt(key, depth+1, rate)
			}
			l.chargeAt(element, depth+1, rate)
			if l.stopped {
				return
			}
		}
	}
}

// setRate returns how much more an element costs in a set, which
// is sorted whenever it is read: by its hashes, unless they are primitive.
func setRate(element cty.Type) float64 {
	if element.IsPrimitiveType() {
		return 8
	}
	return 64
}

// stringSteps counts leading digits dearly: should the string become a number, they cost their square.
func stringSteps(text string) float64 {
	digits := textSteps(len(text) - len(strings.TrimLeft(text, "0123456789+-.")))
	return textSteps(len(text)) + digits*digits/pairsPerStep
}

func (l *loader) chargeNumber(number *big.Float, rate float64) {
	exponent := math.Abs(float64(number.MantExp(nil)))
	if exponent > maxExponentBits {
		l.stop(numberLimit, l.at)
	}
	if _, accuracy := number.Int64(); accuracy != big.Exact {
		l.spend(rate * (fractionSteps + exponent))
	}
}

// chargeType is for a value that is null, unknown or empty, whose type may still be vast.
func (l *loader) chargeType(t cty.Type, depth int) {
	for name, part := range partsOf(t) {
		if depth >= exact.MaxDepth {
			l.stop(depthLimit, l.at)
		}
		l.spend(1 + textSteps(len(name)))
		if l.stopped {
			return
		}
		l.chargeType(part, depth+1)
	}
}

// partsOf yields the types directly within a type, each with its name or index.
func partsOf(t cty.Type) iter.Seq2[string, cty.Type] {
	return func(yield func(string, cty.Type) bool) {
		switch {
		case t.IsObjectType():
			maps.All(t.AttributeTypes())(yield)
		case t.IsCollectionType():
			yield("", t.ElementType())
		case t.IsTupleType():
			for i, element := range t.TupleElementTypes() {
				if !yield(strconv.Itoa(i), element) {
					return
				}
			}
		}
	}
}

// chargeJSON spends what it takes to make values of a JSON text, which is
// read again at each of its levels. It returns the error of an invalid text.
func (l *loader) chargeJSON(text []byte) error {
	l.spend(float64(len(text)) / 2)
	if l.stopped {
		return nil
	}
	root, err := exact.Parse(text, exact.Lenient)
	if errors.Is(err, exact.ErrTooDeep) {
		l.stop(depthLimit, l.at)
	}
	for _, n := range root.Walk() {
		l.spend(1 + float64(len(n.Raw))/4)
		if n.Kind() == '0' && !n.Computable() {
			l.stop(numberLimit, l.at)
		}
	}
	return err
}
