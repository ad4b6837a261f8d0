package report

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// tool returns a tool as a signature, with its prose and whatever else it has below that.
func (c *composer) tool(definition *exact.Node) []passage {
	input, output := definition.Get("inputSchema"), definition.Get("outputSchema")
	if c.verbose || definition.Kind() != '{' {
		return c.outline("", definition)
	}

	var about []passage
	for _, member := range definition.Members() {
		switch {
		case member == input, member == output, member.Name == "name":
		case member.Name == "description" && member.Kind() == '"':
			about = slices.Insert(about, 0, passage{spans: c.sentences(plain, member.Text())})
		case member.Name == "annotations" && member.Kind() == '{':
			about = append(about, c.annotations(member, definition.Get("title"))...)
		case member.Name == "execution" && string(exact.Compact(member.Raw)) == `{"taskSupport":"forbidden"}`:
			c.folded = true // it is the default
		default:
			about = append(about, c.outline(Name(member.Name)+":", member)...)
		}
	}

	s := &signature{composer: c}
	s.WriteString(identifier(definition.Get("name").Text()))
	s.parameters(input)
	if output != nil {
		s.WriteString(" -> ")
		s.root(output, "result")
	}
	return slices.Concat([]passage{plainPassage(0, "", s.String())}, about, s.notes)
}

// prompt returns a prompt in the form of a tool, unless its arguments are not a list of named ones.
func (c *composer) prompt(definition *exact.Node) []passage {
	var properties, required []*exact.Node
	arguments := definition.Get("arguments")
	isUsual := definition.Kind() == '{' && definition.Get("inputSchema") == nil &&
		(arguments == nil || arguments.Kind() == '[')
	for _, argument := range arguments.Elements() {
		name := argument.Get("name")
		isUsual = isUsual && name.Kind() == '"'
		rest := argument.With("name", nil)
		switch argument.Get("required").Kind() {
		case 't':
			required = append(required, name)
			fallthrough
		case 'f':
			rest = rest.With("required", nil)
		}
		properties = append(properties, rest.Named(name.Text()))
	}
	if !isUsual || c.verbose {
		return c.outline("", definition)
	}
	input := exact.Object(exact.Object(properties...).Named("properties"), exact.Array(required...).Named("required"))
	return c.tool(definition.With("arguments", nil).With("inputSchema", input))
}

// annotations puts the hints on one line, and leaves out a title that the tool itself has.
func (c *composer) annotations(annotations, title *exact.Node) (all []passage) {
	var hints []string
	for _, member := range annotations.Members() {
		hint, isHint := strings.CutSuffix(member.Name, "Hint")
		switch {
		case isHint && member.Kind() == 't':
			hints = append(hints, identifier(hint))
		case isHint && member.Kind() == 'f':
			hints = append(hints, "not-"+identifier(hint))
		case member.Name == "title" && exact.SameText(member.Raw, title.JSON()):
		default:
			all = append(all, c.outline(Name(member.Name)+":", member)...)
		}
	}
	if hints != nil {
		all = append(all, plainPassage(0, "hints:", strings.Join(hints, ", ")))
	}
	return all
}

// schema returns a schema, or a part of one, as a type with its prose below it.
func (c *composer) schema(n *exact.Node) (shape string, notes []passage) {
	s := &signature{composer: c}
	s.root(n, "")
	return s.String(), s.notes
}
