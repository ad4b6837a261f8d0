package hclconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Extension ends the name of every configuration file.
const Extension = ".mcp.hcl"

// ErrNoFiles reports a folder without a configuration.
var ErrNoFiles = errors.New("no *" + Extension + " file")

// A File is the text of a configuration file, with the name that messages give it.
type File struct {
	Name string
	Text []byte
}

// IsFileName reports whether a file of this name, in a configuration's folder, is a part of it.
func IsFileName(name string) bool {
	// Emacs and macOS leave such files beside the real one.
	leftover := strings.HasPrefix(name, ".#") || strings.HasPrefix(name, "._")
	return strings.HasSuffix(name, Extension) && !leftover
}

// Files returns the configuration files at path, which is a folder or one file.
func Files(path string) ([]string, error) {
	files, misnamed, err := listFiles(path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	case files != nil:
		return files, nil
	case path == ".":
		path = "this folder"
	}
	for _, name := range misnamed {
		if strings.Contains(strings.ToLower(name), "mcp") {
			return nil, fmt.Errorf("%w in %s: %w", ErrNoFiles, path, &NameError{name})
		}
	}
	return nil, fmt.Errorf("%w in %s", ErrNoFiles, path)
}

// A NameError reports a file that looks as if it were meant to be read, and is not.
type NameError struct{ Name string }

func (e *NameError) Error() string {
	lower := strings.ToLower(e.Name)
	stem := lower[:strings.LastIndex(lower, ".hcl")]
	stem = strings.TrimRight(strings.TrimSuffix(stem, "mcp"), "._-")
	if stem == "" || stem == "mcpctl" {
		stem = "main"
	}
	return fmt.Sprintf("%q is not read, because its name does not end in %s\nRename it to %q",
		e.Name, Extension, stem+Extension)
}

// listFiles also returns the names of a folder's other HCL files.
func listFiles(path string) (files, misnamed []string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil, nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		switch {
		case entry.IsDir():
		case IsFileName(entry.Name()):
			files = append(files, filepath.Join(path, entry.Name()))
		case looksLikeHCL(entry):
			misnamed = append(misnamed, entry.Name())
		}
	}
	return files, misnamed, err
}

func looksLikeHCL(entry fs.DirEntry) bool {
	name := strings.TrimSuffix(strings.ToLower(entry.Name()), ".txt") // as Notepad saves it
	return strings.HasSuffix(name, ".hcl") && !strings.HasPrefix(name, ".")
}

func readFiles(names []string) ([]File, error) {
	files := make([]File, len(names))
	for i, name := range names {
		text, err := readFile(name)
		if err != nil {
			return nil, err
		}
		files[i] = File{name, text}
	}
	return files, nil
}
