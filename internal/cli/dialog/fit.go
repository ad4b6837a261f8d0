package dialog

import (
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

// fits says why a prepared answer is not one to a form. Many servers do not check, and take a default for a
// field whose name is misspelt.
func fits(content json.RawMessage, q mcpclient.Question) error {
	answer, _ := exact.Parse(content)   // CheckForm has parsed it
	request, _ := exact.Parse(q.Params) // the gate has parsed it
	form := request.Get("requestedSchema")
	if answer.Kind() != '{' || form.Get("properties") == nil {
		return nil
	}
	if problem := misfit(answer, form); problem != "" {
		return fmt.Errorf("the answer does not fit the server's form, and was not given: %s", hidden.Escape(problem))
	}
	return nil
}

func misfit(answer, form *exact.Node) (problem string) {
	fields := schema.Parameters(form)
	var names []string
	for _, field := range fields {
		names = append(names, field.Name)
	}
	for _, value := range answer.Members() {
		if !slices.Contains(names, value.Name) {
			return fmt.Sprintf("%q is not one of its fields (%s)", value.Name, strings.Join(names, ", "))
		}
		validator, err := validate.Compile(form.Get("properties").Get(value.Name), validate.Input)
		if err != nil {
			continue // the server will judge it
		}
		if err := validator.Validate(value); err != nil {
			return fmt.Sprintf("%q: %v", value.Name, err)
		}
	}
	for _, field := range fields {
		if field.Required && answer.Get(field.Name) == nil {
			return fmt.Sprintf("%q is required", field.Name)
		}
	}
	return ""
}
