package mcpclient

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// Func returns one tool as a typed function. In is marshalled to the arguments by
// [encoding/json]. Out is unmarshalled from the structured content or, where there
// is none, from the first text block; a string Out then takes all the text as it is.
//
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
		if err := json.Unmarshal(content, &out); err != nil {
			return out, failure(StatusUncertain, "%s/%s ran, but its result does not fit %T", server, tool, out).
				because(err)
		}
		return out, nil
	}
}
