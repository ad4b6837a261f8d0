package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/stream"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// open opens a file, or stdin for "-".
func (a *app) open(name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(a.stdin), nil
	}
	return os.Open(name)
}

// read returns the text of a file, or of stdin for "-".
func (a *app) read(ctx context.Context, name string) ([]byte, error) {
	file, err := a.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	input := stream.Interruptible(ctx, textfile.NewReader(file))
	defer input.Close()
	text, err := io.ReadAll(io.LimitReader(input, exact.MaxMessage+1))
	if len(text) > exact.MaxMessage {
		return nil, fmt.Errorf("%s is larger than 64 MiB, which is the limit", name)
	}
	return text, err
}

// arguments puts each --arg over --arguments. The gate judges the result.
func (a *app) arguments(ctx context.Context, cmd *cli.Command, tool mcpclient.Tool) (text []byte, err error) {
	text = []byte(cmd.String("arguments"))
	if name, isFile := strings.CutPrefix(string(text), "@"); isFile || name == "-" {
		text, err = a.read(ctx, name)
		if err != nil {
			return nil, fmt.Errorf("cannot read --arguments: %w", err)
		}
	}
	if cmd.IsSet("arguments") && len(text) == 0 {
		return nil, errors.New("--arguments is empty; for no arguments, leave it out or give {}")
	}
	pairs := cmd.StringSlice("arg")
	if len(pairs) == 0 {
		return text, nil
	}
	object, _ := exact.Parse(text)
	if isMalformed := len(text) > 0 && object.Kind() != '{'; isMalformed {
		return text, nil // the gate says what is wrong with it
	}
	return withPairs(object, pairs, tool)
}

// withPairs sets a member of object for each NAME=VALUE, with the type that the tool's schema gives it.
func withPairs(object *exact.Node, pairs []string, tool mcpclient.Tool) ([]byte, error) {
	definition, _ := exact.Parse(tool.Definition)
	parameters := schema.Parameters(definition.Get("inputSchema"))
	seen := make(map[string]bool)
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" || !utf8.ValidString(pair) {
			return nil, errors.New("write --arg as NAME=VALUE, in UTF-8")
		}
		if seen[name] {
			return nil, fmt.Errorf(`--arg gives %q twice; write a list as --arg '%s=["a", "b"]'`, name, name)
		}
		var parameter schema.Parameter
		if i := slices.IndexFunc(parameters, func(p schema.Parameter) bool { return p.Name == name }); i >= 0 {
			parameter = parameters[i]
		}
		object = object.With(name, parameter.Read(value))
		seen[name] = true
	}
	return object.Raw, nil
}
