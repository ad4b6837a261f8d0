// Package dialog gives a call what it needs from its caller: from what was prepared, or from a person at a terminal.
package dialog

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// A Dialog serves one call.
type Dialog struct {
	// Forms are the content for the forms that the server sends, in order. null declines one.
	Forms []json.RawMessage
	// Roots are absolute folders.
	Roots []string
	// Terminal is nil if there is nobody to ask. Prompts gets what is put to the person.
	Terminal io.Reader
	Prompts  io.Writer

	lines chan string // from Terminal, which is not read until there is a question
	abort context.CancelCauseFunc
}

// Context returns the context for the call, and what releases it.
func (d *Dialog) Context(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, d.abort = context.WithCancelCause(ctx)
	var inputs []state.Input
	if d.Terminal != nil || len(d.Forms) > 0 {
		inputs = append(inputs, state.Elicitation)
	}
	if len(d.Roots) > 0 {
		inputs = append(inputs, state.Roots)
	}
	if d.Terminal != nil {
		ctx = mcpclient.WithConfirm(ctx, d.confirm)
	}
	if inputs != nil {
		ctx = mcpclient.WithAnswers(ctx, d.answer, inputs...)
	}
	return ctx, func() { d.abort(nil) }
}

func (d *Dialog) confirm(ctx context.Context, tool mcpclient.Tool, arguments json.RawMessage) (bool, error) {
	fmt.Fprintf(d.Prompts, "%s/%s will be called with:\n%s\n\n",
		tool.Server, hidden.Escape(tool.Name), hidden.EscapeJSON(exact.Indent(arguments)))
	line, _ := d.ask(ctx, `Make this call? Only "yes" is accepted: `)
	return strings.TrimSpace(line) == "yes", nil
}

func (d *Dialog) answer(ctx context.Context, questions []mcpclient.Question) (results []json.RawMessage, err error) {
	for _, q := range questions {
		switch {
		case q.Input == state.Roots:
			results = append(results, d.roots())
		case len(d.Forms) > 0:
			if err := fits(d.Forms[0], q); err != nil {
				d.abort(err) // a server that is merely refused an answer may go on without it
				return nil, err
			}
			results = append(results, filled(d.Forms[0]))
			d.Forms = d.Forms[1:]
		case d.Terminal != nil:
			results = append(results, filled(d.fill(ctx, q)))
		default:
			return nil, &mcpclient.MissingInput{Inputs: []state.Input{q.Input}, Forwarded: true}
		}
	}
	return results, nil
}

// filled returns the result for a form's content, where null declines.
func filled(content json.RawMessage) json.RawMessage {
	if exact.Shallow(content).Kind() != '{' {
		return []byte(`{"action":"decline"}`)
	}
	return fmt.Appendf(nil, `{"action":"accept","content":%s}`, content)
}

// CheckForm says what is wrong with a member of [Dialog.Forms].
func CheckForm(content []byte) error {
	form, err := exact.Parse(content)
	if err != nil || form.Kind() != '{' && form.Kind() != 'n' {
		return errors.New(`an answer is a JSON object such as {"name": "value"}, or null to decline`)
	}
	return nil
}

func (d *Dialog) roots() json.RawMessage {
	type root struct {
		URI string `json:"uri"`
	}
	var roots []root
	for _, folder := range d.Roots {
		path := "/" + strings.TrimPrefix(filepath.ToSlash(folder), "/") // a drive needs one before it too
		roots = append(roots, root{(&url.URL{Scheme: "file", Path: path}).String()})
	}
	return exact.Marshal(map[string][]root{"roots": roots})
}

// ask returns the next line that is typed. ok is false at the end of input, or of ctx.
func (d *Dialog) ask(ctx context.Context, prompt string) (line string, ok bool) {
	if d.lines == nil {
		d.lines = make(chan string)
		rescue.Then(d.read, func(error) { close(d.lines) })
	}
	fmt.Fprint(d.Prompts, prompt)
	select {
	case line, ok = <-d.lines:
	case <-ctx.Done():
	}
	if !ok {
		fmt.Fprintln(d.Prompts)
	}
	return line, ok
}

// read lasts as long as the command, because a read of a terminal cannot be interrupted.
func (d *Dialog) read() error {
	lines := bufio.NewScanner(d.Terminal)
	for lines.Scan() {
		d.lines <- lines.Text()
	}
	return lines.Err()
}
