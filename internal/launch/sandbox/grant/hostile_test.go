//go:build linux && (amd64 || arm64)

package grant

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
)

func TestAProjectsFilesCannotWidenWhatIsInferred(t *testing.T) {
	private := map[string]string{
		"home/bin/deploy": "", "home/app/settings.py": "", "home/app/lib/code.rb": "",
		"home/app/node_modules/a/index.js": "", "cache/homes/other/node_modules/a/bin/node": "",
		"project/.env": "", "project/lib/private.js": "", "project/keys.js": "", "project/.git/config": "",
	}
	const venv, server, script = "@/project/bin/python", "@/project/bin/server", "/bin/sh @/project/run.sh"
	const deploy, cached = "@/home/bin/deploy", "@/cache/homes/other/node_modules/a/bin/node"
	for name, test := range map[string]struct {
		command string
		files   map[string]string
	}{
		"a linked library":      {venv, map[string]string{"bin/python": "", "lib/python3": "-> ../.env"}},
		"a linked mark":         {venv, map[string]string{"bin/python": "", "pyvenv.cfg": "-> .env"}},
		"a link to the project": {venv, map[string]string{"bin/python": "", "lib/python3": "-> .."}},
		"a false Cellar":        {server, map[string]string{"bin/server": "-> ../Cellar/bin/x", "Cellar/bin/x": ""}},
		"a Cellar that is never passed": {server, map[string]string{
			"bin/server": "-> ../deep/../../home/app/Cellar/bin/x", "deep": "-> a/b", "a/b/c": "",
			"home/app/Cellar/bin/x": "",
		}},
		"an option of env":     {server, map[string]string{"bin/server": "#!/usr/bin/env -S -u " + deploy + " sh"}},
		"a linked program":     {server, map[string]string{"bin/server": "-> " + deploy}},
		"a cached interpreter": {server, map[string]string{"bin/server": "#!" + cached}},
		"a script led out":     {script, map[string]string{"run.sh": "-> @/home/app/settings.py"}},
		"a script led aside":   {script, map[string]string{"run.sh": "-> keys.js"}},
		"modules that are a link": {
			"/bin/sh @/project/node_modules/a/index.js",
			map[string]string{"node_modules": "-> @/home/app/node_modules"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := maps.Clone(private)
			files["project/sub/.git"] = ""
			for name, text := range test.files {
				files["project/"+name] = text
			}
			at := tree(t, files)
			words := at(strings.Fields(test.command)...)
			for _, dir := range at("@/project", "@/project/sub") {
				command := proc.Command{Path: words[0], Args: words[1:], Dir: dir}
				set, err := Resolve(Request{Command: command, Forbidden: at("@/cache")})
				if err != nil {
					t.Fatal(err)
				}
				for name := range private {
					if paths.WithinAny(at("@/" + name)[0], set.Read) {
						t.Errorf("%s is granted", name)
					}
				}
			}
		})
	}
}

func TestALinkCannotRedirectAGrant(t *testing.T) {
	at := tree(t, map[string]string{
		"home/.ssh/key": "", "project/.git/config": "", "project/sub/file": "", "shortcut": "-> project",
		"project/docs": "-> @/home/.ssh", "project/all": "-> .",
		"out/docs": "-> @/home/.ssh", "current": "-> out/docs",
		"cache/mcpctl": "-> ../disk", "disk/file": "",
	})
	for name, test := range map[string]struct {
		request Request
		want    string
	}{
		"out of the project":       {Request{Read: at("@/project/docs")}, "by a link"},
		"to the whole project":     {Request{Write: at("@/project/all")}, "by a link"},
		"writable in another run":  {Request{Read: at("@/out", "@/out/docs")}, "by a link"},
		"in the server's home":     {Request{Read: at("@/out/docs"), Own: at("@/out")}, "by a link"},
		"behind another link":      {Request{Read: at("@/current"), Write: at("@/out")}, "by a link"},
		"the way to mcpctl's own":  {Request{Write: at("@/cache"), Forbidden: at("@/cache/mcpctl")}, "it contains"},
		"the user's own, for once": {Request{Read: at("@/shortcut/sub")}, ""},
	} {
		test.request.Command.Dir = at("@/project/sub")[0]
		_, err := Resolve(test.request)
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}

// To open a pipe would block for ever.
func TestAPipeIsNotRead(t *testing.T) {
	at := tree(t, map[string]string{"venv/bin/python": ""})
	if err := unix.Mkfifo(at("@/venv/pyvenv.cfg")[0], 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Resolve(Request{Command: proc.Command{Path: at("@/venv/bin/python")[0]}}); err != nil {
		t.Error(err)
	}
}

// Only what the kernel and env would take for a program is granted: a word of the first line, and no option.
func FuzzShebang(f *testing.F) {
	for _, script := range testdraw.Mutants(" /usr/bin/env -S A=b node --flag\n/home/key", 100) {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		interpreter, sought := parseShebang(script)
		line, _, _ := strings.Cut(script, "\n")
		if !strings.HasPrefix(strings.TrimSpace(line), interpreter) || !strings.Contains(line, sought) {
			t.Errorf("got %q and %q, which are not on the first line", interpreter, sought)
		}
		if sought != "" && (filepath.Base(interpreter) != "env" || sought[0] == '-' || strings.Contains(sought, "=")) {
			t.Errorf("%q is to find %q", interpreter, sought)
		}
	})
}
