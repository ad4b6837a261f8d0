package gitsource

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"git::https://h/a/b.git//x/y/?ref=release%2F1": "git::https://h/a/b.git//x/y?ref=release/1",
		"git::https://SECRET@h/a":                      "git::https://h/a",
		"git::https://me:SECRET@h:8443/a/":             "git::https://h:8443/a",
		"git::ssh://git@h/a//x":                        "git::ssh://git@h/a//x",
		"git::git@h:a/b.git//x?ref=v1":                 "git::git@h:a/b.git//x?ref=v1",
		"git::file:///a/b//x":                          "git::file:///a/b//x",
		"git::http://127.0.0.1:1/a":                    "git::http://127.0.0.1:1/a",

		"https://SECRET@h/a": "", "git::": "", "git::http://h/a": "", "git::git://h/a": "", "git::ftp://h/a": "",
		"git::ext::sh -c SECRET": "", "git::-oProxyCommand=SECRET:a": "", "git::me:SECRET@h/a": "",
		"git::ssh://me:SECRET@h/a": "", "git::https://me:1/SECRET@h/a": "", "git::https://SECRET//x@h/a": "",
		"git::https://me:SECRET#@h/a": "", "git::https://me:SECRET?@h/a": "", "git::https://h/a?token=SECRET": "",
		"git::https://h/a?ref=a&token=SECRET": "", "git::https://h/a?ref=": "", "git::https://h/a?ref=--upload-pack=x": "",
		"git::https://h/a?ref=a:b": "", "git::https://h/a//../x": "", "git::https://h/a\n": "",
	} {
		a, err := parse(text)
		if (err != nil) != (want == "") || err == nil && a.String() != want || strings.Contains(fmt.Sprint(err), "SECRET") {
			t.Errorf("%s gave %s, %v", text, a, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"git::https://me:word@h:8443/a/b.git//x/y?ref=release%2F1", "git::git@h:a/b.git//x?ref=v1", "git::file:///a//x",
	} {
		for _, text := range testdraw.Mutants(seed, 150) {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		a, err := parse(text)
		if err != nil {
			return
		}
		if strings.HasPrefix(a.url, "-") || strings.HasPrefix(a.ref, "-") || a.dir != "" && !fs.ValidPath(a.dir) {
			t.Errorf("%q gave %#v", text, a)
		}
		if printed, err := parse(a.String()); err == nil && printed.login != "" {
			t.Errorf("%q is printed with a login: %s", text, a)
		}
	})
}
