package sandbox

import (
	"regexp"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
)

func TestPlaceholderKeepsOnlyTheShape(t *testing.T) {
	for value, shape := range map[string]string{
		"ghp_" + strings.Repeat("aB3", 12):       `ghp_[a-zA-Z0-9]{36}`,
		"Bearer sk-" + strings.Repeat("aB3-", 8): `Bearer sk-[a-zA-Z0-9]{32}`,
		"AKIA" + strings.Repeat("Z7", 8):         `AKIA[A-Z0-9]{16}`,
		strings.Repeat("0f", 20):                 `[0-9a-f]{40}`,
		strings.Repeat("0F", 20):                 `[0-9A-F]{40}`,
		"123e4567-e89b-12d3-a456-426614174000":   `[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`,
		"eyJhbGciOiJ9.eyJzdWIiOiJ9.c2lnbmF0dXJl": `eyJ\w{9}\.\w{12}\.\w{12}`,
		"private_" + strings.Repeat("word", 6):   `[a-z]{32}`,
		"correct horse/battery+staple":           `[a-z]{28}`,
		"1234":                                   `\d{25}`,
		"ghp_":                                   `[a-z]{18}`,
		"!é":                                     `[a-zA-Z0-9]{14}`,
		"":                                       `[a-zA-Z0-9]{14}`,
	} {
		placeholder := Placeholder(value)
		if !regexp.MustCompile(`^` + shape + `$`).MatchString(placeholder) {
			t.Errorf("Placeholder(%q) = %q, want the shape %s", value, placeholder, shape)
		}
		if placeholder == Placeholder(value) {
			t.Errorf("Placeholder(%q) is %q twice", value, placeholder)
		}
		secret := value[len(publicPrefix(value)):]
		for i := 0; i+10 <= len(secret); i++ {
			if strings.Contains(placeholder, secret[i:i+10]) {
				t.Errorf("Placeholder(%q) = %q, which gives a part away", value, placeholder)
			}
		}
	}
}

func FuzzPlaceholder(f *testing.F) {
	for _, seed := range []string{"Bearer ghp_aB3/aB3", "123e4567-e89b-12d3-a456-426614174000", "eyJhbGci.eyJzdWIi.c2ln"} {
		for _, value := range testdraw.Mutants(seed, 30) {
			f.Add(value)
		}
	}
	form := regexp.MustCompile(`^(\w+ )?[\w.-]{14,}$`)
	f.Fuzz(func(t *testing.T, value string) {
		placeholder := Placeholder(value)
		if !form.MatchString(placeholder) || len(placeholder) < len(value) || placeholder == Placeholder(value) {
			t.Errorf("Placeholder(%q) = %q", value, placeholder)
		}
	})
}
