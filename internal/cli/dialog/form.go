package dialog

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/schema/validate"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// margin keeps a server's lines from passing for ours.
const margin = "  | "

// fill has the person fill in a form. It returns nil if they decline.
func (d *Dialog) fill(ctx context.Context, q mcpclient.Question) json.RawMessage {
	request, _ := exact.Parse(q.Params) // the gate has parsed it
	fmt.Fprintf(d.Prompts, "The server %s asks:\n%s\n", q.Server, hidden.Lines(margin, request.Get("message").Text()))
	line, _ := d.ask(ctx, `Type "yes" to answer, or anything else to decline: `)
	if strings.TrimSpace(line) != "yes" {
		return nil
	}
	form := request.Get("requestedSchema")
	var content []*exact.Node
	for _, field := range schema.Parameters(form) {
		value, ok := d.field(ctx, field, form.Get("properties").Get(field.Name))
		if !ok {
			return nil
		}
		content = append(content, value.Named(field.Name))
	}
	return exact.Object(content...).Raw
}

// field asks until it has a value that fits. The value is nil for a field that is left empty.
func (d *Dialog) field(ctx context.Context, field schema.Parameter, terms *exact.Node) (value *exact.Node, ok bool) {
	if field.Description != "" {
		fmt.Fprintln(d.Prompts, hidden.Lines(margin, field.Description))
	}
	validator, unusable := validate.Compile(terms, validate.Input)
	for {
		line, ok := d.ask(ctx, margin+hidden.Escape(label(field, terms))+": ")
		switch {
		case !ok:
			return nil, false
		case line == "" && !field.Required:
			return nil, true
		case line == "":
			continue
		}
		value := field.Read(line)
		if unusable != nil {
			return value, true // the server will judge it
		}
		problem := validator.Validate(value)
		if problem == nil {
			return value, true
		}
		fmt.Fprintln(d.Prompts, "That does not fit:", hidden.Escape(problem.Error()))
	}
}

// label says what a field takes, as in `size (one of "s", "m"; default "m")`.
func label(field schema.Parameter, terms *exact.Node) string {
	takes := strings.Join(field.Types, " or ")
	if list := choices(terms); list != "" {
		takes = "one of " + list
	} else if list := choices(terms.Get("items")); list != "" {
		takes = "a JSON list of " + list
	} else if takes == "boolean" {
		takes = "true or false"
	}
	if field.Default != nil {
		takes += "; default " + string(exact.Compact(field.Default.Raw))
	} else if !field.Required {
		takes += "; optional"
	}
	return fmt.Sprintf("%s (%s)", field.Name, strings.TrimPrefix(takes, "; "))
}

// choices lists the values of an enum, in either of the forms that the protocol has for one.
func choices(terms *exact.Node) string {
	var values []string
	for _, value := range terms.Get("enum").Elements() {
		values = append(values, string(value.Raw))
	}
	for _, choice := range slices.Concat(terms.Get("oneOf").Elements(), terms.Get("anyOf").Elements()) {
		values = append(values, string(choice.Get("const").JSON()))
	}
	return strings.Join(values, ", ")
}
