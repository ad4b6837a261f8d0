package scan

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/secret"
)

// A flag is one that a gateway's entry gives to serve.
type flag struct{ name, value string }

// terms are the flags of a gateway's entry that bear on what it lets through, or on what is known of that.
type terms []flag

func termsOf(flags []flag, l *importer.Launch) (t terms) {
	// Where the lock is gets judged apart. A flag that is not listed here counts, so a new one fails closed.
	neutral := []string{
		"artifacts", "chdir", "debug", "find-root", "idle-timeout", "input", "lock", "max-calls", "max-children",
		"max-description", "max-name", "no-color", "no-prefix",
	}
	for _, f := range flags {
		// One file of a configuration can leave its checks out.
		isWholeConfig := f.name == "config" && !strings.HasSuffix(f.value, ".hcl")
		if !isWholeConfig && !slices.Contains(neutral, f.name) {
			t = append(t, f)
		}
	}
	if log, _ := l.Env["MCPCTL_AUDIT_LOG"].Literal(); log != "" {
		t = append(t, flag{"audit-log", log})
	}
	if _, passesPolicy := l.Env["MCPCTL_POLICY"]; passesPolicy {
		t = append(t, flag{"policy", "$MCPCTL_POLICY"})
	}
	return t
}

func (t terms) has(name string) bool {
	return slices.ContainsFunc(t, func(f flag) bool { return f.name == name })
}

// beyond says how the terms may permit more than earlier ones, or returns "".
func (t terms) beyond(was terms) string {
	var changes []string
	for _, f := range t {
		if !slices.Contains(was, f) && !was.areNarrowedBy(f) {
			changes = append(changes, "adds "+f.String())
		}
	}
	for _, f := range was {
		restrains := f.name == "policy" || f.name == "offline" || f.name == "audit-log" ||
			f.name == "target" && !t.has("target")
		if restrains && !slices.Contains(t, f) {
			changes = append(changes, "drops "+f.String())
		}
	}
	return strings.Join(changes, " and ")
}

func (t terms) areNarrowedBy(f flag) bool {
	switch f.name {
	case "policy":
		return true
	case "offline":
		return f.value == ""
	case "target":
		return !t.has("target")
	case "allow-mutation":
		return slices.Contains(t, flag{name: "allow-mutation"})
	}
	return false
}

// String leaves out a value that may hold a secret.
func (f flag) String() string {
	if f.value == "" || f.name == "var" || strings.Contains(f.value, "@") {
		return "--" + f.name
	}
	return "--" + f.name + "=" + secret.Mask("", f.value)
}
