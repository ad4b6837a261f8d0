// Package validate tests JSON values against a JSON Schema, at a bounded cost.
package validate

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema"
)

// The bounds on one validation. References that double at each level, or a
// pattern that backtracks, would otherwise run for hours.
const (
	baseSteps    = 100_000
	stepsPerByte = 16
	patternTime  = 250 * time.Millisecond
)

// ErrTooCostly reports a validation that was stopped at its bound.
var ErrTooCostly = errors.New("checking it went past the limit on schema expansion and pattern time")

// Use is what a schema describes.
type Use int

// For [Input], a required parameter that has a default may be left out.
const (
	Input Use = iota
	Output
)

// A Validator tests values against one schema. It is safe for concurrent use.
type Validator struct {
	compiled *jsonschema.Schema

	mu       sync.Mutex
	steps    int
	patterns time.Duration
}

// meter is the format that every subschema is given in place of its own. Formats
// are only annotations to us, and this one makes the library count its steps.
const meter = "mcpctl-meter"

// location is the name under which the library knows a schema.
const location = "mcpctl:///schema"

// Compile prepares a schema for use. It fails for a schema that is invalid or
// that refers to another document.
func Compile(s *exact.Node, use Use) (*Validator, error) {
	if s.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	v := new(Validator)
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // no scheme, so no file and no network
	compiler.UseRegexpEngine(v.compilePattern)
	compiler.AssertFormat()
	compiler.RegisterFormat(&jsonschema.Format{Name: meter, Validate: v.step})

	p := preparation{use: use, doc: schema.NewDocument(s), schemas: make(map[*exact.Node]bool)}
	for pending := []*exact.Node{s}; len(pending) > 0; pending = pending[1:] {
		if p.schemas[pending[0]] {
			continue
		}
		for _, sub := range schema.Walk(pending[0]) {
			p.schemas[sub] = true
			if target, _ := p.doc.Resolve(sub.Get("$ref").Text()); target != nil {
				pending = append(pending, target) // it may lie outside $defs
				if end, _ := p.doc.Resolve(p.doc.Follow(sub).Get("$ref").Text()); end != nil {
					return nil, errors.New("its $ref leads in a circle")
				}
			}
			// Servers write draft-07 without saying so.
			if sub.Get("items").Kind() == '[' {
				compiler.DefaultDraft(jsonschema.Draft7)
			}
		}
	}
	err := errors.Join(compiler.AddResource(location, p.value(s)), p.err)
	if err == nil {
		v.compiled, err = compiler.Compile(location)
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		return nil, problems(invalid.Err)
	} else if _, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return nil, errors.New("its $ref or $schema names another document, and none is ever fetched")
	} else if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), location, ""))
	}
	return v, nil
}

// Validate returns nil, [ErrTooCostly], or the ways in which value is off the schema.
func (v *Validator) Validate(value *exact.Node) (err error) {
	var p preparation
	instance := p.value(value)
	if p.err != nil {
		return p.err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	defer func() {
		// A panic is the only way to stop the library: it takes a failed check for a mismatch.
		if r := recover(); r == (exhausted{}) {
			err = ErrTooCostly
		} else if r != nil {
			panic(r)
		}
	}()
	v.steps, v.patterns = baseSteps+stepsPerByte*len(value.Raw), 0
	return problems(v.compiled.Validate(instance))
}

type exhausted struct{}

func (v *Validator) step(any) error {
	if v.steps--; v.steps < 0 {
		panic(exhausted{})
	}
	return nil
}

// A pattern is an ECMAScript regular expression, which unlike Go's may look ahead.
type pattern struct {
	*regexp2.Regexp
	validator *Validator
}

func (v *Validator) compilePattern(source string) (jsonschema.Regexp, error) {
	re, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		// Unicode mode refuses needless escapes, such as \_, which JavaScript servers write.
		if re, err = regexp2.Compile(source, regexp2.ECMAScript); err != nil {
			return nil, err
		}
	}
	re.MatchTimeout = patternTime
	return pattern{re, v}, nil
}

func (p pattern) MatchString(s string) bool {
	start := time.Now()
	matched, err := p.Regexp.MatchString(s)
	if p.validator.patterns += time.Since(start); err != nil || p.validator.patterns > 8*patternTime {
		panic(exhausted{})
	}
	return matched
}

// A preparation converts JSON to the values that the library takes.
type preparation struct {
	use     Use
	doc     *schema.Document
	schemas map[*exact.Node]bool
	err     error
}

func (p *preparation) value(n *exact.Node) any {
	switch n.Kind() {
	case '{':
		object := make(map[string]any, len(n.Children))
		for _, m := range n.Children {
			object[m.Name] = p.value(m)
		}
		if p.schemas[n] {
			object["format"] = meter
			if required, ok := object["required"].([]any); ok && p.use == Input {
				object["required"] = p.withoutDefaults(required, n.Get("properties"))
			}
		}
		return object
	case '[':
		array := make([]any, len(n.Children))
		for i, e := range n.Children {
			array[i] = p.value(e)
		}
		return array
	case '"':
		return n.Text()
	case '0':
		if !n.Computable() {
			p.err = errors.New("a number is past the limit of 1,000 digits and a three-digit exponent")
		}
		return json.Number(n.Raw)
	case 't', 'f':
		return n.Kind() == 't'
	}
	return nil
}

func (p *preparation) withoutDefaults(required []any, properties *exact.Node) []any {
	defaulted := make(map[string]bool)
	for _, property := range properties.Members() {
		defaulted[property.Name] = p.doc.DefaultOf(property) != nil
	}
	return slices.DeleteFunc(required, func(name any) bool {
		s, _ := name.(string)
		return defaulted[s]
	})
}

// problems words the library's verdict in one line. Its own order is random.
func problems(err error) error {
	const most, longest = 8, 300
	verdict, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	var lines []string
	for queue := []*jsonschema.ValidationError{verdict}; len(queue) > 0; queue = queue[1:] {
		if queue = append(queue, queue[0].Causes...); len(queue[0].Causes) == 0 {
			sortNames(queue[0])
			line := strings.ReplaceAll(strings.TrimPrefix(queue[0].Error(), "at '': "), location, "")
			if len(line) > longest {
				line = strings.ToValidUTF8(line[:longest], "") + "…"
			}
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	if lines = slices.Compact(lines); len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("and %d more", len(lines)-most))
	}
	return errors.New(strings.Join(lines, "; "))
}

func sortNames(e *jsonschema.ValidationError) {
	if extra, ok := e.ErrorKind.(*kind.AdditionalProperties); ok {
		slices.Sort(extra.Properties)
	}
}
