package textfile

import (
	"bytes"
	"slices"

	"golang.org/x/text/encoding/unicode"
)

// EncodeLike undoes [Decode]: it returns text with the encoding and the byte order mark of stored.
func EncodeLike(stored, text []byte) []byte {
	const mark = "\ufeff"
	order := unicode.LittleEndian
	switch {
	case bytes.HasPrefix(stored, []byte(mark)):
		return slices.Concat([]byte(mark), text)
	case bytes.HasPrefix(stored, []byte{0xfe, 0xff}):
		order = unicode.BigEndian
	case !bytes.HasPrefix(stored, []byte{0xff, 0xfe}):
		return text
	}
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes(text) // UTF-16 has every character
	return encoded
}
