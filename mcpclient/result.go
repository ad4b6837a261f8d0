package mcpclient

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/session"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// A Result is a tool's answer, or a prompt, a resource or a completion.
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

// checkResult returns an error unless a result is within the policy, and can be read.
func (a *approval) checkResult(result session.Result) error {
	if size := int64(len(result.Raw)); size > a.Policy.MaxOutput {
		return failure(StatusUncertain, "the result of %s has %s bytes, and its max_output is %s",
			a.address, humanize.Comma(size), humanize.Comma(a.Policy.MaxOutput)).advise(mayHaveRun)
	}
	if err := exact.CheckDepth(result.Raw); err != nil {
		return failure(StatusUncertain, "the result of %s cannot be used: %v", a.address, err).advise(mayHaveRun)
	}
	if result.Members == nil {
		return failure(StatusUncertain, "the result of %s is not a JSON object with distinct members", a.address).
			advise(mayHaveRun)
	}
	return nil
}

func isComplete(result map[string][]byte) bool {
	if kind := result["resultType"]; kind != nil && exact.Text(kind) != "complete" {
		return false
	}
	return result["content"] != nil || result["task"] == nil && result["inputRequests"] == nil
}

func (a *approval) checkStructured(content []byte, secrets *secret.Redactor) *Error {
	output, _ := a.output() // its error has refused the call
	if output == nil {
		return nil
	}
	if content == nil {
		return failure(StatusUncertain,
			"the result of %s lacks the structured content that its output schema promises", a.address)
	}
	structured, err := exact.Parse(content)
	if err == nil {
		err = output.Validate(structured)
	}
	if err == nil {
		return nil
	}
	// The verdict quotes values, cut and escaped, so it is given only if they hold no secret.
	details := hidden.Escape(err.Error())
	if secrets.Within(content) {
		details = "the details are withheld, because it holds a credential"
	}
	return failure(StatusUncertain, "the result of %s does not fit its locked output schema", a.address).
		because(errors.New(details))
}

// mentionsDenial reports whether a tool's error reads like the kernel's refusal of a file. It decides only a hint.
func mentionsDenial(text string) bool {
	// A blocked host has a report of its own. These are the words of Node.js and of Go for one.
	text = strings.NewReplacer("connect eacces", "", "connect: permission denied", "").Replace(strings.ToLower(text))
	return slices.ContainsFunc([]string{"eacces", "eperm", "permission denied", "not permitted"}, func(sign string) bool {
		return strings.Contains(text, sign)
	})
}
