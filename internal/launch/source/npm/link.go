package npm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/mcpctl/mcpctl/state"
)

// linkPrograms fills each node_modules/.bin. Of two programs with one name, that of the package main wins.
func linkPrograms(root string, tree []state.Dependency, main string) error {
	linked := make(map[string]bool)
	for _, d := range append([]state.Dependency{topOf(tree, main)}, tree...) {
		folder := folderOf(root, d)
		bin := filepath.Join(strings.TrimSuffix(folder, filepath.FromSlash(lastName(placeOf(d)))), ".bin")
		for name, file := range d.Bin {
			link := filepath.Join(bin, name)
			if linked[link] {
				continue
			}
			linked[link] = true
			if err := linkProgram(link, filepath.Join(folder, file)); err != nil {
				return fmt.Errorf("%s: %w", d.ID(), err)
			}
		}
	}
	return nil
}

func linkProgram(link, target string) error {
	firstLine, err := makeRunnable(target)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // an install script may yet write it
		return err
	}
	relative, err := filepath.Rel(filepath.Dir(link), target)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(link), 0o777); err != nil {
		return err
	}
	if runtime.GOOS == "windows" {
		return os.WriteFile(link+".cmd", []byte(batchShim(firstLine, relative)), 0o777)
	}
	_ = os.Remove(link) // the package above may have bundled one
	return os.Symlink(relative, link)
}

// makeRunnable mends what publishing from Windows does to a script: its mode, and the end of its first line.
func makeRunnable(path string) (firstLine string, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	if err := os.Chmod(path, 0o755); err != nil || !bytes.HasPrefix(content, []byte("#!")) {
		return "", err
	}
	line, _, _ := bytes.Cut(content, []byte("\n"))
	if bytes.HasSuffix(line, []byte("\r")) {
		err = os.WriteFile(path, bytes.Replace(content, []byte("\r\n"), []byte("\n"), 1), 0o755)
	}
	return string(line), err
}

// batchShim returns a .cmd file that runs a program with the interpreter of its "#!" line, if it has one.
func batchShim(firstLine, relative string) string {
	var command []string
	for word := range strings.FieldsSeq(strings.TrimPrefix(firstLine, "#!")) {
		if command == nil {
			word = word[strings.LastIndex(word, "/")+1:]
		}
		if command != nil || word != "env" && word != "-S" {
			command = append(command, word)
		}
	}
	command = append(command, `"%~dp0`+relative+`"`, "%*")
	// Without the first line, cmd.exe would look for the interpreter in the working folder.
	return "@set NoDefaultCurrentDirectoryInExePath=1\r\n@" + strings.Join(command, " ") + "\r\n"
}
