// Package textfile reads files as people save them: UTF-8, with or without a
// byte order mark, or the UTF-16 that Windows PowerShell writes.
package textfile

import (
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the content of a file as UTF-8.
func Read(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Decode(data)
}

// Decode returns data as UTF-8.
func Decode(data []byte) ([]byte, error) {
	if len(data) == 0 || data[0] < 0xef {
		return data, nil // no mark starts so, and a large lock is not copied
	}
	data, _, err := transform.Bytes(decoder(), data)
	return data, err
}

// NewReader is [Decode] for a stream.
func NewReader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }
