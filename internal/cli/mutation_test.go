package cli

import (
	"slices"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
)

// A value that is meant to name some tools never makes all available, and is kept as it is or refused.
func FuzzOnlyTrueAllowsEveryMutation(f *testing.F) {
	for _, value := range append(testdraw.Mutants("files.*/write_*", 40), "", "t", "T", "TRUE", "true", "1", "0", "a,b") {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		var m mutable
		err := m.Set(value)
		var only []string
		if err == nil && !slices.Contains([]string{"true", "1", "false", "0"}, value) {
			only = []string{value}
		}
		if m.all != (value == "true" || value == "1") || !slices.Equal(m.only, only) {
			t.Errorf("%q gives %+v, %v", value, m, err)
		}
	})
}
