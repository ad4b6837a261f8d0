package pins_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/launch/pins"
)

// The padding moves a text across the ends of what is sniffed and of what is buffered.
func FuzzOnlyTheLineEndingsOfTextAreOverlooked(f *testing.F) {
	for _, text := range testdraw.Mutants("\r\none\r\r\ntwo\rthree\n\x00\r", 30) {
		for _, padding := range []uint16{0, 8000 - 1, 32<<10 - 1} {
			f.Add(text, padding)
		}
	}
	f.Fuzz(func(t *testing.T, text string, padding uint16) {
		content := strings.Repeat("x", int(padding)) + text
		counted := content
		if isText := !strings.Contains(content[:min(len(content), 8000)], "\x00"); isText {
			counted = strings.ReplaceAll(content, "\r\n", "\n")
		}
		got, err := pins.DigestOf(strings.NewReader(content))
		if want := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(counted))); err != nil || got != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	})
}
