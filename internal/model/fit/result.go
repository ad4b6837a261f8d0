package fit

import (
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/state"
)

// The revisions that brought new kinds of content.
const (
	withAudio = "2025-03-26"
	withLinks = "2025-06-18" // and structured content
)

// ToolResult fits the result of a call to a revision, and to the definition with which the tool is listed.
// One level of the result has to be read, as by [exact.Shallow]. Without a revision it is fitted to 2025-11-25.
func ToolResult(result *exact.Node, revision string, listed state.Definition) *exact.Node {
	result = shape(resultShape).fit(new(fitting), result)
	content := list(result.Get("content"), func(b *exact.Node) *exact.Node { return block(b, revision) })

	structured := result.Get("structuredContent")
	hasSchema := func() bool { return exact.Lookup(listed, "outputSchema") != nil }
	kept := structured
	switch {
	case structured == nil:
	case result.Get("isError").Kind() == 't' && hasSchema():
		kept = nil // the gate has not checked it, and the TypeScript client would report that in place of the error
	case structured.Kind() == '{' || revision >= wire.Stateless:
	case structured.Kind() == 'n' && !hasSchema():
		kept = nil
	default:
		kept = exact.Object(structured.Named(wrapper))
	}
	if !isAbsent(structured) && (kept == nil || lacks(revision, withLinks)) {
		content = withAsText(content, structured)
	}
	return with(with(result, "content", content), "structuredContent", kept)
}

// withAsText adds structured content that the client would not see, unless a block of text has it already.
func withAsText(content, structured *exact.Node) *exact.Node {
	blocks, _ := exact.Parse(content.Raw, exact.Lenient)
	value, _ := exact.Parse(structured.Raw, exact.Lenient)
	hasIt := func(b *exact.Node) bool {
		parsed, _ := exact.Parse([]byte(b.Get("text").Text()), exact.Lenient)
		isOnlyMember := len(value.Members()) == 1 && exact.Equal(value.Children[0], b.Get("text"))
		return isOnlyMember || exact.Equal(parsed, value)
	}
	if slices.ContainsFunc(blocks.Children, hasIt) {
		return content
	}
	return exact.Array(append(blocks.Children, textBlock(string(structured.Raw)))...)
}

// PromptResult fits the messages of a prompt to a revision.
func PromptResult(result *exact.Node, revision string) *exact.Node {
	return withList(result, "messages", func(message *exact.Node) *exact.Node {
		if oneOf("user", "assistant")(nil, message.Get("role")) == nil {
			message = message.With("role", exact.String("user")) // there is no other, such as system
		}
		return with(message, "content", block(message.Get("content"), revision))
	})
}

// ResourceResult fits the contents of a resource to what clients of every revision take.
func ResourceResult(result *exact.Node) *exact.Node {
	return withList(result, "contents", func(contents *exact.Node) *exact.Node {
		return shape(contentsShape).fit(new(fitting), contents)
	})
}

// withList fits a result that is one list, unless it is none or asks for input.
func withList(result *exact.Node, member string, fit func(*exact.Node) *exact.Node) *exact.Node {
	if result == nil || result.Get("resultType").Text() == "input_required" {
		return result
	}
	result = shape(resultShape).fit(new(fitting), result)
	return with(result, member, list(result.Get(member), fit))
}

func resultShape(member string) rule {
	switch member {
	case "isError":
		return flag
	case "description", "_meta":
		return sharedShape(member)
	}
	return nil
}

func contentsShape(member string) rule {
	switch member {
	case "mimeType", "text", "blob":
		return text
	case "_meta":
		return sharedShape(member)
	}
	return nil
}

// list returns an unread member as an array of fitted elements. It returns the member itself if nothing changes.
func list(member *exact.Node, fit func(*exact.Node) *exact.Node) *exact.Node {
	parsed, _ := exact.Parse(member.JSON(), exact.Lenient)
	switch {
	case isAbsent(parsed) || parsed.IsEmpty() && parsed.Kind() == '{':
		return exact.Array()
	case parsed.Kind() != '[':
		return exact.Array(fit(parsed))
	}
	if fitted := parsed.Map(fit); fitted != parsed {
		return fitted
	}
	return member
}

func lacks(revision, since string) bool { return revision != "" && revision < since }

// block returns one block of content in a kind that the revision has. What fits none becomes its JSON, as text.
func block(written *exact.Node, revision string) *exact.Node {
	if written.Kind() == '"' {
		return textBlock(written.Text())
	}
	f := new(fitting)
	b := shape(resourceShape).fit(f, written)
	has := func(n *exact.Node, member string) bool { return n.Get(member).Kind() == '"' }
	isMedia := has(b, "data") && has(b, "mimeType")
	switch kind := b.Get("type").Text(); {
	case kind == "text" && has(b, "text"), kind == "image" && isMedia:
		return b
	case kind == "audio" && isMedia && lacks(revision, withAudio):
		blob := exact.Object(exact.String("mcpctl:audio").Named("uri"), b.Get("mimeType"), b.Get("data").Named("blob"))
		return exact.Object(exact.String("resource").Named("type"), blob.Named("resource"), b.Get("annotations"))
	case kind == "audio" && isMedia:
		return b
	case kind == "resource_link" && has(b, "uri") && !lacks(revision, withLinks):
		return named(b, "uri")
	case kind == "resource":
		contents := shape(contentsShape).fit(f, b.Get("resource"))
		if has(contents, "uri") && (has(contents, "text") || has(contents, "blob")) {
			return with(b, "resource", contents)
		}
	}
	return textBlock(string(written.JSON()))
}

func textBlock(text string) *exact.Node {
	return exact.Object(exact.String("text").Named("type"), exact.String(text).Named("text"))
}
