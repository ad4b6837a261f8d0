package npm

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

// settings are the user's, for npm. It prints most of them, but no secret, so its files are read here as well.
type settings struct {
	values map[string]string // a list has an item on each line
	// env is what npm gets: what it needs to run, its settings, and the variables that its files refer to.
	env environ.Env
	// referable is what those files may refer to.
	referable environ.Env
	secrets   []string
}

const settingPrefix = "npm_config_"

func isSetting(name string) bool { return strings.HasPrefix(strings.ToLower(name), settingPrefix) }

// settingOf returns the setting that a variable stands for, or "".
func settingOf(name string) string {
	if !isSetting(name) || len(name) == len(settingPrefix) {
		return ""
	}
	key := name[len(settingPrefix):]
	if strings.HasPrefix(key, "//") {
		return key
	}
	return strings.ToLower(key[:1] + strings.ReplaceAll(key[1:], "_", "-"))
}

func newSettings(m machine.Machine, launch *state.Stdio) *settings {
	plain, own := m.Plain(), machine.Settings(launch, isSetting)
	env := slices.Concat(
		plain.Select(environ.Standard()...), plain.Select("NPM_TOKEN", "NODE_AUTH_TOKEN"), plain.Filter(isSetting), own)
	s := &settings{values: make(map[string]string), env: env, referable: m.Env}

	// A file that the launch names may be a branch's, which must not choose among the user's variables.
	namesFile := func(name string) bool {
		return slices.Contains([]string{"userconfig", "globalconfig", "prefix"}, settingOf(name))
	}
	if len(own.Filter(namesFile)) > 0 {
		s.referable = env
	}
	s.readEnv()
	// npx takes this one from the environment, but a command that has a project refuses it.
	s.env = env.Filter(func(name string) bool { return settingOf(name) != "allow-scripts" })
	return s
}

func (s *settings) readEnv() {
	for _, variable := range s.env {
		name, value, _ := strings.Cut(variable, "=")
		if key := settingOf(name); key != "" && value != "" {
			s.values[key] = expand(value, s.env.Lookup)
		}
	}
}

// load takes in the output of "npm config list --json", and the files that it names.
func (s *settings) load(printed []byte) error {
	listed, err := exact.Parse(printed)
	if err != nil {
		return errors.New("npm did not print its settings")
	}
	merged := make(map[string]string)
	for _, member := range listed.Members() {
		merged[member.Name] = settingText(member)
	}
	maps.Copy(merged, s.readFile(listed.Get("globalconfig").Text()))
	maps.Copy(merged, s.readFile(listed.Get("userconfig").Text()))
	maps.Copy(merged, s.values)
	s.values = merged
	for key, value := range merged {
		if isLogin(key) || strings.HasSuffix(key, "registry") && strings.Contains(value, "@") {
			s.secrets = append(s.secrets, value)
		}
	}
	return nil
}

// early returns what can be known without asking npm: the settings of the environment and of the user's file.
func (s *settings) early() map[string]string {
	values := s.readFile(cmp.Or(s.values["userconfig"], filepath.Join(s.env.Get("HOME"), ".npmrc")))
	maps.Copy(values, s.values)
	return values
}

// readFile also passes on to npm each variable that the file refers to.
func (s *settings) readFile(path string) map[string]string {
	text, _ := textfile.Read(path) // it need not exist
	return parseNpmrc(string(text), func(name string) (string, bool) {
		s.env = append(s.env, s.referable.Select(name)...)
		return s.referable.Lookup(name)
	})
}

func settingText(value *exact.Node) string {
	switch value.Kind() {
	case '"':
		return value.Text()
	case '[':
		var items []string
		for _, item := range value.Elements() {
			items = append(items, item.Text())
		}
		return strings.Join(items, "\n")
	case 'n':
		return ""
	}
	return string(value.JSON())
}

func isLogin(key string) bool {
	return slices.ContainsFunc([]string{"_authToken", "_auth", "_password"}, func(suffix string) bool {
		return strings.HasSuffix(key, suffix)
	})
}

// forScripts returns the environment of an install script, which is the package's own code and gets no secret.
func (s *settings) forScripts() environ.Env {
	return slices.DeleteFunc(slices.Clone(s.env), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		if slices.Contains(environ.Standard(), name) {
			return false
		}
		key := settingOf(name)
		return key == "" || strings.HasPrefix(key, "//") || isLogin(key) || secret.LooksNamed(name) ||
			len(secret.Find(name, value)) > 0
	})
}
