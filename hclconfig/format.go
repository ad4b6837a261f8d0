package hclconfig

import (
	"bytes"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// Format returns the source of the named file in the canonical layout, with the
// line ends that it had. It returns an [*Error] if the syntax is broken.
func Format(name string, source []byte) ([]byte, error) {
	l := newLoader("", Options{})
	l.parse(name, source)
	if err := l.err(); err != nil {
		return nil, err
	}
	formatted := hclwrite.Format(l.sources[name])
	if bytes.Contains(source, []byte("\r\n")) {
		formatted = bytes.ReplaceAll(formatted, []byte("\n"), []byte("\r\n"))
	}
	return formatted, nil
}
