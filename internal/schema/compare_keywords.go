package schema

import (
	"cmp"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// keyword records the difference in one keyword of the schemas before and after.
func (c *comparison) keyword(path *exact.Path, p exact.Pair, before, after *exact.Node) {
	add := func(subject Subject, direction Direction) {
		if direction == 0 && subject != Annotation && subject != Default && subject != HTTPHeader {
			subject = Noise
		}
		c.add(path, subject, direction, p.Before, p.After)
	}
	switch name := p.Name; {
	case (name == "properties" || name == "required") && wellFormed(before) && wellFormed(after):
		// The properties method has compared these, except for an empty one against none.
		if len(p.Before.Members())+len(p.Before.Elements())+len(p.After.Members())+len(p.After.Elements()) == 0 {
			add(Noise, 0)
		}
	case name == "enum" && reordered(p.Before, p.After) && (hasLabels(before) || hasLabels(after)):
		c.add(path, Labels, 0, p.Before, p.After)
	case (name == "type" || name == "enum") && reordered(p.Before, p.After):
		// The order of a set means nothing.
	case !hasUsualKind(name, p.Before) || !hasUsualKind(name, p.After):
		add(Unknown, Both)
	case name == "type":
		add(Type, typeDirection(texts(asTypes(p.Before)), texts(asTypes(p.After))))
	case name == "nullable":
		add(Type, presence(p.After.Kind() == 't', p.Before.Kind() == 't'))
	case name == "enum" || name == "const":
		add(Values, valuesDirection(before, after))
	case isExclusionFlag(p):
		add(Bound, presence(p.Before.Kind() == 't', p.After.Kind() == 't'))
	case name == "minContains" || name == "maxContains":
		add(Unknown, Both)
	case isLower(name) || isUpper(name):
		add(Bound, boundDirection(p))
	case name == "multipleOf":
		add(Bound, presence(p.Before != nil, p.After != nil))
	case name == "uniqueItems":
		add(Bound, presence(p.Before.Kind() == 't', p.After.Kind() == 't'))
	case name == "pattern" || name == "format":
		add(Pattern, presence(p.Before != nil, p.After != nil))
	case name == "default":
		add(Default, 0)
	case name == "x-mcp-header":
		add(HTTPHeader, 0)
	case name == "$schema" && c.sameInAnyDialect(p):
		add(Noise, 0)
	case name == "$schema":
		add(Unknown, Both)
	case name == "propertyNames" && saysNothing(p.Before) && saysNothing(p.After):
		add(Noise, 0)
	case name == "additionalProperties" && (p.Before.Kind() == 'f' || p.After.Kind() == 'f'):
		add(Extras, c.direction(p.Before, p.After))
	case name == "anyOf" || name == "oneOf":
		c.alternatives(path, p)
	case name == "$defs" || name == "definitions":
		c.definitions(path, p)
	case name == "not" || name == "if" || name == "contains":
		c.unordered(func() { c.inPlace(path, p) })
	case (name == "items" || name == "additionalProperties") && isSchema(p.Before) && isSchema(p.After):
		c.schemas(path, p.Before, p.After)
	case holdsSchemas(name):
		c.inPlace(path, p)
	case constrains(cmp.Or(p.Before, p.After)):
		add(Unknown, Both)
	default:
		add(Annotation, 0)
	}
}

// isExclusionFlag reports whether an exclusive bound is written as draft-04 had it, where it is written at all.
func isExclusionFlag(p exact.Pair) bool {
	isFlag := func(n *exact.Node) bool { return n == nil || n.Kind() == 't' || n.Kind() == 'f' }
	return (p.Name == "exclusiveMinimum" || p.Name == "exclusiveMaximum") && isFlag(p.Before) && isFlag(p.After)
}

// hasUsualKind keeps a keyword with a senseless value from passing for an absent one.
func hasUsualKind(keyword string, value *exact.Node) bool {
	switch kind := value.Kind(); {
	case value == nil:
		return true
	case keyword == "type":
		return len(texts(value)) > 0 && !slices.Contains(texts(value), "")
	case keyword == "enum":
		return kind == '['
	case keyword == "uniqueItems" || keyword == "nullable":
		return kind == 't' || kind == 'f'
	}
	return true
}

// inPlace compares a keyword whose subschemas correspond one to one.
func (c *comparison) inPlace(path *exact.Path, p exact.Pair) {
	switch {
	case p.Before == nil || p.After == nil || len(p.Before.Elements()) != len(p.After.Elements()):
		c.add(path, Unknown, Both, p.Before, p.After)
	case p.Before.Kind() == '[':
		for i, after := range p.After.Elements() {
			c.schemas(path.Element(i), p.Before.Children[i], after)
		}
	default:
		c.schemas(path, p.Before, p.After)
	}
}

// definitions compares $defs. One that comes or goes matters only where it is referred to.
func (c *comparison) definitions(path *exact.Path, p exact.Pair) {
	pairs := exact.Pairs(p.Before, p.After)
	if len(pairs) == 0 || p.Before != nil && p.Before.Kind() != '{' || p.After != nil && p.After.Kind() != '{' {
		c.add(path, Annotation, 0, p.Before, p.After)
		return
	}
	for _, def := range pairs {
		if def.Before == nil || def.After == nil {
			c.add(path.Member(def.Name), Structure, 0, def.Before, def.After)
		} else {
			c.schemas(path.Member(def.Name), def.Before, def.After)
		}
	}
}

// presence is the direction of a constraint whose old and new forms cannot be ordered.
func presence(before, after bool) (d Direction) {
	if before {
		d |= Wider
	}
	if after {
		d |= Narrower
	}
	return d
}

func reordered(before, after *exact.Node) bool {
	return before.Kind() == '[' && after.Kind() == '[' && slices.Equal(keys(before.Children), keys(after.Children))
}

func keys(values []*exact.Node) []string {
	all := make([]string, len(values))
	for i, value := range values {
		all[i] = exact.Key(value)
	}
	slices.Sort(all)
	return all
}

func typeDirection(before, after []string) Direction {
	exceeds := func(a, b []string) bool {
		allowed := set(b)
		return b != nil && (a == nil || slices.ContainsFunc(a, func(t string) bool {
			return !allowed[t] && (t != "integer" || !allowed["number"])
		}))
	}
	return presence(exceeds(after, before), exceeds(before, after))
}

func valuesDirection(before, after *exact.Node) Direction {
	for _, s := range []*exact.Node{before, after} {
		if enum := s.Get("enum"); enum != nil && (s.Get("const") != nil || len(enum.Elements()) == 0) {
			return Both
		}
	}
	exceeds := func(a, b []*exact.Node) bool {
		allowed := set(keys(b))
		return b != nil && (a == nil || slices.ContainsFunc(keys(a), func(key string) bool { return !allowed[key] }))
	}
	old, now := allowedValues(before), allowedValues(after)
	return presence(exceeds(now, old), exceeds(old, now))
}

func boundDirection(p exact.Pair) Direction {
	before, after := effectiveBound(p.Name, p.Before), effectiveBound(p.Name, p.After)
	old, isOldNumber := before.Number()
	now, isNewNumber := after.Number()
	switch {
	case !isOldNumber || !isNewNumber:
		return presence(before != nil, after != nil)
	case (now.Cmp(old) < 0) == isLower(p.Name):
		return Wider
	}
	return Narrower
}

// effectiveBound drops the bounds that schema generators write for no limit at all.
func effectiveBound(keyword string, bound *exact.Node) *exact.Node {
	noLimit := "0"
	switch {
	case keyword == "minimum":
		noLimit = "-9007199254740991"
	case keyword == "maximum":
		noLimit = "9007199254740991"
	case isUpper(keyword) || keyword == "exclusiveMinimum":
		return bound
	}
	if exact.Equal(bound, literal(noLimit)) {
		return nil
	}
	return bound
}

// saysNothing recognises a propertyNames schema that every name passes.
func saysNothing(names *exact.Node) bool {
	return names == nil || len(names.Members()) == 1 && names.Get("type").Text() == "string"
}
