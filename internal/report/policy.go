package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/mcpctl/mcpctl/internal/exact"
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
	if p.MaxTimeout > p.Timeout {
		parts = append(parts, "up to "+p.MaxTimeout.String()+" with progress")
	}
	if p.Confirm {
		parts = append(parts, "each call confirmed")
	}
	if p.Groups != nil {
		parts = append(parts, "only for groups "+string(exact.Compact(exact.Marshal(p.Groups))))
	}
	if p.Expires != "" {
		parts = append(parts, "until "+string(p.Expires))
	}
	if p.SkipValidation {
		parts = append(parts, "schemas not checked")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Arguments)) {
		parts = append(parts, Name(name)+" "+p.Arguments[name].String())
	}
	if p.Reason != "" {
		parts = append(parts, "reason "+string(exact.Compact(exact.Marshal(p.Reason))))
	}
	return strings.Join(parts, ", ")
}
