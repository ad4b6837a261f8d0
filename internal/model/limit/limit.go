// Package limit holds a tool's arguments to the limits of its policy, compares limits, and shows them in a schema.
package limit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/state"
)

// Steps returns the names that lead to the argument of a key, which is a parameter's name or a JSON pointer.
func Steps(key string) []string {
	if !strings.HasPrefix(key, "/") {
		return []string{key}
	}
	return slices.Collect(jsontext.Pointer(key).Tokens())
}

// A Set is the limits of one tool, ready for any number of calls. It is safe for concurrent use.
type Set []rule

// A rule is one limit, with what the schema says of its argument.
type rule struct {
	state.Limit
	key      string
	steps    []string
	defaults []*exact.Node // at each step; nil where there is none
	tests    []test
}

// NewSet returns an error for a limit that cannot be used, as in a lock that was edited by hand.
func NewSet(limits map[string]state.Limit, input *exact.Node, place Place) (Set, error) {
	var set Set
	for _, key := range slices.Sorted(maps.Keys(limits)) {
		r := rule{Limit: limits[key], key: key, steps: Steps(key)}
		for i := range r.steps {
			r.defaults = append(r.defaults, defaultAt(input, r.steps[:i+1]))
		}
		for _, bound := range r.Bounds {
			t, err := newTest(bound, place)
			if err != nil {
				return nil, fmt.Errorf("the limit on %q cannot be used: %w", key, err)
			}
			r.tests = append(r.tests, t)
		}
		set = append(set, r)
	}
	return set, nil
}

// defaultAt takes null for no default, which is what generators mean by it.
func defaultAt(input *exact.Node, steps []string) *exact.Node {
	if value := schema.DefaultAt(input, steps); value.Kind() != 'n' {
		return value
	}
	return nil
}

// A Breach is an argument that is outside its limit. It never quotes the argument.
type Breach struct {
	Key   string
	Limit state.Limit
	// Why, if set, says what the limit alone does not show.
	Why string
}

func (b *Breach) Error() string {
	message := fmt.Sprintf("the argument %q must be %s", b.Key, b.Limit)
	if b.Why != "" {
		message += " (" + b.Why + ")"
	}
	return message
}

// Apply returns the arguments to send, or a [*Breach]. What it has judged in place of an argument is put there:
// a path as it was resolved, and the default of one that was left out.
func (s Set) Apply(arguments *exact.Node) (*exact.Node, error) {
	for i := range s {
		r := &s[i]
		judged, refused := r.descend(arguments, 0)
		if refused != nil {
			return nil, &Breach{Key: r.key, Limit: r.Limit, Why: refused.why}
		}
		arguments = judged
	}
	return arguments, nil
}

// Hint suggests a declared name for a key that the schema does not declare, or returns "".
func Hint(key string, input *exact.Node) string {
	steps := Steps(key)
	for len(steps) > 1 && !schema.Declares(input, steps[:len(steps)-1]) {
		steps = steps[:len(steps)-1]
	}
	last := len(steps) - 1
	return suggest.Hint(steps[last], maps.Keys(schema.Declared(input, steps[:last]...)))
}
