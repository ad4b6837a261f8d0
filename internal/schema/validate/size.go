package validate

import (
	"errors"
	"strconv"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

var errLongNumber = errors.New("a number is past the limit of 1,000 digits and a three-digit exponent")

// checkSize refuses a schema that the library would be slow to compile. The library writes out
// the pointer of each subschema, seeks it among all the others, and may copy them all for a reference.
func checkSize(s *exact.Node) error {
	const maxSubschemas, maxReferences, maxPointerBytes = 20_000, 2_000, 8 << 20
	m := measure{references: make(map[string]bool)}
	m.add(s, 0)
	switch {
	case m.subschemas > maxSubschemas:
		return errors.New("it has more than 20,000 objects and booleans, which is the limit")
	case len(m.references) > maxReferences:
		return errors.New("it has more than 2,000 different references and ids, which is the limit")
	case m.pointerBytes > maxPointerBytes:
		return errors.New("the JSON pointers to its values go past the limit of 8 MiB in all")
	case m.pointerBytes > exact.PointerBudget(m.values):
		return exact.ErrLongPointers
	case m.hasLongNumber:
		return errLongNumber
	}
	return nil
}

type measure struct {
	values        int
	subschemas    int // any object or boolean, because a reference can make it one
	pointerBytes  int
	references    map[string]bool
	hasLongNumber bool
}

// add counts a value, whose JSON pointer has that length, and all that is in it.
func (m *measure) add(n *exact.Node, pointer int) {
	m.values++
	m.pointerBytes += pointer
	kind := n.Kind()
	switch kind {
	case 0:
		return
	case '{', 't', 'f':
		m.subschemas++
	case '0':
		m.hasLongNumber = m.hasLongNumber || !n.Computable()
	case '"':
		switch n.Name {
		case "$ref", "$dynamicRef", "$dynamicAnchor", "$id", "id":
			m.references[n.Text()] = true
		}
	}
	for i, child := range n.Children {
		token := child.Name
		if kind == '[' {
			token = strconv.Itoa(i)
		}
		escapes := strings.Count(token, "~") + strings.Count(token, "/")
		m.add(child, pointer+len("/")+len(token)+escapes)
	}
}
