package exact

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
)

// SameText reports whether two valid JSON texts differ only in white space and
// string escapes. It is the quick test that comes before [Equal].
func SameText(a, b []byte) bool {
	var i, j int
	for {
		i = skipSpace(a, i)
		j = skipSpace(b, j)
		switch {
		case i == len(a) || j == len(b):
			return i == len(a) && j == len(b)
		case a[i] != b[j]:
			return false
		case a[i] == '"':
			y := b[j:stringEnd(b, j)]
			x := y
			if !bytes.HasPrefix(a[i:], y) {
				x = a[i:stringEnd(a, i)]
				if Text(x) != Text(y) {
					return false
				}
			}
			i += len(x)
			j += len(y)
		default:
			i++
			j++
		}
	}
}

// skipSpace takes long steps, because half of a lock is indentation.
func skipSpace(text []byte, i int) int {
	const spaces = 0x2020202020202020
	for i < len(text) && text[i] <= ' ' {
		i++
		for i+8 <= len(text) {
			run := bits.TrailingZeros64(binary.LittleEndian.Uint64(text[i:])^spaces) / 8
			i += run
			if run < 8 {
				break
			}
		}
	}
	return i
}

// Equal reports whether a and b are the same value: also member order and the
// spelling of numbers may differ.
func Equal(a, b *Node) bool {
	return SameText(a.JSON(), b.JSON()) || sameValue(a, b)
}

// sameValue stops at the first difference, and copies nothing that it passes on the way.
func sameValue(a, b *Node) bool {
	if a.Kind() != b.Kind() || len(a.Children) != len(b.Children) {
		return false
	}
	switch a.Kind() {
	case '{':
		sameMember := func(x, y *Node) bool { return x.Name == y.Name && sameValue(x, y) }
		return slices.EqualFunc(sortedMembers(a), sortedMembers(b), sameMember)
	case '[':
		return slices.EqualFunc(a.Children, b.Children, sameValue)
	case '0':
		return bytes.Equal(a.Raw, b.Raw) || Key(a) == Key(b)
	}
	return SameText(a.Raw, b.Raw)
}

// Key returns a text that two values share exactly when they are [Equal].
func Key(n *Node) string { return string(AppendCanonical(nil, n, nil)) }

// AppendCanonical appends the one spelling of n: members sorted, strings and
// numbers normalised. The elements of the arrays in unordered are sorted too.
func AppendCanonical(dst []byte, n *Node, unordered map[*Node]bool) []byte {
	switch n.Kind() {
	case '"':
		if bytes.IndexByte(n.Raw, '\\') >= 0 {
			return AppendQuote(dst, n.Text())
		}
	case '0':
		return appendNumber(dst, string(n.Raw))
	case '{':
		dst = append(dst, '{')
		for i, m := range sortedMembers(n) {
			dst = append(AppendQuote(separate(dst, i), m.Name), ':')
			dst = AppendCanonical(dst, m, unordered)
		}
		return append(dst, '}')
	case '[':
		if unordered[n] {
			return appendSet(dst, n, unordered)
		}
		dst = append(dst, '[')
		for i, e := range n.Children {
			dst = AppendCanonical(separate(dst, i), e, unordered)
		}
		return append(dst, ']')
	}
	return append(dst, n.JSON()...)
}

// appendSet appends an array with its elements in the order of their spellings.
func appendSet(dst []byte, array *Node, unordered map[*Node]bool) []byte {
	elements := make([][]byte, len(array.Children))
	for i, e := range array.Children {
		elements[i] = AppendCanonical(nil, e, unordered)
	}
	slices.SortFunc(elements, bytes.Compare)
	dst = append(dst, '[')
	dst = append(dst, bytes.Join(elements, []byte(","))...)
	return append(dst, ']')
}

func sortedMembers(object *Node) []*Node {
	members := slices.Clone(object.Children)
	slices.SortFunc(members, func(a, b *Node) int { return strings.Compare(a.Name, b.Name) })
	return members
}

// separate appends the comma that goes before the item at index i.
func separate(dst []byte, i int) []byte {
	if i > 0 {
		return append(dst, ',')
	}
	return dst
}
