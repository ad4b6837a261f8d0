package plan

import (
	"cmp"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/state"
)

// A classifier collects the details of one definition.
type classifier struct {
	before, after *exact.Node
	old, now      texts
	details       []Detail
}

// compareDefinitions returns at least one detail for two definitions that are not equal.
func compareDefinitions(kind state.Kind, before, after *exact.Node) []Detail {
	c := &classifier{before: before, after: after, old: texts{root: before}, now: texts{root: after}}
	switch {
	case kind == state.KindInstructions:
		c.text("", before, after)
	case kind == state.KindTool && before == nil:
		c.add(toolAdded, "", nil, after)
	case kind == state.KindTool && after == nil:
		c.add(toolRemoved, "", before, nil)
	case kind == state.KindTool:
		c.tool()
	case before == nil:
		c.add(itemAdded, "", nil, after)
	case after == nil:
		c.add(itemRemoved, "", before, nil)
	default:
		differences("", before, after, c.member)
	}
	if len(c.details) == 0 {
		c.add(memberChanged, "", before, after)
	}
	return c.details
}

func (c *classifier) add(rule Rule, path string, before, after *exact.Node) *Detail {
	d := rule.detail(path, before, after)
	if d.Risk < High && c.bringsProse(after) {
		d.Risk = High
	}
	c.details = append(c.details, d)
	return &c.details[len(c.details)-1]
}

// member classifies what has no meaning to us but as text.
func (c *classifier) member(path string, before, after *exact.Node) {
	isText := func(n *exact.Node) bool { return n == nil || n.Kind() == '"' }
	if isText(before) && isText(after) && (isProse(before) || isProse(after)) {
		c.text(path, before, after)
	} else {
		c.add(memberChanged, path, before, after)
	}
}

func (c *classifier) text(path string, before, after *exact.Node) {
	rule := textChanged
	switch {
	case before == nil && !c.isNew(after.Text()), after == nil && c.now.count(before.Text()) >= c.old.count(before.Text()):
		rule = textMoved
	case before == nil:
		rule = textAdded
	case after == nil:
		rule = textRemoved
	}
	c.add(rule, path, before, after)
}

func (c *classifier) tool() {
	for _, p := range exact.Pairs(c.before, c.after) {
		path := exact.Join("", p.Name)
		objects := cmp.Or(p.Before.Kind(), '{') == '{' && cmp.Or(p.After.Kind(), '{') == '{'
		switch {
		case exact.SameText(p.Before.JSON(), p.After.JSON()):
		case p.Name == "name":
			c.add(toolRenamed, path, p.Before, p.After)
		case p.Name == "outputSchema" && p.Before == nil:
			c.add(outputSchemaAdded, path, nil, p.After)
		case p.Name == "outputSchema" && p.After == nil:
			c.add(outputSchemaGone, path, p.Before, nil)
		case p.Name == "inputSchema" || p.Name == "outputSchema":
			for _, d := range schema.Compare(p.Before, p.After) {
				c.schema(path, d, p.Name == "outputSchema")
			}
		case objects && (p.Name == "annotations" || p.Name == "execution") && len(p.Before.Members())+len(p.After.Members()) == 0:
			c.add(respelled, path, p.Before, p.After)
		case objects && (p.Name == "annotations" || p.Name == "execution"):
			differences(path, cmp.Or(p.Before, exact.Object()), cmp.Or(p.After, exact.Object()), c.hint)
		default:
			differences(path, p.Before, p.After, c.member)
		}
	}
}

// hint compares what an annotation claims, where saying nothing is the unsafe default.
func (c *classifier) hint(path string, before, after *exact.Node) {
	var safe, unsafe string
	switch path {
	case "/annotations/readOnlyHint", "/annotations/idempotentHint":
		safe, unsafe = "true", "false"
	case "/annotations/destructiveHint", "/annotations/openWorldHint":
		safe, unsafe = "false", "true"
	case "/execution/taskSupport":
		unsafe = `"forbidden"`
	}
	old, now := cmp.Or(string(before.JSON()), unsafe), cmp.Or(string(after.JSON()), unsafe)
	readOnly := c.after.At("/annotations/readOnlyHint").Kind() == 't'
	switch {
	case unsafe == "":
		c.member(path, before, after)
	case old == now:
		c.add(respelled, path, before, after)
	case path == "/execution/taskSupport" && now == `"required"`:
		c.add(taskRequired, path, before, after)
	case now == safe && readOnly && slices.Contains([]string{"destructiveHint", "idempotentHint"}, after.Name):
		c.add(hintRedundant, path, before, after)
	case now == safe:
		c.add(hintSafer, path, before, after)
	case old == safe:
		c.add(hintLessSafe, path, before, after)
	default:
		c.member(path, before, after)
	}
}

func (c *classifier) schema(base string, d schema.Difference, output bool) {
	path := base + d.Path
	switch {
	case d.Subject == schema.Annotation, output && (d.Subject == schema.Default || d.Subject == schema.HTTPHeader):
		differences(path, d.Before, d.After, c.member)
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

func inputRule(d schema.Difference) Rule {
	by := func(wider, narrower, both Rule) Rule {
		return map[schema.Direction]Rule{schema.Wider: wider, schema.Narrower: narrower, schema.Both: both}[d.Direction]
	}
	presence := func(added, removed, changed Rule) Rule {
		if d.Before == nil {
			return added
		} else if d.After == nil {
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
		if rule = presence(parameterRequired, parameterOptional, schemaChanged); d.After != nil && d.After.Kind() != '"' {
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
	isField := d.Subject == schema.Property || d.Subject == schema.Required && d.After != nil && d.After.Kind() != '"'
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
