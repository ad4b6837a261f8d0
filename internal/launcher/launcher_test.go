package launcher_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/launcher"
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

func TestPinned(t *testing.T) {
	for line, want := range map[string]string{
		"npx -y @a/b@^1 x -y":           "&{@a/b@^1 @a/b  [x -y]}",
		"npx.cmd a@latest":              "&{a@latest a  []}",
		"npx --yes --package=a@1 bin x": "&{a@1 a bin [x]}",
		"npx -p a -p b bin":             "<nil>",
		"npx --registry=r a":            "<nil>",
		"npx github:a/b":                "<nil>",
		"npx a/b":                       "<nil>",
		"npx ./a":                       "<nil>",
		"npx a.tgz":                     "<nil>",
		"npx a@${env:V}":                "<nil>",
		"npx -y":                        "<nil>",
		"node a":                        "<nil>",
	} {
		if got := fmt.Sprint(launcher.Pinned(stdio(line))); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestInspect(t *testing.T) {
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
		r := launcher.Inspect(stdio(line))
		if got := r.Floating + r.NotUnderstood + r.DockerFlags; !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
