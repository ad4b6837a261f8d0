package fit

import (
	"slices"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// needing is the rule for an object that is nothing without one member.
func needing(member string, s shape) rule {
	return func(f *fitting, object *exact.Node) *exact.Node {
		if object.Get(member).Kind() != '"' {
			return nil
		}
		return s.fit(f, object)
	}
}

// listOf also takes a lone element, which R and PowerShell write for a list of one.
func listOf(element rule) rule {
	return func(f *fitting, list *exact.Node) *exact.Node {
		if list.Kind() != '[' {
			if lone := element(f, list); lone != nil {
				return exact.Array(lone)
			}
			return nil
		}
		return list.Map(func(e *exact.Node) *exact.Node {
			fitted := element(f, e)
			if fitted == nil {
				f.omit(`an invalid element of "` + list.Name + `"`)
			}
			return fitted
		})
	}
}

func onlyIf(valid bool, n *exact.Node) *exact.Node {
	if !valid {
		return nil
	}
	return n
}

func oneOf(values ...string) rule {
	return func(_ *fitting, n *exact.Node) *exact.Node { return onlyIf(slices.Contains(values, n.Text()), n) }
}

func text(_ *fitting, n *exact.Node) *exact.Node { return onlyIf(n.Kind() == '"', n) }

func flag(_ *fitting, n *exact.Node) *exact.Node {
	return onlyIf(n.Kind() == 't' || n.Kind() == 'f', n)
}

func quotedFlag(f *fitting, n *exact.Node) *exact.Node {
	if value := n.Text(); value == "true" || value == "false" {
		return &exact.Node{Raw: []byte(value)}
	}
	return flag(f, n)
}

func fraction(_ *fitting, n *exact.Node) *exact.Node {
	value, valid := n.Number()
	return onlyIf(valid && value.Sign() >= 0 && value.Num().Cmp(value.Denom()) <= 0, n)
}

// size writes 12.0 as 12, since Go takes only that for an integer.
func size(_ *fitting, n *exact.Node) *exact.Node {
	value, valid := n.Number()
	switch {
	case !valid || !value.IsInt() || !value.Num().IsInt64():
		return nil
	case value.RatString() == string(n.Raw):
		return n
	}
	return &exact.Node{Raw: []byte(value.RatString())}
}

// timestamp takes only a time with its zone. Go's parser lets more pass than the TypeScript client's.
func timestamp(_ *fitting, n *exact.Node) *exact.Node {
	written := n.Text()
	parsed, err := time.Parse(time.RFC3339, written)
	const seconds = "2006-01-02T15:04:05"
	_, offset := parsed.Zone()
	isStrict := strings.HasPrefix(written, parsed.Format(seconds)) && !strings.Contains(written, ",") &&
		!strings.HasSuffix(written, ":60") && time.Duration(max(offset, -offset))*time.Second < 24*time.Hour
	return onlyIf(err == nil && isStrict, n)
}

// iconSizes also reads "48x48 96x96", as a draft of 2025-11-25 had it.
func iconSizes(f *fitting, n *exact.Node) *exact.Node {
	if n.Kind() != '"' {
		return listOf(text)(f, n)
	}
	var sizes []*exact.Node
	for size := range strings.FieldsSeq(n.Text()) {
		sizes = append(sizes, exact.String(size))
	}
	return exact.Array(sizes...)
}
