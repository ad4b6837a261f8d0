package validate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/mcpctl/mcpctl/internal/text/prose"
)

// problems words the library's verdict in one line. Its own order is random.
func problems(err error) error {
	const most = 8
	verdict, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	var lines []string
	complete := true
	for queue := []*jsonschema.ValidationError{verdict}; len(queue) > 0; queue = queue[1:] {
		switch e := queue[0]; {
		case e == errOmitted:
			complete = false
		case len(e.Causes) == 0:
			lines = append(lines, describe(e))
		default:
			queue = append(queue, e.Causes...)
		}
	}
	slices.Sort(lines)
	lines = slices.Compact(lines)
	switch {
	case !complete:
		lines = append(lines[:min(len(lines), most)], "and more")
	case len(lines) > most:
		lines = append(lines[:most], fmt.Sprintf("and %d more", len(lines)-most))
	}
	return errors.New(strings.Join(lines, "; "))
}

// describe words an error that has no causes.
func describe(e *jsonschema.ValidationError) string {
	const longest = 300
	if extra, ok := e.ErrorKind.(*kind.AdditionalProperties); ok {
		slices.Sort(extra.Properties)
	}
	return prose.Clip(strings.ReplaceAll(strings.TrimPrefix(e.Error(), "at '': "), location, ""), longest)
}
