package limit

import (
	"errors"
	"math/big"
	"regexp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

// A test returns what to send for a value that is within a bound.
type test func(value *exact.Node) (*exact.Node, *refusal)

// Check returns why a bound could never be used, or nil.
func Check(b state.Bound) error {
	_, err := newTest(b, Place{})
	return err
}

func newTest(b state.Bound, place Place) (test, error) {
	switch {
	case b.Under != nil:
		return place.under(b.Under)
	case b.Hosts != nil:
		return atHosts(b.Hosts)
	case b.Matches != "":
		return matching(b.Matches)
	case b.Between[0] != nil:
		return between(b)
	}
	listed := make(map[string]bool, len(b.OneOf))
	for _, value := range b.OneOf {
		listed[exact.Key(parse(value))] = true
	}
	return plain(func(value *exact.Node) bool { return listed[exact.Key(value)] }), nil
}

// plain returns the test that sends a value as it is, and has no more to say of one that it refuses.
func plain(permits func(*exact.Node) bool) test {
	return func(value *exact.Node) (*exact.Node, *refusal) {
		if !permits(value) {
			return nil, new(refusal)
		}
		return value, nil
	}
}

func matching(pattern string) (test, error) {
	// Alone first: "a)|(b" would compile once it is in parentheses, and leave them.
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, err
	}
	whole, err := regexp.Compile(`\A(?:` + pattern + `)\z`)
	return plain(func(value *exact.Node) bool { return value.Kind() == '"' && whole.MatchString(value.Text()) }), err
}

func between(b state.Bound) (test, error) {
	least, greatest := ends(b)
	if least == nil || greatest == nil || least.Cmp(greatest) > 0 {
		return nil, errors.New("it takes the least number, and then the greatest")
	}
	return plain(func(value *exact.Node) bool {
		n, ok := value.Number()
		return ok && least.Cmp(n) <= 0 && n.Cmp(greatest) <= 0
	}), nil
}

// ends returns nil for an end of a range that is not a number.
func ends(b state.Bound) (least, greatest *big.Rat) {
	least, _ = parse(b.Between[0]).Number()
	greatest, _ = parse(b.Between[1]).Number()
	return least, greatest
}

// parse returns nil for JSON that is absent or not well-formed.
func parse(text []byte) *exact.Node {
	node, _ := exact.Parse(text)
	return node
}
