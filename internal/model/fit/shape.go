package fit

import (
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
		if fitted == nil && !isAbsent(member) && !member.IsEmpty() {
			f.omit(`the invalid member "` + member.Name + `"`)
		}
		return fitted
	})
}
