package validate

import (
	"errors"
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

// Compile prepares a schema for use, read as [schema.Repair] has it. It fails for a schema
// that is invalid, that is past a limit on size, or that refers to another document.
func Compile(s *exact.Node, use Use) (*Validator, error) {
	if err := checkSize(s); err != nil {
		return nil, err
	}
	if repaired := schema.Repair(s); repaired != s {
		s = repaired
		if err := checkSize(s); err != nil {
			return nil, err
		}
	}
	if s.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	doc := schema.NewDocument(s)
	subschemas := doc.Reachable()
	for sub := range subschemas {
		if doc.Target(doc.Follow(sub)) != nil {
			return nil, errors.New("its $ref leads in a circle")
		}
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

// Check returns the error that [Compile] would, and whether s is plain. It compiles only a schema that is not.
func Check(s *exact.Node) (plain bool, err error) {
	if schema.IsPlain(s) && checkSize(s) == nil {
		return true, nil
	}
	_, err = Compile(s, Output)
	return false, err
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
