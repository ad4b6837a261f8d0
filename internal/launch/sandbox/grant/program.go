//go:build linux && (amd64 || arm64)

package grant

import (
	"bytes"
	"debug/elf"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// addCommand grants the program, and the script that an interpreter is told to run.
func (n *needs) addCommand() {
	n.addProgram(n.absolute(n.command.Path))
	if script, ok := scriptOf(n.command.Path, n.command.Args); ok {
		n.addScript(n.absolute(script))
	}
}

// addProgram grants an executable file, its installation, and the same for its interpreter.
// Any other file is passed over: a script must not get to read one by calling it its interpreter.
func (n *needs) addProgram(path string) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || !isExecutable(resolved) || slices.Contains(n.followed, path) {
		return
	}
	n.followed = append(n.followed, path)
	n.add(resolved)
	n.addModules(resolved)
	// Each link on the way may lie in an installation of its own, as that of a virtual environment does.
	for _, hop := range hops(path) {
		n.addInstallation(hop)
	}
	for _, interpreter := range n.interpreters(resolved) {
		n.addProgram(n.absolute(interpreter))
	}
}

func (n *needs) addScript(path string) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return
	}
	if info, err := os.Stat(resolved); err == nil && info.Mode().IsRegular() && isScript(resolved) {
		n.add(resolved)
		n.addModules(resolved)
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
	name := strings.TrimRight(filepath.Base(program), "0123456789.")
	interpreters := []string{"node", "nodejs", "bun", "python", "pypy", "ruby", "perl", "sh", "bash"}
	i := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if !slices.Contains(interpreters, name) || i < 0 {
		return "", false
	}
	return args[i], true
}

func isScript(path string) bool {
	extensions := []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".rb", ".pl", ".sh"}
	return slices.Contains(extensions, filepath.Ext(path))
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// hops returns path and each link's target in turn, with their folders resolved.
func hops(path string) []string {
	const mostLinks = 40 // the kernel's limit
	var passed []string
	for range mostLinks {
		path = filepath.Join(resolveExisting(filepath.Dir(path)), filepath.Base(path))
		passed = append(passed, path)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return passed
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
	line, _, _ := bytes.Cut(head[:size], []byte("\n"))
	shebang, isText := strings.CutPrefix(string(line), "#!")
	if !isText {
		return loaderOf(file)
	}
	words := strings.Fields(shebang)
	if len(words) == 0 {
		return nil
	}
	if filepath.Base(words[0]) == "env" {
		for _, word := range words[1:] {
			if !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
				return []string{words[0], n.lookPath(word)}
			}
		}
	}
	return words[:1]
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
