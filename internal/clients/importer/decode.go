package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/mcpctl/mcpctl/internal/exact"
)

func isYAML(name string) bool {
	return strings.HasSuffix(name, ".yml") || strings.HasSuffix(name, ".yaml")
}

// decode reads a file in the language that its name tells.
func decode(name string, content []byte) (*exact.Node, error) {
	var text []byte
	var err error
	switch {
	case strings.HasSuffix(name, ".toml"):
		text, err = convert("TOML", toml.Unmarshal, content)
	case isYAML(name):
		text, err = convert("YAML", yaml.Unmarshal, content)
	default:
		text, err = standardize(content)
	}
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(text) {
		return nil, errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	return exact.Parse(text, exact.Lenient)
}

// convert returns a document of another language as JSON.
func convert(language string, unmarshal func([]byte, any) error, content []byte) ([]byte, error) {
	var document map[string]any
	if err := unmarshal(content, &document); err != nil {
		return nil, syntaxError(language, err)
	}
	text, err := json.Marshal(document, json.Deterministic(true), exact.Lenient)
	if err != nil {
		return nil, fmt.Errorf("its %s holds a key or a value that no client's configuration has", language)
	}
	return text, nil
}

// standardize takes the comments and trailing commas out of JSON.
func standardize(content []byte) ([]byte, error) {
	if len(bytes.TrimSpace(content)) == 0 {
		return []byte("{}"), nil
	}
	if err := exact.CheckDepth(content); err != nil {
		return nil, err
	}
	// The line break ends a comment on the last line.
	text, err := hujson.Standardize(append(bytes.Clone(content), '\n'))
	if err != nil {
		return nil, syntaxError("JSON", err)
	}
	return text, nil
}

// syntaxError gives only the place of err: the libraries' messages quote the file, secrets and all.
func syntaxError(language string, err error) error {
	place := regexp.MustCompile(`line \d+(, column \d+)?`).FindString(err.Error())
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decodeErr.Position()
		place = fmt.Sprintf("line %d", line)
	}
	return fmt.Errorf("it is not valid %s, at %s", language, cmp.Or(place, "a place that is not known"))
}
