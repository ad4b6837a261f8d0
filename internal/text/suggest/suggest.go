// Package suggest finds the name that a misspelling was meant to be.
package suggest

import (
	"fmt"
	"iter"
	"strings"

	"github.com/agext/levenshtein"
)

// Hint returns ` Did you mean "x"?` for the closest of names, or "" if none is close.
func Hint[S ~string](given string, names iter.Seq[S]) string {
	const longest = 200 // the distance costs the square of this
	best := ""
	bestDistance := min(3, len(given)/2+1) // a suggestion must be closer than this
	for s := range names {
		name := string(s)
		if max(len(name)-len(given), len(given)-len(name)) > bestDistance || len(name) > longest {
			continue
		}
		distance := levenshtein.Distance(strings.ToLower(given), strings.ToLower(name), nil)
		// A tie goes to the first in the alphabet, since names may come in any order.
		winsTie := distance == bestDistance && best != "" && name < best
		if name != given && (distance < bestDistance || winsTie) {
			best = name
			bestDistance = distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" Did you mean %q?", best)
}
