// Package clientfile finds, reads and edits the files in which agents and editors keep their MCP servers.
// Its errors never quote a file, which may hold secrets.
package clientfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
)

// A File is a client's file, as it was read.
type File struct {
	Path   string
	Stored []byte // in its own encoding
	// Groups has each place where some client would find servers. Nothing says that only one reads a file.
	Groups []*Group

	text     []byte
	language language
	root     *exact.Node
	client   Client
	lines    func() lineFinder
}

// A Group is an object whose members are servers.
type Group struct {
	Client  Client
	Path    []string
	Project string // the folder that it is for, in a file that has a part for each
	Entries []Entry
}

// An Entry is one server of a [Group].
type Entry struct {
	*exact.Node
	Client   Client
	Disabled bool
}

// Read reads the file at path.
func Read(path string) (*File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, withoutPath(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > exact.MaxMessage:
		return nil, errors.New("it is larger than 64 MiB, which is the limit")
	}
	stored, err := os.ReadFile(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	return Parse(path, stored)
}

// withoutPath is for callers that name the file themselves.
func withoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("it cannot be read: %w", failed.Err)
	}
	return err
}

// Parse reads the content of a file, whose path tells its language and its client.
func Parse(path string, stored []byte) (*File, error) {
	text, err := textfile.Decode(stored)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, Stored: stored, text: text, language: languageOf(path), client: clientOf(path, text)}
	f.root, err = decode(f.language, text)
	if err != nil {
		return nil, err
	}
	if f.root.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	f.lines = sync.OnceValue(func() lineFinder { return f.language.lines(text) })
	f.findGroups()
	return f, nil
}

// Home returns the group where the file's own client looks first. The file may not have it yet.
func (f *File) Home() *Group {
	for _, g := range f.Groups {
		if g.Project == "" && (g.Client == f.client || len(g.Entries) > 0) {
			return g
		}
	}
	return &Group{Client: f.client, Path: []string{f.client.root()}}
}

// Lines returns the line of each entry of a group, by its name.
func (f *File) Lines(g *Group) map[string]int {
	if g.Entries == nil {
		return nil
	}
	return f.lines()(g.Path)
}

// Number returns the value of a member such as a timeout, or 0 if it is missing or no number.
func Number(n *exact.Node) float64 {
	number, ok := n.Number()
	if !ok {
		return 0
	}
	value, _ := number.Float64()
	return value
}
