//go:build linux && (amd64 || arm64)

package sandbox

import (
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
)

func FuzzOnlyCertificatesAreCopied(f *testing.F) {
	block := func(kind string) string { return "-----BEGIN " + kind + "-----\nYQ==\n-----END " + kind + "-----\n" }
	for _, text := range testdraw.Mutants(block("CERTIFICATE")+"# a comment\n"+block("CERTIFICATE"), 60) {
		f.Add(text, text)
		f.Add(text[:len(text)/4], text[len(text)/4:])
	}
	const key = "-----BEGIN PRIVATE KEY-----\nSECRET\n-----END PRIVATE KEY-----\n"
	f.Fuzz(func(t *testing.T, before, after string) {
		bundle := string(appendCertificates(nil, []byte(before+key+after+"\n"+block("CERTIFICATE"))))
		leaks := strings.Contains(bundle, "SECRET") && !strings.Contains(before+after, "SECRET")
		if leaks || !strings.HasSuffix(bundle, block("CERTIFICATE")) {
			t.Errorf("got %q", bundle)
		}
	})
}
