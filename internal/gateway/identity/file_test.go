package identity_test

import (
	"crypto/sha256"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
	"github.com/mcpctl/mcpctl/internal/gateway/identity"
)

func open(t *testing.T, content string) (*identity.File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tokens")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return identity.OpenFile(path, slog.New(slog.DiscardHandler), func() {})
}

func digestOf(token string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(token))) }

func TestAFileAsPeopleSaveIt(t *testing.T) {
	text := "alice " + digestOf("old") + " a b # until May\n\n# and her new one\n\talice\t" + digestOf("new") + "  a"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, content := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n", wide} {
		file, err := open(t, content)
		if err != nil {
			t.Fatal(err)
		}
		for token, want := range map[string]string{
			"old": "{alice [a b]} <nil>", "new": "{alice [a]} <nil>",
			"": "{ []} the token is not known", digestOf("old"): "{ []} the token is not known",
		} {
			if got := fmt.Sprint(file.Identify(t.Context(), token)); got != want {
				t.Errorf("%q: got %s, want %s", token, got, want)
			}
		}
	}
}

func TestAMistakeInAFileIsRefusedAndNotQuoted(t *testing.T) {
	for line, want := range map[string]string{
		"pasted":                        "a line is NAME",
		"bob pasted":                    "a line is NAME",
		"bob sha256:pasted":             "a line is NAME",
		"bob " + digestOf("b")[:40]:     "a line is NAME",
		"bob " + digestOf(""):           "empty token",
		"bob " + digestOf("a"):          "same digest",
		"bob " + digestOf("b") + " x,y": "one word",
		"bob\u200b " + digestOf("b"):    "one word",
		"anonymous " + digestOf("b"):    "taken",
		"bob " + digestOf("b") + " xcarol " + digestOf("c"): "a line of its own",
	} {
		_, err := open(t, "alice "+digestOf("a")+"\n"+line)
		got := fmt.Sprint(err)
		if !strings.Contains(got, "line 2: ") || !strings.Contains(got, want) || strings.Contains(got, "pasted") {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}

func FuzzANewTokenReadsBackAsItWasMade(f *testing.F) {
	for _, word := range []string{"alice@example.com", "é", "a b", "a\nb", "#", "", "\ufeffa", "sha256:", "\xff\xfe", "a\u0085", "\x00"} {
		f.Add(word, "group")
		f.Add("name", word)
	}
	f.Fuzz(func(t *testing.T, name, group string) {
		want := identity.Identity{Name: name, Groups: []string{group}}
		token, line, err := identity.NewToken(want)
		if err != nil {
			return
		}
		file, err := open(t, line+"\n")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := file.Identify(t.Context(), token); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	})
}

// Whatever a file holds, a token gets only the name and the groups on its own line, and no refusal quotes one.
func FuzzATokensFile(f *testing.F) {
	seed := "alice " + digestOf("a") + " staff # pasted\r\n\n\tbob " + digestOf("b") + " admins ops\n"
	for _, content := range testdraw.Mutants(seed, 200) {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		file, err := open(t, content)
		if err != nil {
			if strings.Contains(err.Error(), "pasted") {
				t.Error(err)
			}
			return
		}
		id, err := file.Identify(t.Context(), "a")
		if err != nil {
			return
		}
		want := strings.Join(slices.Concat([]string{id.Name, digestOf("a")}, id.Groups), " ")
		text, _ := textfile.Decode([]byte(content))
		for line := range strings.Lines(string(text)) {
			line, _, _ = strings.Cut(line, "#")
			if strings.EqualFold(strings.Join(strings.Fields(line), " "), want) {
				return
			}
		}
		t.Errorf("no line of %q gives %q", content, id)
	})
}
