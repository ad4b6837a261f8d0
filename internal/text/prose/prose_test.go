package prose_test

import (
	"slices"
	"strings"
	"testing"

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
