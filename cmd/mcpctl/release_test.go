//go:build real

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func shell(t *testing.T, dir, script string, env ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = dir, append(append(os.Environ(), "PROJECT="+absolute("../.."), "TMPDIR="+dir), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestRelease(t *testing.T) {
	dir := t.TempDir()
	goCommand(t, "../..", "run", "./internal/dev/release", "-out", dir, "v1.2.3")
	out := shell(t, dir, `sha256sum --check checksums.txt
		tar -xzf mcpctl_1.2.3_`+runtime.GOOS+"_"+runtime.GOARCH+`.tar.gz
		ls completions
		./mcpctl version
		./mcpctl demo`)
	expect(t, out, `(?s)^(\S+: OK\n){6}.*mcpctl\.ps1.*mcpctl 1\.2\.3 .*"version": "1\.2\.3".*no longer matches`)
	if help := shell(t, dir, "./mcpctl call --help"); help != run(t, dir, 0, "call", "--help") {
		t.Errorf("the release has another help:\n%s", help)
	}
	const largest = 25_000_000
	if size := len(readFile(t, dir, "mcpctl")); size > largest {
		t.Errorf("the binary has %d bytes, and is to stay under %d", size, largest)
	}
}

func TestOutsideByGoInstall(t *testing.T) {
	dir := t.TempDir()
	downloads := filepath.Join(strings.TrimSpace(goCommand(t, ".", "env", "GOMODCACHE")), "cache", "download")
	out := shell(t, dir, `mkdir repository
		(cd "$PROJECT" && git ls-files --cached --others --exclude-standard -z | tar --null -T - -c) | tar -x -C repository
		git config --global user.name test
		git config --global user.email test@example.com
		git config --global "url.file://$PWD/repository.insteadOf" https://github.com/mcpctl/mcpctl
		(cd repository && git init -q && git add . && git commit -qm all && git tag v0.9.9)
		go install github.com/mcpctl/mcpctl/cmd/mcpctl@v0.9.9
		./mcpctl version
		./mcpctl demo`,
		"GIT_CONFIG_GLOBAL="+filepath.Join(dir, "gitconfig"), "GOBIN="+dir, "GOMODCACHE="+filepath.Join(dir, "modules"), "CGO_ENABLED=0",
		"GOFLAGS=-modcacherw -trimpath", "GOPROXY=file://"+downloads, "GOPRIVATE=github.com/mcpctl", "GOSUMDB=off")
	expect(t, out, `(?s)mcpctl 0\.9\.9 .*no longer matches`)
}

func TestOutsideAsALibrary(t *testing.T) {
	out := shell(t, t.TempDir(), `mkdir outside && cd outside
		cp "$PROJECT"/examples/goclient/* "$PROJECT/go.sum" .
		go mod init example.com/outside
		go mod edit -require github.com/mcpctl/mcpctl@v0.0.0 -replace "github.com/mcpctl/mcpctl=$PROJECT"
		go build -mod=mod -o program .
		./program
		go version -m program`)
	expect(t, out, `(?s)Hello, mcpctl .*modelcontextprotocol/go-sdk`)
	if strings.Contains(out, "hashicorp/hcl") {
		t.Errorf("HCL is linked:\n%s", out)
	}
}
