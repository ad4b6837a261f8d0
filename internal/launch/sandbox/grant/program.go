//go:build linux && (amd64 || arm64)

package grant

import (
	"debug/elf"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/file/paths"
)

// addCommand grants the program, and the script that an interpreter is told to run.
func (n *needs) addCommand() {
	program, err := follow(n.absolute(n.command.Path))
	if err == nil && isExecutable(program.Target) {
		if program.LinkIn(n.changeable...) == "" || paths.WithinAny(program.Target, n.changeable) {
			n.add(program.Target)
			n.addModules(program.Target)
		}
		n.addRuntime(program)
	}
	if script, ok := scriptOf(n.command.Path, n.command.Args); ok {
		n.addScript(n.absolute(script))
	}
}

// addInterpreter is for a path that some file has named. That must not be a way to read whatever it likes.
func (n *needs) addInterpreter(path string) {
	program, err := follow(path)
	if err != nil || !isExecutable(program.Target) || slices.Contains(n.followed, path) {
		return
	}
	n.followed = append(n.followed, path)
	if paths.WithinAny(program.Target, n.projects) {
		n.addModules(program.Target)
	}
	n.addRuntime(program)
}

// addRuntime grants only what is recognised as software: the program if it is a
// known interpreter, its installation, and the same for what is executed to run it.
func (n *needs) addRuntime(program paths.Route) {
	if isInterpreter(program.Target) || isLoader(program.Target) {
		n.add(program.Target)
	}
	// Each link on the way may lie in an installation of its own, as that of a virtual environment does.
	for _, hop := range append(program.Links, program.Target) {
		n.addInstallation(hop)
	}
	for _, interpreter := range n.interpreters(program.Target) {
		n.addInterpreter(n.absolute(interpreter))
	}
}

func (n *needs) addScript(path string) {
	script, err := follow(path)
	if err != nil || !isScript(script.Target) {
		return
	}
	// Package managers make links, but only among their own modules.
	isModule := strings.Contains(script.Target, "/node_modules/") && paths.WithinAny(script.Target, n.changeable)
	if script.LinkIn(n.changeable...) == "" || isModule {
		n.add(script.Target)
		n.addModules(script.Target)
	}
}

// addModules grants the outermost node_modules above a file, where its imports are.
func (n *needs) addModules(path string) {
	if above, _, ok := strings.Cut(path, "/node_modules/"); ok {
		n.add(above + "/node_modules")
	}
}

// scriptOf finds the script in a command such as "node server.js". No other argument is granted.
func scriptOf(program string, args []string) (script string, ok bool) {
	i := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if !isInterpreter(program) || i < 0 {
		return "", false
	}
	return args[i], true
}

func isInterpreter(path string) bool {
	name := strings.TrimRight(filepath.Base(path), "0123456789.")
	known := []string{"node", "nodejs", "bun", "deno", "python", "pypy", "ruby", "perl", "sh", "bash"}
	return slices.Contains(known, name)
}

func isLoader(path string) bool {
	matched, _ := filepath.Match("ld-*.so*", filepath.Base(path))
	return matched
}

func isScript(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && paths.IsScript(path)
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// interpreters returns what is executed in order to run a file: by its "#!" line, or as its ELF loader.
func (n *needs) interpreters(path string) []string {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	head := make([]byte, 256) // all that the kernel looks at
	size, _ := io.ReadFull(file, head)
	script, isText := strings.CutPrefix(string(head[:size]), "#!")
	if !isText {
		return loaderOf(file)
	}
	switch interpreter, sought := parseShebang(script); {
	case interpreter == "":
		return nil
	case sought == "":
		return []string{interpreter}
	default:
		return []string{interpreter, n.lookPath(sought)}
	}
}

// parseShebang reads what follows "#!". If the interpreter is env, sought is the program that it is to find.
func parseShebang(script string) (interpreter, sought string) {
	line, _, _ := strings.Cut(script, "\n")
	words := strings.Fields(line)
	if len(words) == 0 {
		return "", ""
	}
	isProgram := func(word string) bool { return !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") }
	if i := slices.IndexFunc(words[1:], isProgram); i >= 0 && filepath.Base(words[0]) == "env" {
		return words[0], words[1+i]
	}
	return words[0], ""
}

func loaderOf(file io.ReaderAt) []string {
	program, err := elf.NewFile(file)
	if err != nil {
		return nil
	}
	for _, segment := range program.Progs {
		if segment.Type == elf.PT_INTERP {
			name, _ := io.ReadAll(io.LimitReader(segment.Open(), 4096))
			return []string{strings.TrimRight(string(name), "\x00")}
		}
	}
	return nil
}

// lookPath finds a program by the command's PATH, not ours.
func (n *needs) lookPath(name string) string {
	if strings.Contains(name, "/") {
		return name
	}
	for _, folder := range filepath.SplitList(n.getenv("PATH")) {
		if path := n.absolute(filepath.Join(folder, name)); isExecutable(path) {
			return path
		}
	}
	return filepath.Join("/usr/bin", name)
}
