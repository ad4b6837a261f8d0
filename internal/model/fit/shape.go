package fit

import (
	"slices"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A rule returns a value as clients take it, or nil if they take nothing like it.
type rule func(*fitting, *exact.Node) *exact.Node

// A shape has the rule for each member of an object that a client checks, and nil for any other.
type shape func(member string) rule

func toolShape(member string) rule {
	switch member {
	case "annotations":
		return shape(hintsShape).fit
	case "execution":
		return shape(executionShape).fit
	}
	return sharedShape(member)
}

// hintsShape repairs nothing: a hint that is left out falls back to the default, which claims the least safety.
func hintsShape(member string) rule {
	switch member {
	case "title":
		return text
	case "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint":
		return flag
	}
	return nil
}

func executionShape(member string) rule {
	if member == "taskSupport" {
		return oneOf("forbidden", "optional")
	}
	return nil
}

func promptShape(member string) rule {
	if member == "arguments" {
		return listOf(needing("name", argumentShape))
	}
	return sharedShape(member)
}

func argumentShape(member string) rule {
	switch member {
	case "name", "title", "description":
		return text
	case "required":
		return quotedFlag
	}
	return nil
}

// resourceShape is also that of a template, and of a block of content.
func resourceShape(member string) rule {
	switch member {
	case "mimeType":
		return text
	case "size":
		return size
	case "annotations":
		return shape(annotationsShape).fit
	}
	return sharedShape(member)
}

func annotationsShape(member string) rule {
	switch member {
	case "audience":
		return listOf(oneOf("user", "assistant"))
	case "priority":
		return fraction
	case "lastModified":
		return timestamp
	}
	return nil
}

func sharedShape(member string) rule {
	switch member {
	case "title", "description":
		return text
	case "icons":
		return listOf(needing("src", iconShape))
	case "_meta":
		return shape(func(string) rule { return nil }).fit
	}
	return nil
}

func iconShape(member string) rule {
	switch member {
	case "src", "mimeType":
		return text
	case "sizes":
		return iconSizes
	case "theme":
		return oneOf("light", "dark")
	}
	return nil
}

// fit is the rule for an object of that shape.
func (s shape) fit(f *fitting, object *exact.Node) *exact.Node {
	if object.Kind() != '{' {
		return nil
	}
	return object.Map(func(member *exact.Node) *exact.Node {
		check := s(member.Name)
		if check == nil {
			return member
		}
		fitted := check(f, member)
		if fitted == nil && !isAbsent(member) && !isEmpty(member) {
			f.omit(`the invalid member "` + member.Name + `"`)
		}
		return fitted
	})
}

// isEmpty reports whether n is {} or []. PHP, Lua and R have one value for both.
func isEmpty(n *exact.Node) bool { return (n.Kind() == '{' || n.Kind() == '[') && len(n.Children) == 0 }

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
