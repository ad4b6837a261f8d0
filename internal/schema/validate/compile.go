package validate

import (
	"errors"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema"
)

// meter is the format that every subschema is given in place of its own. Formats
// are only annotations to us, and this one makes the library count its steps.
const meter = "mcpctl-meter"

// The names under which the library knows a schema, and the one from which guards are made.
const (
	location      = "mcpctl:///schema"
	blankLocation = "mcpctl:///blank"
)

// Compile prepares a schema for use. It fails for a schema that is invalid,
// that is past a limit on size, or that refers to another document.
func Compile(s *exact.Node, use Use) (*Validator, error) {
	if s.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	if err := checkSize(s); err != nil {
		return nil, err
	}
	doc := schema.NewDocument(s)
	subschemas, err := reachable(doc, s)
	if err != nil {
		return nil, err
	}
	source, err := decode(s, subschemas)
	if err != nil {
		return nil, err
	}

	v := new(Validator)
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // no scheme, so no file and no network
	compiler.UseRegexpEngine(v.compilePattern)
	compiler.AssertFormat()
	compiler.RegisterFormat(&jsonschema.Format{Name: meter, Validate: v.step})
	for sub := range subschemas {
		// Servers write draft-07 without saying so.
		if sub.Get("items").Kind() == '[' {
			compiler.DefaultDraft(jsonschema.Draft7)
		}
	}
	root, err := compile(compiler, location, source)
	if err != nil {
		return nil, err
	}
	blank, err := compile(compiler, blankLocation, true)
	if err != nil {
		return nil, err
	}
	g := guarding{validator: v, use: use, doc: doc, blank: blank, done: make(map[*jsonschema.Schema]bool)}
	v.compiled = g.guard(root, alternative)
	return v, nil
}

// compile has the library compile one document, and words its errors.
func compile(compiler *jsonschema.Compiler, name string, source any) (*jsonschema.Schema, error) {
	if err := compiler.AddResource(name, source); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(name)
	if err == nil {
		return compiled, nil
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		return nil, problems(invalid.Err)
	}
	if _, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return nil, errors.New("its $ref or $schema names another document, and none is ever fetched")
	}
	return nil, errors.New(strings.ReplaceAll(err.Error(), name, ""))
}

// checkSize refuses a schema that the library would be slow to compile. The library writes out
// the pointer of each subschema, seeks it among all the others, and may copy them all for a reference.
// Any object or boolean counts as a subschema, because a reference can make it one.
func checkSize(s *exact.Node) error {
	const maxSubschemas, maxReferences, maxPointerBytes = 20_000, 2_000, 8 << 20
	var subschemas, pointerBytes int
	references := make(map[string]bool)
	for path, n := range s.Walk() {
		pointerBytes += path.Len()
		switch n.Kind() {
		case '{', 't', 'f':
			subschemas++
		case '"':
			if slices.Contains([]string{"$ref", "$dynamicRef", "$dynamicAnchor", "$id", "id"}, n.Name) {
				references[n.Text()] = true
			}
		}
	}
	switch {
	case subschemas > maxSubschemas:
		return errors.New("it has more than 20,000 objects and booleans, which is the limit")
	case len(references) > maxReferences:
		return errors.New("it has more than 2,000 different references and ids, which is the limit")
	case pointerBytes > maxPointerBytes:
		return errors.New("the JSON pointers to its values go past the limit of 8 MiB in all")
	}
	return s.CheckPointers("")
}

// reachable returns the subschemas of root, with those that only a reference leads to.
func reachable(doc *schema.Document, root *exact.Node) (map[*exact.Node]bool, error) {
	found := make(map[*exact.Node]bool)
	for pending := []*exact.Node{root}; len(pending) > 0; pending = pending[1:] {
		if found[pending[0]] {
			continue
		}
		for _, sub := range schema.Walk(pending[0]) {
			found[sub] = true
			target := doc.Target(sub)
			if target == nil {
				continue
			}
			if doc.Target(doc.Follow(sub)) != nil {
				return nil, errors.New("its $ref leads in a circle")
			}
			pending = append(pending, target) // it may lie outside $defs
		}
	}
	return found, nil
}
