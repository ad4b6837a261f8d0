package gateway

import (
	"crypto/rand"
	"fmt"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/mcpctl/mcpctl/internal/exact"
)

const (
	longestString = 1000 // characters
	largestObject = 2000 // bytes
	previewLength = 700  // characters, which leaves room for the note

	artifactTool       = "mcpctl_artifact"
	artifactDefinition = `{
		"name": "` + artifactTool + `",
		"description": "Fetches a value that was shortened or replaced in an earlier result: all of it, or a part.",
		"inputSchema": {
			"type": "object",
			"properties": {
				"reference": {
					"type": "string",
					"description": "The reference from that result, which starts with artifact:"
				},
				"path": {"type": "string", "description": "A JSON pointer into the value, such as /items/0/name"},
				"offset": {
					"type": "integer",
					"minimum": 0,
					"description": "The first element of an array, or else the first character, to return"
				},
				"length": {"type": "integer", "minimum": 1, "description": "How many elements or characters to return"}
			},
			"required": ["reference"],
			"additionalProperties": false
		},
		"annotations": {"readOnlyHint": true, "openWorldHint": false}
	}`
)

// shorten keeps the shape that clients need: content blocks stay blocks, and images and audio stay whole.
func (s *store) shorten(v *visit, result *exact.Node) *exact.Node {
	var taken []artifact
	if content, _ := exact.Parse(result.Get("content").JSON(), exact.Lenient); content.Kind() == '[' {
		blocks := make([]*exact.Node, len(content.Children))
		for i, block := range content.Children {
			blocks[i] = block
			for _, text := range []*exact.Node{block.Get("text"), block.At("/resource/text")} {
				if text.Kind() == '"' {
					blocks[i] = blocks[i].Replace(text, shrink(text, &taken))
				}
			}
		}
		result = result.With("content", exact.Array(blocks...))
	}
	if structured, _ := exact.Parse(result.Get("structuredContent").JSON(), exact.Lenient); structured != nil {
		result = result.With("structuredContent", shrink(structured, &taken))
	}
	s.keep(v, taken)
	return result
}

// shrink replaces the innermost large values first, so that their small siblings stay in view.
func shrink(n *exact.Node, taken *[]artifact) *exact.Node {
	take := func() string {
		reference := "artifact:" + rand.Text()
		*taken = append(*taken, artifact{reference, n.Raw})
		return reference
	}
	if len(n.Raw) <= longestString {
		return n
	}
	if text := n.Text(); utf8.RuneCountInString(text) > longestString {
		return exact.String(fmt.Sprintf("%s… [shortened from %d characters; %s returns the rest of %s]",
			cut(text, 0, previewLength), utf8.RuneCountInString(text), artifactTool, take())).Named(n.Name)
	}
	if len(n.Children) == 0 {
		return n
	}

	before := len(*taken)
	children := make([]*exact.Node, len(n.Children))
	for i, c := range n.Children {
		children[i] = shrink(c, taken)
	}
	shrunk := exact.Object(children...)
	shape := fmt.Sprintf("an object with %d members", len(children))
	if n.Kind() == '[' {
		shrunk = exact.Array(children...)
		shape = fmt.Sprintf("an array of %d elements", len(children))
	}
	if len(shrunk.Raw) <= largestObject {
		return shrunk.Named(n.Name)
	}
	*taken = (*taken)[:before] // it goes as a whole, so its parts need no references
	start := string(n.Raw[:min(len(n.Raw), previewLength)])
	return exact.Object(
		exact.String(take()).Named("reference"),
		exact.String(fmt.Sprintf("%s, %d bytes; %s returns it", shape, len(n.Raw), artifactTool)).Named("replaces"),
		exact.String(cut(start, 0, previewLength/4)+"…").Named("starts"),
	).Named(n.Name)
}

// cut returns length characters from offset on, or all the rest if length is 0.
func cut(text string, offset, length uint) string {
	skip := func(s string, n uint) int {
		for i := range s {
			if n == 0 {
				return i
			}
			n--
		}
		return len(s)
	}
	text = text[skip(text, offset):]
	if length > 0 {
		text = text[:skip(text, length)]
	}
	return text
}

// fetch answers a call of [artifactTool].
func (s *store) fetch(v *visit, arguments []byte) *exact.Node {
	var request struct {
		Reference string `json:"reference"`
		Path      string `json:"path"`
		Offset    uint   `json:"offset"`
		Length    uint   `json:"length"`
	}
	if err := json.Unmarshal(arguments, &request, json.RejectUnknownMembers(true)); err != nil {
		return toolError("Error: the arguments are reference, and optionally path, offset and length. " +
			"A corrected call can succeed.")
	}
	stored := s.get(v, request.Reference)
	if stored == nil {
		return toolError("Error: there is no such reference. Older ones are dropped: call the original tool again.")
	}
	value, _ := exact.Parse(stored, exact.Lenient)
	value = value.At(request.Path)
	switch value.Kind() {
	case 0:
		return toolError("Error: the value has nothing at that path. A corrected call can succeed.")
	case '"':
		return exact.Object(textContent(cut(value.Text(), request.Offset, request.Length)))
	case '[':
		elements := value.Children[min(request.Offset, uint(len(value.Children))):]
		if request.Length > 0 {
			elements = elements[:min(request.Length, uint(len(elements)))]
		}
		return exact.Object(textContent(string(exact.Array(elements...).Raw)))
	}
	return exact.Object(textContent(cut(string(value.Raw), request.Offset, request.Length)))
}
