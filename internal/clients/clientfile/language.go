package clientfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// A language is what a file is written in.
type language interface {
	// toJSON returns a document as standard JSON.
	toJSON(text []byte) ([]byte, error)
	// lines reads a document once, for all of its groups.
	lines(text []byte) lineFinder
	// edit carries out a change, and may get it wrong: [File.Apply] checks the result.
	edit(text []byte, c Change) ([]byte, error)
	// render writes a member of the object at path, as whole lines.
	render(path []string, member *exact.Node) string
}

// A lineFinder returns the line of each member of the object at path, as far as it can tell.
type lineFinder func(path []string) map[string]int

// lineIndex returns what gives the line of an offset in text.
func lineIndex(text []byte) func(offset int) int {
	var ends []int
	end := 0
	for line := range bytes.Lines(text) {
		end += len(line)
		ends = append(ends, end)
	}
	return func(offset int) int {
		before, _ := slices.BinarySearch(ends, offset+1)
		return before + 1
	}
}

// languageOf goes by a file's name.
func languageOf(name string) language {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".toml":
		return tomlLanguage{}
	case ".yml", ".yaml":
		return yamlLanguage{}
	}
	return jsonLanguage{}
}

func decode(l language, text []byte) (*exact.Node, error) {
	text, err := l.toJSON(text)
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

var placeInError = lazy.Regexp(`line \d+(, column \d+)?`)

// syntaxError gives only the place of err: the libraries' messages quote the file, secrets and all.
func syntaxError(language string, err error) error {
	place := placeInError().FindString(err.Error())
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decodeErr.Position()
		place = fmt.Sprintf("line %d", line)
	}
	return fmt.Errorf("it is not valid %s, at %s", language, cmp.Or(place, "a place that is not known"))
}

// commentsIn returns the comments of a text. tokens matches each string, and each comment as its first group.
func commentsIn(text string, tokens *regexp.Regexp) (comments []string) {
	for _, match := range tokens.FindAllStringSubmatch(text, -1) {
		if match[1] != "" {
			comments = append(comments, match[1])
		}
	}
	return comments
}

// newline returns the line ending that a text uses.
func newline(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// indented puts indent before each of the lines, and ends it with eol.
func indented(lines []string, indent, eol string) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(indent + line + eol)
	}
	return b.String()
}

func linesOf(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }
