package prose_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/text/prose"
)

func TestSentences(t *testing.T) {
	// A bar marks each end.
	for _, marked := range []string{
		"One. |Two? |Three!\n|Four",
		"Reads a.txt, e.g. from v1.2 on.",
		"A wrapped\nline.",
		"Steps:\n|1. Open it\n|- Close it\n\n|Done",
		"一。|二。",
		"  ",
	} {
		got := slices.Collect(prose.Sentences(strings.ReplaceAll(marked, "|", "")))
		if strings.Join(got, "|") != marked {
			t.Errorf("got %q, want %q", got, marked)
		}
	}
}

func TestClips(t *testing.T) {
	const text = "one two three four"
	for got, want := range map[string]string{
		prose.Clip(text, 10): "one two…", prose.ClipStart(text, 10): "…three four", prose.ClipMiddle(text, 9): "one…e four",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzSplittingAndClippingLoseNothingUnsaid(f *testing.F) {
	for i, text := range testdraw.Mutants("One, e.g. é. Two?\n1. 一。二\n\n- fi\u200ble", 200) {
		f.Add(text, uint8(i%50))
	}
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		sentences := slices.Collect(prose.Sentences(text))
		if strings.Join(sentences, "") != text || slices.Contains(sentences, "") {
			t.Errorf("%q has the sentences %q", text, sentences)
		}
		text = strings.ToValidUTF8(text, "?")
		for _, clip := range []func(string, int) string{prose.Clip, prose.ClipStart, prose.ClipMiddle} {
			got := clip(text, int(limit))
			saysSo := got == text || len(text) > int(limit) && strings.Contains(got, "…")
			if !saysSo || !utf8.ValidString(got) || len(got) > int(limit)+len("…") {
				t.Errorf("%q is clipped to %q for a limit of %d", text, got, limit)
			}
		}
	})
}
