package importer

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/launch/source"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

// stdio reads a child's launch. With envByName, a value of env names an environment variable of the parent.
func (r *reader) stdio(words []string, envByName bool) {
	dir := r.take(`"`, "cwd").Text()
	dirSource, dirText := r.fixed(dir, "dir")
	r.root = rootFrom(dir)
	r.launch.Dir = dirText

	env := r.env(envByName) // first, since an argument may refer to it
	command, program := r.fixed(words[0], "command")
	r.launch.Words = []Text{program}
	t := block{header: "stdio"}
	t.set("command", command)
	t.set("args", list(r.arguments(words[1:])))
	if dir != "" && dirSource != `"."` {
		t.set("dir", dirSource)
	}
	inherited := r.inherit(words, &env)
	t.set("inherit_env", quotedList(inherited))
	t.set("env", env.object())
	r.server.transport = t
}

// commandLine returns the program and its arguments.
func (r *reader) commandLine(command []string) []string {
	words := slices.Concat(command, scalars(r.take("[", "args")))
	// A path may have spaces of its own, so only a bare name is taken for the start of a line.
	first, rest, spaced := strings.Cut(words[0], " ")
	if spaced && len(words) == 1 && address.IsName(first) {
		r.note("Its command was split at spaces, since no shell is used. Check args.")
		return append([]string{first}, strings.Fields(rest)...)
	}
	return words
}

// rootFrom returns the way back to the project's folder from dir, or "." if dir is not plainly inside it.
func rootFrom(dir string) string {
	relative := path.Clean(strings.Replace(dir, clientfile.Workspace, ".", 1))
	if relative == "." || !filepath.IsLocal(relative) || strings.Contains(relative, "$") {
		return "."
	}
	return path.Clean(strings.Repeat("../", strings.Count(relative, "/")+1))
}

func (r *reader) arguments(args []string) (sources []string) {
	for i, arg := range args {
		flag := secret.FlagOf(args, i)
		word := r.value(arg, flag, fmt.Sprintf("argument %d", i+1))
		r.launch.Words = append(r.launch.Words, word)
		sources = append(sources, join(word))
		if flag == "" && secret.LooksLikeID(arg) {
			r.note("Its argument %d was taken for an id. If it is a key, put a credential in its place.", i+1)
		}
	}
	return sources
}

func (r *reader) env(byName bool) (env block) {
	// People give Codex's env_vars values too, in a table or as NAME=VALUE.
	members := slices.Concat(r.take("{", "env", "environment").Members(), r.take("{", "env_vars").Members())
	for _, m := range members {
		switch {
		case m.Name == "" || strings.ContainsAny(m.Name, "=\x00") || m.Kind() == 'n':
			r.note("Not carried over: an entry of env that has no value or no valid name.")
			r.launch.Env[m.Name] = nil
		case byName:
			r.setEnv(&env, m.Name, r.byName(scalar(m)))
		default:
			r.setEnv(&env, m.Name, r.value(scalar(m), m.Name, "env."+m.Name))
		}
	}
	return env
}

func (r *reader) setEnv(env *block, name string, value Text) {
	r.launch.Env[name] = value
	env.set(key(name), join(value))
}

// inherit returns the environment variables that the client passes on to the child.
// One that is named like a secret goes into env as a credential instead, so that it is redacted.
func (r *reader) inherit(words []string, env *block) []string {
	inherited := []string{state.StandardEnv}
	var passed []string
	listed := r.take("[", "env_vars").Elements()
	for _, element := range listed {
		passed = append(passed, scalar(cmp.Or(element.Get("name"), element)))
	}
	if source.ProgramName(words[0]) == "docker" {
		inherited = append(inherited, "DOCKER_CONFIG", "DOCKER_CONTEXT", "DOCKER_HOST")
		for i, word := range words {
			flag := secret.FlagOf(words, i)
			if (flag == "-e" || flag == "--env") && template.IsEnvName(word) {
				passed = append(passed, word)
			}
		}
	}
	for _, envName := range passed {
		assigned, value, hasValue := strings.Cut(envName, "=")
		switch {
		case env.has(key(envName)) || slices.Contains(environ.Standard(), envName):
			// The child has it already.
		case hasValue && isPlainName(assigned) && strings.Trim(value, "=") != "":
			r.setEnv(env, assigned, r.value(value, assigned, "env_vars"))
		case !isPlainName(envName):
			r.note("Not carried over: an entry of env_vars that is not the name of an environment variable.")
			r.found(envName, "env_vars")
		case secret.LooksNamed(envName):
			r.setEnv(env, envName, r.byName(envName))
		default:
			inherited = append(inherited, envName)
		}
	}
	return inherited
}

// isPlainName tells the name of an environment variable from a key that could pass for one.
func isPlainName(word string) bool {
	const shortestKey = 16
	isGenerated := len(word) >= shortestKey && word != strings.ToUpper(word) && strings.ContainsAny(word, "0123456789")
	return template.IsEnvName(word) && !isGenerated && secret.Find("", word) == nil
}
