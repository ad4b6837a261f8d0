package source_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/launch/source"
	"github.com/mcpctl/mcpctl/state"
)

func stdio(line string) *state.Stdio {
	words := strings.Fields(line)
	s := &state.Stdio{Command: words[0]}
	for _, word := range words[1:] {
		s.Args = append(s.Args, state.Template(word))
	}
	return s
}

func TestPackages(t *testing.T) {
	for line, want := range map[string]string{
		"npx -y @a/b@^1 x -y":               "@a/b@^1 false",
		"npx.cmd a@latest":                  "a@latest false",
		"npx a@1.2":                         "a@1.2 false",
		"npx --yes --package=a@1.2.3 bin x": "a@1.2.3 true",
		"npx -p a@v1.0.0-rc.1 bin":          "a@v1.0.0-rc.1 true",
		"npx -p a -p b bin":                 "",
		"npx -p a node":                     "",
		"npx --registry=r a":                "",
		"npx github:a/b":                    "",
		"npx a/b":                           "",
		"npx ./a":                           "",
		"npx a.tgz":                         "",
		"npx a@${env:V}":                    "",
		"npx -y":                            "",
		"node a":                            "",
	} {
		got := ""
		if wanted := source.Of(stdio(line)).Package; wanted != nil {
			got = fmt.Sprint(wanted.Spec(), " ", wanted.IsExact())
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestRemarks(t *testing.T) {
	for line, want := range map[string]string{
		"npx -y a":                       "",
		"npx github:a/b":                 "pin_package = false",
		"uvx --python 3.12 a@latest":     `"a==X.Y.Z"`,
		"uvx --from a[x]>=1 b":           `"a[x]==X.Y.Z"`,
		"uvx a==1.2":                     "",
		"uvx --from git+https://h/r@v b": `"git+https://h/r@COMMIT"`,
		"pipx run a":                     `"a==X.Y.Z"`,
		"pnpm dlx @a/b@1":                `"@a/b@X.Y.Z"`,
		"bunx a@1.2.3":                   "",
		"go run example.com/a@latest":    `"example.com/a@vX.Y.Z"`,
		"go run example.com/a@v1.2.3":    "",
		"go run ./cmd/a":                 "",

		"docker run -i --rm -e A -v a:b img:1.4 x": `"img:1.4@sha256:DIGEST"`,
		"docker run -it --rm img@sha256:0 -x":      "",
		"docker run --rm img@sha256:0 -i":          "Without -i",
		"docker run --interactive img@sha256:0":    "Without --rm",
	} {
		r := source.Of(stdio(line))
		if got := r.Floating + r.NotUnderstood + r.DockerFlags; !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
