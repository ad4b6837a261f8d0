//go:build real && linux && (amd64 || arm64)

package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mcpctl/mcpctl/internal/launch/proc"
)

// installed returns every program of this name on PATH, so that each version and each kind of installation is tried.
func installed(t *testing.T, name string) []string {
	var paths []string
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		path, err := exec.LookPath(filepath.Join(resolved(folder), name))
		if err == nil && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		t.Skipf("%s is not on PATH", name)
	}
	return paths
}

// wantSwapped runs a program that prints the API's answer. It knows nothing of the sandbox.
func wantSwapped(t *testing.T, path string, args ...string) {
	t.Helper()
	eachABI(t, func(t *testing.T, m machine) {
		secret := newSecret(t)
		m.api(t, secret.Value)
		cmd := proc.Command{Path: path, Args: args, Dir: t.TempDir()}
		cmd.Env = []string{"PATH=" + filepath.Dir(path) + ":/usr/bin:/bin", "TOKEN=" + secret.Placeholder}
		out, err := m.run(t, cmd, Spec{Hosts: secret.Hosts, Secrets: []Secret{secret}})
		if want := "true Bearer " + secret.Placeholder; err != nil || out != want {
			t.Errorf("%s: got %q and %v, want %q", path, out, err, want)
		}
	})
}

func TestRealNode(t *testing.T) {
	const start = `const url = "https://example.com/", headers = {authorization: "Bearer " + process.env.TOKEN};`
	for name, script := range map[string]string{
		"fetch": `fetch(url, {headers}).then(r => r.text()).then(console.log)`,
		"https": `require("https").get(url, {headers}, r => r.pipe(process.stdout))`,
		"http2": `const c = require("http2").connect(url);
			c.request(headers).on("end", () => c.close()).pipe(process.stdout)`,
		"children": `const os = require("os"); os.userInfo(); os.cpus(); process.memoryUsage();
			require("child_process").execFileSync(process.execPath, ["-e", "fs.mkdtempSync(os.tmpdir() + '/')"]);
			fetch(url, {headers}).then(r => r.text()).then(console.log)`,
	} {
		for _, node := range installed(t, "node") {
			path := writeFile(t, filepath.Join(t.TempDir(), "server.js"), start+script, 0o600)
			t.Run(name, func(t *testing.T) { wantSwapped(t, node, path) })
		}
	}
}

func TestRealPython(t *testing.T) {
	script := writeFile(t, filepath.Join(t.TempDir(), "server.py"), `
import asyncio, os, sqlite3, subprocess, urllib.request
asyncio.run(asyncio.sleep(0))
subprocess.run(["true"], check=True)
request = urllib.request.Request("https://example.com/", headers={"Authorization": "Bearer " + os.environ["TOKEN"]})
print(urllib.request.urlopen(request).read().decode())
`, 0o600)
	for _, python := range installed(t, "python3") {
		t.Run("installed", func(t *testing.T) { wantSwapped(t, python, script) })
		for _, kind := range []string{"--symlinks", "--copies"} {
			venv := t.TempDir()
			create := exec.Command(python, "-m", "venv", "--without-pip", kind, venv)
			create.Env = []string{"HOME=" + t.TempDir(), "PATH=/usr/bin:/bin"}
			check(t, create.Run())
			t.Run("venv"+kind, func(t *testing.T) { wantSwapped(t, filepath.Join(venv, "bin", "python"), script) })
		}
	}
}

func TestRealCurl(t *testing.T) {
	installed(t, "curl")
	for _, version := range []string{"--http1.1", "--http2"} {
		wantSwapped(t, "/bin/sh", "-c", `curl -sS --compressed `+version+` --oauth2-bearer $TOKEN https://example.com/`)
	}
}
