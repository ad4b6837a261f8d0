package mcpclient

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// Func returns one tool as a typed function. In is marshalled to the arguments by
// [encoding/json]. Out is unmarshalled from the structured content or, where there
// is none, from the first text block; a string Out then takes all the text as it is.
//
// A struct that has no field for any member of the result is an error.
// The error of a tool that fails has the tool's text as its Cause.
func Func[In, Out any](c *Client, server, tool string) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, in In) (out Out, err error) {
		arguments, err := json.Marshal(in)
		if err != nil {
			return out, failure(StatusArguments, "the arguments of %s/%s have no JSON form", server, tool).because(err)
		}
		if string(arguments) == "null" {
			arguments = nil
		}
		result, err := c.Call(ctx, server, tool, arguments)
		if e, _ := errors.AsType[*Error](err); result != nil && e != nil {
			return out, e.because(errors.New(hidden.Escape(result.Text())))
		} else if err != nil {
			return out, err
		}

		content := result.Structured()
		if text, wantsText := any(&out).(*string); wantsText && (content == nil || content[0] != '"') {
			*text = result.Text()
			return out, nil
		}
		if content == nil {
			content = []byte(result.FirstText())
		}
		if err := decode(content, &out); err != nil {
			return out, failure(StatusUncertain, "%s/%s ran, but its result does not fit %T", server, tool, out).
				because(err)
		}
		return out, nil
	}
}

func decode[Out any](content []byte, out *Out) error {
	if err := json.Unmarshal(content, out); err != nil {
		return err
	}
	value := reflect.Indirect(reflect.ValueOf(out).Elem())
	members := exact.Shallow(content).Members()
	if value.Kind() != reflect.Struct || value.NumField() == 0 || !value.IsZero() || len(members) == 0 {
		return nil
	}
	var names []string
	for _, member := range members {
		decoder := json.NewDecoder(bytes.NewReader(exact.Object(&exact.Node{Name: member.Name, Raw: []byte("null")}).Raw))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(new(Out)); err == nil {
			return nil
		}
		names = append(names, member.Name)
	}
	const mostNames = 5
	return fmt.Errorf("it has no field for any of the members, such as %+q", names[:min(len(names), mostNames)])
}
