//go:build linux && (amd64 || arm64)

package grant

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
)

// tree makes files in a new folder, which "@" stands for. "-> x" is a link, and files in a "bin" or "shims" can run.
func tree(t *testing.T, files map[string]string) (expand func(...string) []string) {
	root := resolveExisting(t.TempDir())
	for name, text := range files {
		path, text := filepath.Join(root, name), strings.ReplaceAll(text, "@", root)
		mode := os.FileMode(0o600)
		if strings.Contains(name, "bin/") || strings.Contains(name, "shims/") {
			mode = 0o700
		}
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, isLink := strings.CutPrefix(text, "-> "); err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), mode)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("HOME", filepath.Join(root, "home"))
	return func(texts ...string) []string {
		expanded := make([]string, len(texts))
		for i, text := range texts {
			expanded[i] = strings.ReplaceAll(text, "@", root)
		}
		return expanded
	}
}

func TestWhatAProgramNeeds(t *testing.T) {
	at := tree(t, map[string]string{
		"home/.ssh/key": "", "home/.local/share/keyrings/key": "", "home/.local/bin/other": "",
		"project/.env": "", "project/lib/private.js": "", "project/server.js": "", "project/data.js": "",

		"home/.nvm/v22/bin/node": "", "home/.nvm/v22/include/node/v8.h": "", "home/.nvm/v22/etc/npmrc": "",
		"home/.nvm/v22/lib/libnode.so": "", "home/.nvm/v22/share": "-> @/home/.ssh",
		"project/node_modules/.bin/tool":      "-> ../tool/bin/cli",
		"project/node_modules/tool/bin/cli":   "#!/usr/bin/env -S A=b node --flag",
		"project/node_modules/other/index.js": "",

		"home/.pyenv/shims/python3": "#!/bin/sh", "home/.pyenv/libexec/pyenv": "", "project/.python-version": "",
		"home/.pyenv/versions/3/bin/python3": "", "home/.pyenv/versions/3/lib/python3.12/os.py": "",
		"project/.venv/pyvenv.cfg": "", "project/.venv/lib/python3.12/site.py": "",
		"project/.venv/bin/python": "-> @/home/.pyenv/versions/3/bin/python3",
		"project/.venv/bin/tool":   "#!@/project/.venv/bin/python",
		"copy/pyvenv.cfg":          "home = @/home/.pyenv/versions/3/bin\n", "copy/bin/python": "",

		"home/.local/bin/tool": "#!/bin/sh", "home/.local/lib/python3.12/tool.py": "",
		"project/bin/server": "", "project/bin/sly": "#!@/home/.ssh/key", "project/sly.js": "-> @/home/.ssh/key",
	})
	const python, node = "@/home/.pyenv/versions/3/lib/python3.12/os.py", "@/home/.nvm/v22/lib/libnode.so"
	const manager = "@/home/.pyenv/libexec/pyenv"
	never := at("@/home/.ssh/key", "@/home/.local/share/keyrings/key", "@/home/.local/bin/other",
		"@/home/.nvm/v22/etc/npmrc", "@/project/.env", "@/project/lib/private.js", "@/project/data.js",
		"/etc/shadow", "/etc/ssl/private", "/proc/1")
	for command, want := range map[string][]string{
		"@/home/.nvm/v22/bin/node --flag server.js data.js": {node, "@/project/server.js"},
		"node_modules/.bin/tool data.js":                    {node, "@/project/node_modules/other/index.js"},
		"@/home/.pyenv/shims/python3":                       {python, manager, "@/project/.python-version"},
		"@/project/.venv/bin/tool":                          {python, "@/project/.venv/lib/python3.12/site.py"},
		"@/copy/bin/python":                                 {python, "@/copy/pyvenv.cfg"},
		"@/home/.local/bin/tool":                            {"@/home/.local/lib/python3.12/tool.py"},
		"@/project/bin/server":                              {"@/project/bin/server"},
		"@/project/bin/sly":                                 {"@/project/bin/sly"},
		"@/home/.nvm/v22/bin/node sly.js":                   {node},
	} {
		words := at(strings.Fields(command)...)
		set, err := Resolve(Request{Command: proc.Command{
			Path: words[0], Args: words[1:], Dir: at("@/project")[0], Env: at("PATH=@/none:@/home/.nvm/v22/bin"),
		}})
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range slices.Concat(at(want...), never) {
			granted := paths.WithinAny(path, set.Read)
			if granted == slices.Contains(never, path) {
				t.Errorf("%s: %s is granted: %v", command, path, granted)
			}
		}
	}
}

func TestAProjectIsCutOutOfWhatContainsIt(t *testing.T) {
	at := tree(t, map[string]string{"share/app/.env": "", "share/zoneinfo/UTC": "", "share/link": "-> app"})
	n := newNeeds(Request{Command: proc.Command{Dir: at("@/share/app")[0]}}, nil)
	n.addSystemPath(at("@/share")[0])
	if want := at("@/share/zoneinfo"); !slices.Equal(n.paths, want) {
		t.Errorf("got %q, want %q", n.paths, want)
	}
}

func TestGrantsThatAreRefused(t *testing.T) {
	at := tree(t, map[string]string{
		"cache/mcpctl/package/index.js": "", "state/other": "", "link": "-> cache",
		"docs/a": "", "out/docs": "-> ../docs",
	})
	forbidden := at("@/link/mcpctl", "@/state/mcpctl/logins")
	for _, test := range []struct {
		request Request
		want    string
	}{
		{Request{Read: at("@/cache")}, "it contains"},
		{Request{Read: at("/")}, "it contains"},
		{Request{Write: at("@/link")}, "it contains"},
		{Request{Write: at("@/state")}, "it contains"},
		{Request{Read: at("@/cache/mcpctl/package")}, "it lies in"},
		{Request{Read: at("@/absent")}, "create it"},
		{Request{Read: at("docs")}, "absolute path"},
		{Request{Read: at("@/out/docs"), Write: at("@/out")}, "by a link"},
		{Request{Read: at("@/out/docs", "@/state/other")}, ""},
		{Request{Code: at("@/cache/mcpctl/package"), Own: at("@/cache/mcpctl")}, ""},
	} {
		test.request.Forbidden = forbidden
		_, err := Resolve(test.request)
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v: got %v, want %q", test.request, err, test.want)
		}
	}
}
