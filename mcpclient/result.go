package mcpclient

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A Result is a tool's answer.
type Result struct {
	// Raw is the complete result as the server sent it, unknown members included.
	Raw json.RawMessage
	// IsError is true if the tool reports that it failed.
	IsError bool
	// Redacted is true if a credential in Raw was replaced by its reference.
	Redacted bool
}

// Texts returns the text of each text block of the content.
func (r *Result) Texts() []string {
	var texts []string
	_ = exact.Read(exact.Lookup(r.Raw, "content"), func(reader *exact.Reader) error { // no array, no text
		_, err := reader.Array(func() error {
			block, err := reader.Value()
			if exact.Text(exact.Lookup(block, "type")) == "text" {
				texts = append(texts, exact.Text(exact.Lookup(block, "text")))
			}
			return err
		})
		return err
	}, exact.Lenient)
	return texts
}

// Text returns all the text blocks, with a newline between each two.
func (r *Result) Text() string { return strings.Join(r.Texts(), "\n") }

// FirstText returns the first text block, or "" if there is none.
func (r *Result) FirstText() string { return append(r.Texts(), "")[0] }

// Structured returns the structured content, or nil if there is none.
func (r *Result) Structured() json.RawMessage {
	return exact.Lookup(r.Raw, "structuredContent")
}

// Progress is a tool's report on a call that is under way.
type Progress struct {
	Progress float64 `json:"progress"`
	Total    float64 `json:"total,omitempty"`
	Message  string  `json:"message,omitempty"`
}

type progressKey struct{}

// WithProgress returns a context that makes [Client.Call] ask for progress, and
// pass it to report on the calling goroutine.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

func (c *connection) progress(ctx context.Context) func(params []byte) {
	report, wanted := ctx.Value(progressKey{}).(func(Progress))
	if !wanted {
		return nil
	}
	return func(params []byte) {
		var p Progress
		if params, _ = c.secrets.JSON(params); json.Unmarshal(params, &p) == nil {
			report(p)
		}
	}
}
