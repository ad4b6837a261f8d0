package importer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/launch/source"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

// A server is one block to write. Its attributes are HCL source.
type server struct {
	name, origin string
	disabled     bool
	transport    block
	attributes   block
	allows       []block
	notes        []string
}

// A reader turns one entry into a server. The clients' formats agree on so much
// that one reader knows them all, and what it does not take is reported.
type reader struct {
	*Importer
	server *server
	syntax syntax
	unread []*exact.Node
	root   string // the project's folder, from the child's
}

func newReader(im *Importer, file string, entry *exact.Node, syntax syntax) *reader {
	name := entry.Name
	if !address.IsName(name) {
		name = cmp.Or(identifier(strings.ToLower(name), "-"), "server")
	}
	s := &server{name: im.unique("server", name, "-")}
	if file != "" && s.name != entry.Name {
		s.origin = fmt.Sprintf("%q in %s", entry.Name, shortPath(file))
	} else if file != "" {
		s.origin = "From " + shortPath(file)
	}
	return &reader{Importer: im, server: s, syntax: syntax, unread: slices.Clone(entry.Members()), root: "."}
}

// shortPath keeps a person's home folder out of a file that will be committed.
func shortPath(file string) string {
	if dir := path.Base(path.Dir(file)); strings.HasPrefix(dir, ".") && strings.Trim(dir, ".") != "" {
		return dir + "/" + path.Base(file)
	}
	return path.Base(file)
}

// take returns the first of the named members that is there, if it has one of the kinds.
func (r *reader) take(kinds string, names ...string) *exact.Node {
	for _, name := range names {
		for i, m := range slices.Backward(r.unread) {
			if m.Name == name && strings.ContainsRune(kinds, rune(m.Kind())) {
				r.unread = slices.Delete(r.unread, i, i+1)
				return m
			}
		}
	}
	return nil
}

func (r *reader) note(format string, args ...any) {
	r.server.notes = append(r.server.notes, fmt.Sprintf(format, args...))
}

func (r *reader) read() error {
	byName := r.take("{", "transport") // ACORN
	r.unread = append(r.unread, byName.Members()...)
	nested := r.take("{", "command") // older Zed
	r.unread = append(r.unread, nested.Members()...)

	transport := r.take(`"`, "type", "transport").Text()
	var err error
	if command := r.take(`"[`, "command", "path"); !isBlank(append(scalars(command), "")[0]) {
		r.stdio(command, byName != nil)
	} else if url := r.take(`"`, "httpUrl", "url", "serverUrl"); url != nil {
		err = r.remote(url, transport)
	} else {
		err = errors.New("it has neither a command nor a URL (an extension may supply it)")
	}
	if err != nil {
		return err
	}

	if r.take("tf", "enabled").Kind() == 'f' || r.take("tf", "disabled").Kind() == 't' {
		r.server.disabled = true
		r.note("It is disabled there, so it is commented out.")
	}
	r.timeouts()
	r.tools()
	var left []string
	for _, m := range r.unread {
		if empty := m.Kind() == 'n' || strings.ContainsRune("{[", rune(m.Kind())) && len(m.Children) == 0; !empty {
			left = append(left, m.Name)
		}
	}
	if left != nil {
		r.note("Not carried over: %s.", strings.Join(left, ", "))
	}
	if slices.Contains(left, "envFile") {
		r.note("For each variable in its envFile, declare a credential and add it to env.")
	}
	return nil
}

func isBlank(text string) bool { return strings.TrimSpace(strings.ReplaceAll(text, "\x00", "")) == "" }

// scalar takes the numbers and booleans that people write for strings.
func scalar(n *exact.Node) string {
	if n.Kind() == '"' {
		return n.Text()
	}
	return string(exact.Compact(n.JSON()))
}

func scalars(n *exact.Node) (all []string) {
	if n.Kind() == '"' {
		return []string{n.Text()}
	}
	for _, e := range n.Elements() {
		all = append(all, scalar(e))
	}
	return all
}

func (r *reader) stdio(command *exact.Node, envByName bool) {
	words := append(scalars(command), scalars(r.take("[", "args"))...)
	if first, rest, spaced := strings.Cut(words[0], " "); spaced && len(words) == 1 && address.IsName(first) {
		words = append([]string{first}, strings.Fields(rest)...)
		r.note("Its command was split at spaces, since no shell is used. Check args.")
	}
	t := block{header: "stdio"}
	dir := r.take(`"`, "cwd").Text()
	dirSource := r.fixed(dir, "dir")
	if relative := path.Clean(strings.Replace(dir, "${workspaceFolder}", ".", 1)); relative != "." && filepath.IsLocal(relative) && !strings.Contains(relative, "$") {
		r.root = path.Clean(strings.Repeat("../", strings.Count(relative, "/")+1))
	}
	t.set("command", r.fixed(words[0], "command"))

	var args []string
	for i, arg := range words[1:] {
		args = append(args, r.value(arg, secret.FlagOf(words[1:], i), fmt.Sprintf("argument %d", i+1)))
	}
	t.set("args", list(args))
	if dir != "" && dirSource != `"."` {
		t.set("dir", dirSource)
	}

	var env block
	for _, m := range r.take("{", "env", "environment").Members() {
		switch {
		case m.Name == "" || strings.ContainsAny(m.Name, "=\x00") || m.Kind() == 'n':
			r.note("Not carried over: an entry of env that has no value or no valid name.")
		case envByName:
			env.set(key(m.Name), r.credential(scalar(m)))
		default:
			env.set(key(m.Name), r.value(scalar(m), m.Name, "env."+m.Name))
		}
	}
	inherited := []string{state.StandardEnv}
	passed := scalars(r.take("[", "env_vars"))
	if source.ProgramName(words[0]) == "docker" {
		inherited = append(inherited, "DOCKER_CONFIG", "DOCKER_CONTEXT", "DOCKER_HOST")
		for i := range words {
			if flag := secret.FlagOf(words, i); (flag == "-e" || flag == "--env") && template.IsEnvName(words[i]) {
				passed = append(passed, words[i])
			}
		}
	}
	for _, name := range passed {
		switch {
		case env.has(key(name)) || slices.Contains(environ.Standard(), name):
		case !template.IsEnvName(name):
			r.note("Not carried over: an entry of env_vars that is not a variable's name.")
		case secret.LooksNamed(name):
			env.set(key(name), r.credential(name))
		default:
			inherited = append(inherited, name)
		}
	}
	t.set("inherit_env", quotedList(inherited))
	t.set("env", env.object())
	r.server.transport = t
}

func (r *reader) timeouts() {
	seconds := func(attribute string, n *exact.Node, unit time.Duration) {
		if number, ok := n.Number(); ok {
			value, _ := number.Float64()
			if d := time.Duration(value * float64(unit)); d >= time.Millisecond {
				r.server.attributes.set(attribute, fmt.Sprint(d.Seconds()))
			}
		}
	}
	seconds("startup_timeout", r.take("0", "startup_timeout_sec"), time.Second)
	seconds("startup_timeout", r.take("0", "startup_timeout_ms"), time.Millisecond)
	seconds("timeout", r.take("0", "tool_timeout_sec"), time.Second)
	// Most clients count milliseconds, but some count seconds, and nobody means 60 ms.
	if timeout := r.take("0", "timeout"); len(timeout.JSON()) > len("999") {
		seconds("timeout", timeout, time.Millisecond)
	} else {
		seconds("timeout", timeout, time.Second)
	}
}

func (r *reader) tools() {
	nonEmpty := func(n *exact.Node) []string {
		return slices.DeleteFunc(scalars(n), isBlank)
	}
	r.server.attributes.set("deny", quotedList(nonEmpty(r.take("[", "disabled_tools", "excludeTools", "disabledTools"))))
	allow := func(tool string, b block) {
		b.header = "allow " + quote(tool)
		if !isBlank(tool) && !slices.ContainsFunc(r.server.allows, func(other block) bool { return other.header == b.header }) {
			r.server.allows = append(r.server.allows, b)
		}
	}
	for _, tool := range nonEmpty(r.take("[", "enabled_tools", "includeTools")) {
		allow(tool, block{})
	}
	for _, tool := range r.take("{", "allowed").Members() {
		var b block
		for _, m := range tool.Members() {
			switch {
			case m.Name == "effects" && m.Kind() == '[':
				b.set("effects", cmp.Or(quotedList(r.effects(tool.Name, scalars(m))), "[]"))
			case m.Name == "max_output" && isSize(scalar(m)), m.Name == "timeout" && isDuration(scalar(m)):
				if b.set(m.Name, quote(scalar(m))); m.Kind() == '0' {
					b.set(m.Name, scalar(m))
				}
			default:
				r.note("Not carried over: %s of the tool %s.", m.Name, tool.Name)
			}
		}
		allow(tool.Name, b)
	}
}

// effects puts the strictest effect that can still run in place of one that mcpctl does not have.
func (r *reader) effects(tool string, names []string) []string {
	for i, name := range names {
		if !slices.Contains(state.Effects(), state.Effect(name)) {
			r.note("The effect %q of the tool %s is not one of mcpctl's, and became %q.", name, tool, state.Destructive)
			names[i] = string(state.Destructive)
		}
	}
	return names
}

func isSize(text string) bool {
	size, err := humanize.ParseBytes(text)
	return err == nil && size > 0 && size <= math.MaxInt64
}

func isDuration(text string) bool {
	_, err := state.ParseDuration(text)
	return err == nil
}
