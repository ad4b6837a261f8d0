package schema

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// withRepaired adds to the differences between two schemas as they are written what only their repair shows,
// such as that a new property says "required": true. The gate validates against the repaired ones.
func withRepaired(found []Difference, before, after *exact.Node) []Difference {
	if len(found) == 0 {
		return nil
	}
	old, now := Repair(before), Repair(after)
	if old == before && now == after {
		return found
	}
	written := make(map[string]int)            // the place in found of a difference at each path
	bounded := make(map[jsontext.Pointer]bool) // the subschemas in which a bound differs
	recorded := directionOf(found)
	for i, d := range found {
		written[d.Path] = i
		if d.Subject == Bound {
			bounded[jsontext.Pointer(d.Path).Parent()] = true
		}
	}
	for _, d := range compareAsWritten(old, now) {
		i, isShown := written[d.Path]
		switch {
		case d.Unused || d.Direction == 0:
		case d.Subject == Bound && bounded[jsontext.Pointer(d.Path).Parent()]: // a repair can make two of one
		case isShown && found[i].Subject == Property && d.Subject == Required:
			found[i].Subject = Required
			found[i].Direction |= d.Direction
		case d.Direction&^recorded == 0:
		case isShown && found[i].Direction != 0 && !found[i].Unused:
			found[i].Direction |= d.Direction
		default:
			d.Path = writtenPart(d.Path, before, after)
			found = append(found, d)
		}
	}
	return found
}

// writtenPart returns as much of a pointer as leads to something in either schema.
func writtenPart(pointer string, before, after *exact.Node) string {
	p := jsontext.Pointer(pointer)
	for p != "" && before.At(string(p)) == nil && after.At(string(p)) == nil {
		p = p.Parent()
	}
	return string(p)
}
