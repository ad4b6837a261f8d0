package edits_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/text/edits"
)

// common returns the length of the longest common subsequence, the slow and plain way.
func common(a, b []string) int {
	lengths := make([]int, len(b)+1)
	for _, x := range a {
		above := slices.Clone(lengths)
		for j, y := range b {
			lengths[j+1] = max(lengths[j], above[j+1])
			if x == y {
				lengths[j+1] = above[j] + 1
			}
		}
	}
	return lengths[len(b)]
}

func TestEditsGiveTheNewSequence(t *testing.T) {
	testdraw.Check(t, 500, func(t *rapid.T) {
		sequence := func() []string {
			n := testdraw.OneOf(t, 0, 1, 5, 40, 700)
			return rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c", "d"}), n, n+3).Draw(t, "sequence")
		}
		old, now := sequence(), sequence()
		var got []string
		at, kept := 0, len(old)
		for _, e := range edits.Between(old, now) {
			got = slices.Concat(got, old[at:e.Start], now[e.NewStart:e.NewEnd])
			kept -= e.End - e.Start
			at = e.End
		}
		got = append(got, old[at:]...)
		if !slices.Equal(got, now) {
			t.Fatalf("the edits give %v", got)
		}
		if len(old)+len(now) < 200 && kept != common(old, now) {
			t.Fatalf("%d strings are kept, and %d could be", kept, common(old, now))
		}
	})
}
