//go:build linux && (amd64 || arm64)

package grant

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpctl/mcpctl/internal/file/paths"
)

// addInstallation grants the runtime that a program belongs to. A folder is taken for one only by its
// marks, and only its software is granted: settings and tokens are often kept beside that.
func (n *needs) addInstallation(program string) {
	folder := filepath.Dir(program)
	prefix := filepath.Dir(folder)
	switch {
	case prefix == "/" || prefix == "/usr" || prefix == "/usr/local":
		// These are the system's, and already granted.
	case filepath.Base(folder) == "shims":
		n.addVersionManager(prefix)
	case filepath.Base(folder) == "bin" && isRuntime(prefix):
		n.addPrefix(prefix)
		n.addBasePython(prefix, filepath.Base(program))
	}
	// Homebrew's packages link against each other.
	brew, _, inCellar := strings.Cut(program, "/Cellar/")
	if inCellar && !n.isGuarded(brew) && paths.Exists(filepath.Join(brew, "bin", "brew")) {
		n.addBeneath(brew, "Cellar", "lib", "etc/openssl*/openssl.cnf", "etc/ca-certificates")
	}
}

func isRuntime(prefix string) bool {
	marks := []string{
		"pyvenv.cfg", "conda-meta", "lib/python3*", "lib/pypy3*", "lib/node_modules", "include/node",
		"lib/libnode.so*", "lib/ruby", "lib/jvm.cfg",
	}
	return len(matches(prefix, marks...)) > 0
}

func (n *needs) addPrefix(prefix string) {
	if !n.isGuarded(prefix) {
		n.addBeneath(prefix, "bin", "lib", "lib64", "libexec", "share", "pyvenv.cfg",
			"ssl/openssl.cnf", "ssl/cert.pem", "ssl/cacert.pem", "ssl/certs", "conf/security")
		return
	}
	// The runtime shares this prefix with the user's own things, as in ~/.local or a project.
	n.addBeneath(prefix, "pyvenv.cfg", "lib/python3*", "lib/node_modules", "lib/lib*.so*")
	if prefix == n.local {
		n.variables["PYTHONUSERBASE"] = prefix
	}
}

// addBasePython grants the Python of which a virtual environment has a copy instead of a link.
func (n *needs) addBasePython(prefix, program string) {
	config := ReadRegular(filepath.Join(prefix, "pyvenv.cfg"))
	for line := range strings.Lines(string(config)) {
		key, folder, _ := strings.Cut(line, "=")
		if strings.TrimSpace(key) == "home" && strings.HasPrefix(program, "python") {
			n.addInterpreter(n.absolute(filepath.Join(strings.TrimSpace(folder), "python3")))
		}
	}
}

// addVersionManager grants a manager such as pyenv. Its shims choose a runtime only when they run, so all are granted.
func (n *needs) addVersionManager(root string) {
	if n.isGuarded(root) || len(matches(root, "versions", "installs")) == 0 {
		return
	}
	n.addBeneath(root, "shims", "bin", "libexec", "plugins", "*env.d", "version", "versions", "installs")
	switch filepath.Base(root) {
	case "mise":
		n.variables["MISE_DATA_DIR"] = root
	case "asdf", ".asdf":
		n.variables["ASDF_DATA_DIR"] = root
	}
	for folder := range ancestors(n.dir) {
		for _, choice := range matches(folder, ".python-version", ".node-version", ".ruby-version", ".tool-versions") {
			if info, err := os.Lstat(choice); err == nil && info.Mode().IsRegular() {
				n.add(choice)
			}
		}
	}
}
