package glob_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/text/glob"
)

func TestASetAgreesWithRegularExpressions(t *testing.T) {
	testdraw.Check(t, 1000, func(t *rapid.T) {
		patterns := rapid.SliceOfDistinct(rapid.StringMatching(`[ab*]{1,4}`), rapid.ID).Draw(t, "patterns")
		name := rapid.StringMatching(`[ab]{0,5}`).Draw(t, "name")
		var want []string
		for _, pattern := range patterns {
			if regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*") + "$").MatchString(name) {
				want = append(want, pattern)
			}
		}
		slices.Sort(want)
		if got := glob.NewSet(slices.Values(patterns)).Matching(name); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
