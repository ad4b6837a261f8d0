package source_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/launch/source"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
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

const digest = "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

func TestPackages(t *testing.T) {
	for line, want := range map[string]string{
		"npx -y @a/b@^1 x -y":               "@a/b@^1",
		"npx.cmd a@latest":                  "a@latest",
		"npx --yes --package=a@1.2.3 bin x": "a@1.2.3",
		"npx -p a -p b bin":                 "",
		"npx -p a node":                     "",
		"npx --registry=r a":                "",
		"npx github:a/b":                    "",
		"npx ./a":                           "",
		"npx a@${env:V}":                    "",
		"npx -y":                            "",
		"node a":                            "",

		"uvx a --with b":                     "a",
		"uvx -q a@latest":                    "a",
		"uvx a@1.2":                          "a==1.2",
		"uv tool run --from a[x]>=1,<2 b":    "a[x]>=1,<2",
		"uvx -w b,c==1 --python=3.12 a":      "a --with=b --with=c==1 --python=3.12",
		"uvx --prerelease allow a":           "a --prerelease=allow",
		"uvx --index https://h/simple a":     "a",
		"uvx --index https://${env:T}@h/s a": "",
		"uvx --from git+https://h/r b":       "",
		"uvx --from . b":                     "",
		"uvx --from a.whl b":                 "",
		"uvx --with ./b a":                   "",
		"uvx --with-requirements r.txt a":    "",
		"uvx --python ./python a":            "",
		"uvx --from a python server.py":      "",
		"uvx --from a ../b":                  "",
		"uvx --from":                         "",
		"pipx run a":                         "",

		"docker run -i --rm -e A -v a:b img:1.4 x":         "img:1.4",
		"docker run -ie A -eB --env=C h:5000/a/b other":    "h:5000/a/b",
		"docker --context run container run --init img":    "img",
		"podman --remote run --replace -- img:1@" + digest: "img:1@" + digest,
		"docker run " + digest:                             "",
		"docker run img:${env:TAG}":                        "",
		"docker exec -i img":                               "",
		"docker compose run img":                           "",
		"docker run -i":                                    "",
		"docker -":                                         "",
	} {
		got := ""
		if wanted := source.Of(stdio(line)).Package; wanted != nil {
			got = wanted.Spec()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

// Without the index that a credential names, uv would take a package of the same name from the public one.
func TestIndexWithCredentialIsNotPinned(t *testing.T) {
	s := stdio("uvx a")
	s.Env = map[string]state.Template{"UV_INDEX_URL": "https://${env:T}@h/simple"}
	if code := source.Of(s); code.Package != nil || code.NotUnderstood == "" {
		t.Errorf("got %+v", code)
	}
}

func FuzzOf(f *testing.F) {
	for _, seed := range []string{
		"npx -y -p @a/b@1.2.3 bin x", "uv tool run -p 3.12 --with b,c --from a[x]>=1 bin", "go run -tags t a.example/b@v1",
		"docker --context c container run -ie A --rm -- h:5000/a:1 x", "pipx run --spec git+https://h/r@v a",
	} {
		for _, line := range testdraw.Mutants(seed, 100) {
			f.Add(line)
		}
	}
	f.Fuzz(func(t *testing.T, line string) {
		s := stdio(line + " x")
		if code := source.Of(s); code.Package != nil && (code.Package.Spec() == "" || code.Floating != "") {
			t.Errorf("%q gave %+v", line, code)
		}
		s.PinPackage = new(false)
		if code := source.Of(s); code.Package != nil || code.NotUnderstood != "" {
			t.Errorf("%q, with pin_package = false, gave %+v", line, code)
		}
	})
}

func FuzzAPinChangesOnlyTheImage(f *testing.F) {
	for _, line := range testdraw.Mutants("--context c run -ie A --rm --platform p -v a:b h:5000/a:1 a:1 -x", 300) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		s := stdio("docker " + line)
		wanted := source.Of(s).Package
		if wanted == nil || strings.Contains(wanted.Spec(), "@") {
			return
		}
		name := regexp.MustCompile(`:[^:/]+$`).ReplaceAllString(wanted.Spec(), "")
		pinned := state.Package{Spec: wanted.Spec(), Name: name, Version: digest}
		program, err := wanted.Program(t.Context(), machine.Machine{}, pinned)
		if err != nil {
			t.Fatal(err)
		}
		var changes []string
		for i, arg := range program.Args {
			if arg != s.Args[i] {
				changes = append(changes, string(s.Args[i]), string(arg))
			}
		}
		if want := []string{wanted.Spec(), name + "@" + digest}; !slices.Equal(changes, want) {
			t.Errorf("%q runs as %q", s.Args, program.Args)
		}
	})
}

func TestRemarks(t *testing.T) {
	for line, want := range map[string]string{
		"npx -y a":                       "",
		"npx github:a/b":                 "pin_package = false",
		"uvx --python 3.12 a@latest":     "",
		"uvx --offline --from a[x]>=1 b": `"a[x]==X.Y.Z"`,
		"uvx --offline a==1.2":           "pin_package = false",
		"uvx --from git+https://h/r@v b": `"git+https://h/r@COMMIT"`,
		"pipx run a":                     `"a==X.Y.Z"`,
		"pnpm dlx @a/b@1":                `"@a/b@X.Y.Z"`,
		"bunx a@1.2.3":                   "",
		"go run example.com/a@latest":    `"example.com/a@vX.Y.Z"`,
		"go run example.com/a@v1.2.3":    "",
		"go run ./cmd/a":                 "",

		"docker run -i --rm -e A -v a:b img:1.4 x": "",
		"docker run -i --rm img:${env:T}":          "@sha256:DIGEST",
		"docker run --rm -ei img":                  "Without -i",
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
