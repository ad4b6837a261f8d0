package exact

import (
	"errors"
	"iter"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A Path leads from the root of a value, which is the nil Path, to a value within it.
// Paths share what they start with, so a step costs the same however long the names above it are.
// A JSON pointer for every value would cost their number times that length.
type Path struct {
	parent *Path
	token  string // as it is written in a pointer
	length int
}

// Member returns the path of a member of the object at p.
func (p *Path) Member(name string) *Path {
	token := escapeToken(name)
	return &Path{parent: p, token: token, length: p.Len() + len("/") + len(token)}
}

// Element returns the path of an element of the array at p.
func (p *Path) Element(index int) *Path { return p.Member(strconv.Itoa(index)) }

// Len returns the length of p as a JSON pointer.
func (p *Path) Len() int {
	if p == nil {
		return 0
	}
	return p.length
}

// Below reports whether p leads through a member called name to something within it.
func (p *Path) Below(name string) bool {
	token := escapeToken(name)
	for ; p != nil && p.parent != nil; p = p.parent {
		if p.parent.token == token {
			return true
		}
	}
	return false
}

// String returns p as a JSON pointer.
func (p *Path) String() string { return p.tail(p.Len()) }

// Brief is [Path.String] for a message: of a pointer that is too long to read, it gives the end.
func (p *Path) Brief() string {
	const longest = 300
	if p.Len() <= longest {
		return p.String()
	}
	return "…" + strings.ToValidUTF8(p.tail(longest), "")
}

// tail returns the last n bytes of the pointer, which it writes backwards.
func (p *Path) tail(n int) string {
	text := make([]byte, n)
	for ; n > 0; p = p.parent {
		token := p.token[max(len(p.token)-n, 0):]
		n -= len(token)
		copy(text[n:], token)
		if n > 0 {
			n--
			text[n] = '/'
		}
	}
	return string(text)
}

// Join appends one token to a JSON pointer.
func Join(pointer, token string) string { return pointer + "/" + escapeToken(token) }

func escapeToken(name string) string {
	if !strings.ContainsAny(name, "~/") {
		return name
	}
	return string(jsontext.Pointer("").AppendToken(name)[len("/"):])
}

// Walk yields n and every value within it, each with its path.
func (n *Node) Walk() iter.Seq2[*Path, *Node] {
	return func(yield func(*Path, *Node) bool) {
		if n != nil {
			n.walk(nil, yield)
		}
	}
}

func (n *Node) walk(path *Path, yield func(*Path, *Node) bool) bool {
	if !yield(path, n) {
		return false
	}
	for _, member := range n.Members() {
		if !member.walk(path.Member(member.Name), yield) {
			return false
		}
	}
	for i, element := range n.Elements() {
		if !element.walk(path.Element(i), yield) {
			return false
		}
	}
	return true
}

// All is [Node.Walk] with each path written out below a pointer. It is for values of a known size.
func (n *Node) All(pointer string) iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		for path, value := range n.Walk() {
			if !yield(pointer+path.String(), value) {
				return
			}
		}
	}
}

// ErrLongPointers reports a value whose pointers are together longer than [PointerBudget] allows.
var ErrLongPointers = errors.New("the JSON pointers to its values go past the limit of 256 bytes on average")

// PointerBudget returns how many bytes a number of JSON pointers may take together.
// A few may be long, but not many: that is what keeps their cost in line with the size of the text.
func PointerBudget(pointers int) int {
	const spare, average = 256 << 10, 256
	return spare + average*pointers
}

// CheckPointers returns [ErrLongPointers] unless it is cheap to write out the pointer
// of every value in n, below the pointer at which n itself lies.
func (n *Node) CheckPointers(pointer string) error {
	var values, length int
	for path := range n.Walk() {
		values++
		length += len(pointer) + path.Len()
	}
	if length > PointerBudget(values) {
		return ErrLongPointers
	}
	return nil
}
