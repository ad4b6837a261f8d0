// Package validate tests JSON values against a JSON Schema, at a bounded cost.
//
// A library gives the verdict. It has no limits of its own, so [Compile] refuses a schema
// that the library would be slow to compile, and puts a guard before each subschema.
package validate

import (
	"errors"
	"sync"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// The bounds on one validation. References that double at each level would otherwise run for hours.
const (
	baseSteps    = 100_000
	stepsPerByte = 16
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
	// dynamic is true if a $dynamicRef may lead to subschemas that have no guard.
	dynamic bool

	mu  sync.Mutex
	run run
}

// A run is the state of one validation. The library passes none to its hooks.
type run struct {
	steps    int           // that are left
	patterns time.Duration // spent on patterns
	depth    int           // of the subschemas under way

	faults   int                           // subschemas that failed, and whose errors may still be held
	failures []*jsonschema.ValidationError // that have decided against the innermost subschema
	stopping bool                          // the innermost subschema is being given up

	strict   bool // a default does not stand in for a required parameter
	hopeful  bool // in the innermost subschema, a default also counts within conditions
	withheld int  // how often a default would have stood in but for strict
}

// Validate returns nil, [ErrTooCostly], or the ways in which value is off the schema.
func (v *Validator) Validate(value *exact.Node) (err error) {
	steps := baseSteps + stepsPerByte*len(value.Raw)
	instance, err := decode(value, nil)
	if err != nil {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	defer func() {
		v.run = run{} // its errors hold parts of the value
		switch r := recover(); r {
		case nil:
		case exhausted{}:
			err = ErrTooCostly
		default:
			panic(r)
		}
	}()
	v.run = run{steps: steps}
	return problems(v.compiled.Validate(instance))
}

// exhausted is the panic that ends a validation at its bound.
// There is no other way to stop the library: it takes a failed check for a mismatch.
type exhausted struct{}

// step is the check of the format [meter].
func (v *Validator) step(any) error {
	v.run.steps--
	if v.run.steps < 0 {
		panic(exhausted{})
	}
	return nil
}
