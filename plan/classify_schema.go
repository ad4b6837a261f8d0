package plan

import (
	"cmp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema"
)

// schemas classifies the differences of the schemas at the pointer base.
func (c *classifier) schemas(base string, before, after *exact.Node, output bool) {
	refers := false
	for _, d := range schema.Compare(before, after) {
		c.schema(base, d, output)
		isReference := func(n *exact.Node) bool { return n.Name == "$ref" || n.Name == "$dynamicRef" }
		refers = refers || d.Subject != schema.Structure && anyNode(d.After, isReference)
	}
	if refers {
		c.definitionsUsed(base, before, after)
	}
}

// definitionsUsed adds each definition that comes into use. While nothing referred to it, reports folded it.
func (c *classifier) definitionsUsed(base string, before, after *exact.Node) {
	wasUnused, isUnused := schema.UnusedDefinitions(before), schema.UnusedDefinitions(after)
	for _, keyword := range after.Members() {
		if !schema.IsDefinitions(keyword) {
			continue
		}
		for _, pair := range exact.Pairs(before.Get(keyword.Name), keyword) {
			if pair.After != nil && wasUnused[pair.Before] && !isUnused[pair.After] {
				c.add(definitionUsed, exact.Join(exact.Join(base, keyword.Name), pair.Name), nil, pair.After)
			}
		}
	}
}

// schema classifies a difference in the schema at the pointer base.
func (c *classifier) schema(base string, d schema.Difference, output bool) {
	path := base + d.Path
	switch {
	case d.Subject == schema.Annotation, output && (d.Subject == schema.Default || d.Subject == schema.HTTPHeader):
		c.within(path, d.Before, d.After, c.member)
	case d.Subject == schema.Noise:
		c.add(respelled, path, d.Before, d.After)
	case d.Subject == schema.Structure:
		c.add(schemaRestructured, path, d.Before, d.After)
	case output && d.Subject != schema.Labels:
		detail := c.add(outputRule(d), path, d.Before, d.After)
		detail.Breaking = detail.Breaking && !d.Unused
	default:
		detail := c.add(inputRule(d), path, d.Before, d.After)
		detail.Breaking = (detail.Breaking || d.Direction&schema.Narrower != 0) && !d.Unused
	}
}

// inputRule returns the rule for a difference in an input schema.
func inputRule(d schema.Difference) Rule {
	by := func(wider, narrower, both Rule) Rule {
		rules := map[schema.Direction]Rule{schema.Wider: wider, schema.Narrower: narrower, schema.Both: both}
		return rules[d.Direction]
	}
	presence := func(added, removed, changed Rule) Rule {
		if d.Before == nil {
			return added
		}
		if d.After == nil {
			return removed
		}
		return changed
	}
	var rule Rule
	switch d.Subject {
	case schema.Property:
		rule = presence(parameterAdded, parameterRemoved, schemaChanged)
	case schema.Renamed:
		rule = parameterRenamed
	case schema.Required:
		rule = presence(parameterRequired, parameterOptional, schemaChanged)
		if addsRequired(d) {
			rule = requiredAdded
		}
	case schema.Type:
		rule = by(typeWidened, typeNarrowed, typeChanged)
	case schema.Values:
		rule = by(enumWidened, enumNarrowed, enumChanged)
	case schema.Labels:
		rule = enumRelabelled
	case schema.Bound:
		rule = by(boundWidened, boundNarrowed, schemaChanged)
	case schema.Pattern:
		rule = by(patternWidened, patternNarrowed, patternChanged)
	case schema.Extras:
		rule = by(extrasWidened, extrasNarrowed, schemaChanged)
	case schema.Alternatives:
		rule = by(choiceWidened, choiceNarrowed, schemaChanged)
	case schema.Default:
		rule = presence(defaultAdded, defaultRemoved, defaultChanged)
	case schema.HTTPHeader:
		rule = headerChanged
	}
	return cmp.Or(rule, schemaChanged)
}

// outputRule runs the other way: a caller relies on what a result cannot be.
func outputRule(d schema.Difference) Rule {
	isField := d.Subject == schema.Property || addsRequired(d)
	switch {
	case isField && d.Before == nil:
		return outputFieldAdded
	case isField:
		return outputFieldRemoved
	case d.Subject == schema.Renamed:
		return outputFieldRenamed
	case d.Direction&schema.Wider != 0:
		return outputWidened
	}
	return outputNarrowed
}

// addsRequired tells a new property that is required from an old one that became so, which comes as its name.
func addsRequired(d schema.Difference) bool {
	return d.Subject == schema.Required && d.After != nil && d.After.Kind() != '"'
}
