package pattern_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/dlclark/regexp2/v2"
	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/schema/pattern"
)

func TestTranslate(t *testing.T) {
	for source, want := range map[string]string{
		`^(?!\.)(?:a|[^b-d\-é]{1,3}?)+(?<=x)\.\d{2,}$`: ``,
		`(a)\1\b\p{Lu}\u00e9\x41\u{1F600}[\b\0]`:       ``,
		`(?<year>\d)[a-]`:                              ``,
		`^(?P<n>[0-9]+)$`:                              `^([0-9]+)$`,
		`\A\_\-\:\ \z|a\Z`:                             `^_-: $|a$`,
		`[\w-.][a-\d][\_-z]`:                           `[\w\-.][a\-\d][_-z]`,
		`{{name}}`:                                     `\{\{name\}\}`,
		`[[:alpha:]_]\pL\x{e9}`:                        `[A-Za-z_]\p{L}\u{e9}`,
	} {
		if got, portable := pattern.Translate(source); !portable || got != cmp.Or(want, source) {
			t.Errorf("Translate(%s) = %s, %v", source, got, portable)
		}
	}
	for _, source := range []string{
		`(`, `)`, `[a`, `*`, `a**`, `a++`, `(?i)a`, `(?>a)`, `(?=a)*`, `a{2,1}`, `a{,2}`, `[z-a]`, `[]a]`, `[a-z[0-9]]`,
		`[a-z-[b]]`, `\`, `\1`, `\h`, `\p{Han}`, `\xZ`, `\ud83d`, `(?P<n>a)(?P=n)`, `(?<n>a)(?<n>b)`, `(?P<n`, `\A+`,
	} {
		if got, portable := pattern.Translate(source); portable || got != source {
			t.Errorf("Translate(%s) = %s, %v", source, got, portable)
		}
	}
}

func TestWhatIsPortableCompiles(t *testing.T) {
	testdraw.Check(t, 20_000, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(testdraw.PatternPieces()), 1, 8).Draw(t, "pieces"), "")
		translated, portable := pattern.Translate(source)
		if !portable {
			return
		}
		if _, err := regexp2.Compile(translated, regexp2.ECMAScript|regexp2.Unicode); err != nil {
			t.Fatalf("%s became %s: %v", source, translated, err)
		}
		if again, portable := pattern.Translate(translated); again != translated || !portable {
			t.Fatalf("%s became %s and then %s, %v", source, translated, again, portable)
		}
	})
}
