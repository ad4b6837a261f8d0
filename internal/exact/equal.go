package exact

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"math/bits"
	"slices"
	"strings"
)

// SameText reports whether two valid JSON texts differ only in white space and
// string escapes. It is the quick test that comes before [Equal].
func SameText(a, b []byte) bool {
	for i, j := 0, 0; ; {
		switch i, j = skipSpace(a, i), skipSpace(b, j); {
		case i == len(a) || j == len(b):
			return i == len(a) && j == len(b)
		case a[i] != b[j]:
			return false
		case a[i] == '"':
			y := b[j:stringEnd(b, j)]
			x := y
			if !bytes.HasPrefix(a[i:], y) {
				if x = a[i:stringEnd(a, i)]; Text(x) != Text(y) {
					return false
				}
			}
			i, j = i+len(x), j+len(y)
		default:
			i, j = i+1, j+1
		}
	}
}

// skipSpace takes long steps, because half of a lock is indentation.
func skipSpace(text []byte, i int) int {
	const spaces = 0x2020202020202020
	for i < len(text) && text[i] <= ' ' {
		for i++; i+8 <= len(text); {
			run := bits.TrailingZeros64(binary.LittleEndian.Uint64(text[i:])^spaces) / 8
			if i += run; run < 8 {
				break
			}
		}
	}
	return i
}

// Equal reports whether a and b are the same value: also member order and the
// spelling of numbers may differ.
func Equal(a, b *Node) bool {
	switch {
	case a.Kind() != b.Kind():
		return false
	case SameText(a.JSON(), b.JSON()):
		return true
	case a.Kind() == '"' || len(a.Children) != len(b.Children):
		return false
	}
	return Key(a) == Key(b)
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
		for i, m := range slices.SortedFunc(slices.Values(n.Children), byName) {
			dst = append(AppendQuote(separate(dst, i), m.Name), ':')
			dst = AppendCanonical(dst, m, unordered)
		}
		return append(dst, '}')
	case '[':
		elements := make([][]byte, len(n.Children))
		for i, e := range n.Children {
			elements[i] = AppendCanonical(nil, e, unordered)
		}
		if unordered[n] {
			slices.SortFunc(elements, bytes.Compare)
		}
		return append(append(append(dst, '['), bytes.Join(elements, []byte(","))...), ']')
	}
	return append(dst, n.JSON()...)
}

func byName(a, b *Node) int { return strings.Compare(a.Name, b.Name) }

func separate(dst []byte, i int) []byte {
	if i > 0 {
		return append(dst, ',')
	}
	return dst
}

// maxExponentDigits keeps a hostile exponent from costing time.
// A longer one is compared as it is written.
const maxExponentDigits = 100

// appendNumber writes a number as significant digits and an exponent, without
// ever computing its value: 1e999999999 is as cheap as 1.
func appendNumber(dst []byte, literal string) []byte {
	mantissa, written, _ := strings.Cut(strings.ToLower(literal), "e")
	if len(written) > maxExponentDigits {
		return append(dst, literal...)
	}
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(padded, "0")
	if digits == "" {
		return append(dst, '0')
	}
	if negative {
		dst = append(dst, '-')
	}
	exponent := big.NewInt(int64(len(padded) - len(digits) - len(fraction)))
	if e, ok := new(big.Int).SetString(written, 10); ok {
		exponent.Add(exponent, e)
	}
	return exponent.Append(append(append(dst, digits...), 'e'), 10)
}

// Computable reports whether n is a number whose exact value is cheap to compute.
func (n *Node) Computable() bool {
	const maxLength, maxExponentLength = 1000, 3
	if n.Kind() != '0' || len(n.Raw) > maxLength {
		return false
	}
	e := bytes.IndexAny(n.Raw, "eE")
	return e < 0 || len(bytes.TrimLeft(n.Raw[e+1:], "+-0")) <= maxExponentLength
}

// Number returns the exact value of a number that is [Node.Computable].
func (n *Node) Number() (*big.Rat, bool) {
	if !n.Computable() {
		return nil, false
	}
	return new(big.Rat).SetString(string(n.Raw))
}
