package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/mcpctl/mcpctl/state"
)

// Policy describes a policy in one line.
func Policy(p state.Policy) string {
	parts := []string{"no effects"}
	if p.Undecided {
		parts[0] = "effects undecided, so taken for a mutation"
	} else if len(p.Effects) > 0 {
		parts[0] = "effects " + strings.Trim(fmt.Sprint(p.Effects), "[]")
	}
	size := humanize.IBytes(uint64(p.MaxOutput))
	if p.MaxOutput%1000 == 0 {
		size = humanize.Bytes(uint64(p.MaxOutput))
	}
	parts = append(parts, "timeout "+p.Timeout.String(), "output up to "+size)
	if p.SkipValidation {
		parts = append(parts, "schemas not checked")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Arguments)) {
		parts = append(parts, Name(name)+" "+p.Arguments[name].String())
	}
	return strings.Join(parts, ", ")
}
