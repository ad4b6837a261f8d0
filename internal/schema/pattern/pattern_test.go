package pattern_test

import (
	"cmp"
	"fmt"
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
		if err := checkPortable(source); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzTranslate(f *testing.F) {
	for _, source := range testdraw.Mutants(`\A(?P<n>[\w-.[:alpha:]]{1,3}?)(?<=\x{e9}|\pL)\_{a}\z`, 200) {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if err := checkPortable(strings.ToValidUTF8(source, "?")); err != nil {
			t.Error(err)
		}
	})
}

// checkPortable returns an error if a pattern is called portable, and its translation does not compile or is not final.
func checkPortable(source string) error {
	translated, portable := pattern.Translate(source)
	if !portable {
		return nil
	}
	if _, err := regexp2.Compile(translated, regexp2.ECMAScript|regexp2.Unicode); err != nil {
		return fmt.Errorf("%s became %s: %w", source, translated, err)
	}
	if again, portable := pattern.Translate(translated); again != translated || !portable {
		return fmt.Errorf("%s became %s and then %s, %v", source, translated, again, portable)
	}
	return nil
}
