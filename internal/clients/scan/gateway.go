package scan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/gitsource"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

// Program is our name on PATH.
const Program = "mcpctl"

// mentionsUs reports whether an entry is, or could be taken for, a gateway.
func mentionsUs(l *importer.Launch) bool {
	words, _ := l.CommandLine()
	return slices.ContainsFunc(words, func(word string) bool {
		return strings.Contains(filepath.Base(word), Program) || isUs(word)
	})
}

func (p Project) judgeGateway(v *Verdict, at place, l *importer.Launch) {
	flags, err := serveFlags(l)
	err = cmp.Or(err, p.checkEnvironment(l), checkMembers(v.Entry, l, "stdio", "local"))
	if err != nil {
		v.Reason = cmp.Or(v.Reason, "it is not plainly mcpctl serve: "+err.Error())
		return
	}
	v.terms = termsOf(flags, l)
	last := make(map[string]string)
	for _, f := range flags {
		last[f.name] = f.value
	}
	config, lock := served(at, l.Dir, last)
	ourConfig, ourLock := locate(".", p.ConfigFlag, p.LockFlag)
	v.Status, v.Reason = Gated, ""
	if config == ourConfig && lock == ourLock {
		v.IsOurs = last["target"] == ""
		return
	}
	v.unchecked, v.Reason = true, "it serves another configuration"
	// Whoever wrote the entry may have written that too, and no plan of this project shows it.
	isInProject := func(path string) bool { return filepath.IsAbs(path) && paths.Within(path, paths.Real(at.root)) }
	switch {
	case at.root == "" || p.Config == nil:
	case gitsource.Is(p.ConfigFlag): // such a project has no base, which would catch a branch that changes the source
		v.Status = Unmanaged
	case isInProject(config) || isInProject(lock):
		v.Status, v.Reason = Unmanaged, "it serves other files of the project than the configuration and its lock"
	}
}

// GatewaysEnv names the URLs of gateways, with spaces between them. Nothing in an entry can show that a URL is one.
const GatewaysEnv = "MCPCTL_GATEWAYS"

// isKnownGateway reports whether a URL is that of the project's gateway, or of another that is vouched for.
func (p Project) isKnownGateway(url importer.Text) bool {
	text, whole := url.Literal()
	return whole && text != "" && (text == p.GatewayURL || p.VouchesFor(text))
}

// VouchesFor reports whether [GatewaysEnv] names a URL.
func (p Project) VouchesFor(url string) bool {
	return slices.Contains(strings.Fields(p.Env.Get(GatewaysEnv)), url)
}

func (p Project) judgeRemoteGateway(v *Verdict, l *importer.Launch) {
	if err := checkMembers(v.Entry, l, "http", "remote", "streamable-http"); err != nil {
		v.Reason = "it is not plainly a gateway: " + err.Error()
		return
	}
	url, _ := l.URL.Literal()
	v.Status, v.IsRemote, v.IsOurs = Gated, true, url == p.GatewayURL
}

// isUs reports whether a command is this program. A relative path is not: the project could supply it.
func isUs(command string) bool {
	if !filepath.IsAbs(command) {
		return command == Program || command == Program+".exe"
	}
	running, _ := os.Executable()
	installed, _ := exec.LookPath(Program)
	return paths.SameFile(command, running) || paths.SameFile(command, installed)
}

// switches returns the flags of serve that take no value from the next word.
func switches() []string {
	return []string{
		"offline", "allow-mutation", "input", "no-color", "debug",
		"no-prefix", "artifacts", "follow", "behind-proxy", "reveal",
	}
}

// serveFlags returns the flags of a launch that is mcpctl serve. It refuses whatever could be read in two ways.
func serveFlags(l *importer.Launch) ([]flag, error) {
	words, whole := l.CommandLine()
	if !whole {
		return nil, errors.New("its command line has a variable, which could stand for anything")
	}
	if !isUs(words[0]) {
		return nil, errors.New("its command is neither mcpctl nor the path of this program")
	}
	var flags []flag
	var operands []string
	for rest := words[1:]; len(rest) > 0; rest = rest[1:] {
		if !strings.HasPrefix(rest[0], "-") {
			operands = append(operands, rest[0])
			continue
		}
		name, value, joined := strings.Cut(strings.TrimLeft(rest[0], "-"), "=")
		needsValue := !joined && !slices.Contains(switches(), name)
		if !address.IsName(name) || needsValue && (len(rest) == 1 || strings.HasPrefix(rest[1], "-")) {
			return nil, errors.New("its flags are not understood")
		}
		if needsValue {
			rest = rest[1:]
			value = rest[0]
		}
		flags = append(flags, flag{name, value})
	}
	if !slices.Equal(operands, []string{"serve"}) {
		return nil, errors.New("its arguments are not serve and its flags")
	}
	return flags, nil
}

// checkEnvironment lets an entry pass variables on, and give values to credentials. With another,
// such as PATH or LD_PRELOAD, it could choose what runs.
func (p Project) checkEnvironment(l *importer.Launch) error {
	for _, name := range slices.Sorted(maps.Keys(l.Env)) {
		if !passesOn(name, l.Env[name]) && !p.MaySet(name) {
			return fmt.Errorf("it sets %s, which is not a credential", name)
		}
	}
	return nil
}

// MaySet reports whether a gateway's entry may give an environment variable a value of its own.
func (p Project) MaySet(name string) bool {
	upper := strings.ToUpper(name)
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(upper, prefix) }
	switch {
	case strings.HasPrefix(name, hclconfig.EnvPrefix), name == "MCPCTL_AUDIT_LOG":
		return true
	case slices.Contains(environ.Standard(), upper),
		slices.ContainsFunc([]string{"LD_", "DYLD_", "GIT_CONFIG", "MCPCTL_", "NODE_", "NPM_CONFIG_"}, hasPrefix):
		return false
	}
	for _, declared := range cmp.Or(p.Config, new(state.Config)).Servers {
		if slices.Contains(declared.Launch.Credentials(), name) {
			return true
		}
	}
	return secret.LooksNamed(name)
}

// checkMembers knows the members that leave a launch as it is. Any other may be a client's way to change it.
func checkMembers(entry clientfile.Entry, l *importer.Launch, types ...string) error {
	harmless := []string{
		"alwaysAllow", "alwaysLoad", "autoApprove", "default_tools_approval_mode", "description", "gallery", "name",
		"required", "source", "supports_parallel_tool_calls", "tools", "trust", "version",
	}
	for _, name := range l.Unread {
		if !slices.Contains(harmless, name) {
			return fmt.Errorf("its %s may change what runs", name)
		}
	}
	if stated := entry.Get("type").Text(); stated != "" && !slices.Contains(types, stated) {
		return errors.New("its type does not fit the rest of it")
	}
	return nil
}
