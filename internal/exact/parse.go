package exact

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Parse reads text, refusing repeated names, invalid UTF-8 and deep nesting.
// With [Lenient] it refuses only the last.
func Parse(text []byte, opts ...jsontext.Options) (*Node, error) {
	root := new(Node)
	if err := Read(text, root.read, opts...); err != nil {
		return nil, err
	}
	return root, nil
}

// Shallow reads one level of an object, so that a member can be replaced while
// the others pass through unread. It returns nil for anything else.
func Shallow(object []byte) *Node {
	n := &Node{Raw: object}
	err := Read(object, func(r *Reader) (err error) {
		n.Raw, err = r.Object(func(name string) error {
			value, err := r.Value()
			n.Children = append(n.Children, &Node{Name: name, Raw: value})
			return err
		})
		return err
	}, Lenient)
	if err != nil {
		return nil
	}
	return n
}

func (n *Node) read(r *Reader) (err error) {
	switch r.Kind() {
	case '{':
		n.Raw, err = r.Object(func(name string) error {
			member := &Node{Name: name}
			n.add(member)
			return member.read(r)
		})
	case '[':
		n.Raw, err = n.readArray(r)
	default:
		n.Raw, err = r.Value()
	}
	return err
}

// readArray lets the short numbers of a long array share their nodes,
// each of which takes thirty times the space of its text.
func (n *Node) readArray(r *Reader) ([]byte, error) {
	const longArray, shortNumber = 1000, 3
	shared := make(map[string]*Node)
	return r.Array(func() error {
		if len(n.Children) < longArray || r.Kind() != '0' {
			element := new(Node)
			n.add(element)
			return element.read(r)
		}
		text, err := r.Value()
		number := shared[string(text)]
		if number == nil {
			number = &Node{Raw: text}
			if len(text) <= shortNumber {
				shared[string(text)] = number
			}
		}
		n.add(number)
		return err
	})
}

// add doubles the room for children. Left to itself, a long slice
// grows by quarters, and leaves four times its size behind.
func (n *Node) add(child *Node) {
	if len(n.Children) == cap(n.Children) {
		n.Children = slices.Grow(n.Children, 1+len(n.Children))
	}
	n.Children = append(n.Children, child)
}
