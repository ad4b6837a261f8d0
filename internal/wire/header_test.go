package wire_test

import (
	"net/textproto"
	"testing"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/wire"
)

func FuzzAnyTextTravelsInAHeader(f *testing.F) {
	for _, seed := range []string{"plain text", " é\r\nHost: x ", "=?base64?YQ==?=", "=?base64?="} {
		for _, text := range testdraw.Mutants(seed, 40) {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		value := wire.EncodeHeader(text)
		if !httpguts.ValidHeaderFieldValue(value) || textproto.TrimString(value) != value {
			t.Errorf("HTTP would refuse or change %q", value)
		}
		if back, err := wire.DecodeHeader(value); err != nil || back != text {
			t.Errorf("%q came back as %q, %v", text, back, err)
		}
	})
}
