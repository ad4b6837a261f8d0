package hclconfig

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/mcpctl/mcpctl/state"
)

// A reading is a subject, with those of its attributes that have been needed so far.
type reading struct {
	subject
	facts []fact // in the order of attributes
	key   []byte // scratch space
	doubt bool   // a part of the current condition has no value
}

// A fact is the value of an attribute, with the forms in which it is compared.
type fact struct {
	isRead, isKnown bool
	value           cty.Value
	texts           []string // of a string, or of the elements of a list

	// These are zero until they are needed.
	key        []byte // equal only for equal values
	lowered    string
	characters int64
}

// lower is the function of that name, for a string.
func (f *fact) lower() string {
	if f.lowered == "" {
		f.lowered = cty.NormalizeString(strings.ToLower(f.texts[0]))
	}
	return f.lowered
}

// length is the function of that name, for a string.
func (f *fact) length() int64 {
	mayCombine := func(r rune) bool { return r > unicode.MaxASCII || r == '\r' }
	switch text := f.texts[0]; {
	case f.characters > 0:
	case strings.ContainsFunc(text, mayCombine):
		counted, _ := stdlib.Strlen(f.value) // it fails for no string
		f.characters, _ = counted.AsBigFloat().Int64()
	default:
		f.characters = int64(len(text))
	}
	return f.characters
}

func (r *reading) begin(s subject) {
	if r.facts == nil {
		r.facts = make([]fact, len(attributes()))
	}
	sameServer := r.server == s.server
	for i, a := range attributes() {
		if a.root == state.KindTool || !sameServer {
			r.facts[i] = fact{}
		}
	}
	r.subject = s
}

// fact leaves r in doubt if the attribute is not known.
func (r *reading) fact(a *attribute) *fact {
	f := &r.facts[a.index]
	if !f.isRead {
		*f = newFact(a.read(&r.subject))
	}
	r.doubt = r.doubt || !f.isKnown
	return f
}

func newFact(value cty.Value) fact {
	f := fact{isRead: true, isKnown: value.IsKnown(), value: value}
	switch t := f.value.Type(); {
	case t == cty.String:
		f.texts = []string{textOf(f.value)}
	case t.IsTupleType():
		for _, element := range f.value.Elements() {
			f.texts = append(f.texts, textOf(element))
		}
	}
	return f
}

// appendKey writes a value of any attribute's shape.
func appendKey(key []byte, value cty.Value) []byte {
	switch t := value.Type(); {
	case !value.IsKnown():
		return append(key, '?')
	case value.IsNull():
		return append(key, '-')
	case t == cty.Bool:
		return strconv.AppendBool(key, isTrue(value))
	case t == cty.String:
		key = strconv.AppendInt(key, int64(len(value.AsString())), 10)
		return append(append(key, ':'), value.AsString()...)
	case t.IsObjectType():
		for _, name := range slices.Sorted(maps.Keys(t.AttributeTypes())) {
			key = appendKey(append(key, name...), value.GetAttr(name))
		}
	default:
		for _, element := range value.Elements() {
			key = appendKey(key, element)
		}
	}
	return append(key, ';')
}
