package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/prose"
)

// The ranks of what breaks. What gives no error leads.
const (
	breaksSilently = iota
	breaksEveryCall
	breaksSomeCalls
	breaksReaders
)

// breaks adds what the details of a tool mean for calls that worked.
func (h *highlighter) breaks(details []Detail) {
	type told struct{ message, parameter string }
	seen := make(map[told]bool)
	for _, d := range details {
		kind, message, rank := consequence(d)
		if message == "" {
			continue
		}
		parameter := parameterAt(d.Path)
		if !seen[told{message, parameter}] {
			seen[told{message, parameter}] = true
			added := h.add(kind, d.Path, message)
			added.Parameter = parameter
			added.rank = rank
			if d.Rule == toolRenamed.ID || d.Rule == parameterRenamed.ID {
				added.RenamedFrom = prose.Clip(exact.Text(d.Before), longestName)
			}
		}
	}
}

// consequence returns no message for a detail that leaves calls as they were.
func consequence(d Detail) (kind HighlightKind, message string, rank int) {
	switch {
	case d.Rule == hintLessSafe.ID && d.Path == "/annotations/readOnlyHint":
		return Destroys, "no longer claims to be read-only", 0
	case d.Rule == hintLessSafe.ID && d.Path == "/annotations/openWorldHint":
		return Network, "no longer claims to stay off the open network", 0
	case !d.Breaking, d.Rule == hintLessSafe.ID:
		return "", "", 0
	case strings.HasPrefix(d.Path, "/outputSchema"):
		return Breaks, "returns results of another shape", breaksReaders
	}
	switch d.Rule {
	case defaultChanged.ID:
		return Breaks, fmt.Sprintf("now defaults to %s, not %s", short(d.After), short(d.Before)), breaksSilently
	case defaultAdded.ID, defaultRemoved.ID:
		return Breaks, "gains or loses a default", breaksSomeCalls
	case toolRemoved.ID:
		return Breaks, "is gone", breaksEveryCall
	case toolRenamed.ID:
		return Breaks, "has a new name", breaksEveryCall
	case parameterRenamed.ID:
		return Breaks, "has a new name for a parameter", breaksEveryCall
	case requiredAdded.ID, parameterRequired.ID:
		return Breaks, "now requires a parameter", breaksEveryCall
	case parameterRemoved.ID:
		return Breaks, "no longer takes a parameter", breaksSomeCalls
	}
	return Breaks, "refuses some calls that it took", breaksSomeCalls
}

// parameterAt returns the innermost property of an input schema that a pointer leads through, or "".
func parameterAt(pointer string) (name string) {
	if !strings.HasPrefix(pointer, "/inputSchema/") {
		return ""
	}
	tokens := slices.Collect(jsontext.Pointer(pointer).Tokens())
	for i := 0; i+1 < len(tokens); i++ {
		if tokens[i] == "properties" {
			i++
			name = tokens[i]
		}
	}
	return prose.Clip(name, longestName)
}

// short returns the start of a value, as JSON.
func short(value []byte) string { return prose.Clip(string(exact.Compact(value)), longestName) }
