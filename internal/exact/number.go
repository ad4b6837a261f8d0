package exact

import (
	"bytes"
	"math/big"
	"strings"
)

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
