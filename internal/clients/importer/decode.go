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

// decode gives only the place of a syntax error: the libraries' messages quote the file, secrets and all.
func decode(name string, content []byte) (*exact.Node, error) {
	var text []byte
	var document map[string]any
	var err error
	language := "JSON"
	switch {
	case strings.HasSuffix(name, ".toml"):
		language, err = "TOML", toml.Unmarshal(content, &document)
	case isYAML(name):
		language, err = "YAML", yaml.Unmarshal(content, &document)
	case len(bytes.TrimSpace(content)) == 0:
	default:
		if err := exact.CheckDepth(content); err != nil {
			return nil, err
		}
		text, err = hujson.Standardize(append(bytes.Clone(content), '\n'))
	}
	if err != nil {
		place := regexp.MustCompile(`line \d+(, column \d+)?`).FindString(err.Error())
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			place = fmt.Sprintf("line %d", line)
		}
		return nil, fmt.Errorf("it is not valid %s, at %s", language, cmp.Or(place, "a place that is not known"))
	}
	if text == nil {
		if text, err = json.Marshal(document, json.Deterministic(true), exact.Lenient); err != nil {
			return nil, fmt.Errorf("its %s holds a key or a value that no client's configuration has", language)
		}
	}
	if !utf8.Valid(text) {
		return nil, errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	return exact.Parse(text, exact.Lenient)
}
