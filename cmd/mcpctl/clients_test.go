package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Each sample goes through import, connect and scan, first without its secrets in the environment and then with them.
func TestConnectRealClientConfigs(t *testing.T) {
	// That is how the samples' secrets start.
	secrets := regexp.MustCompile(`made-up-[\w-]+`)
	comments := regexp.MustCompile(`(?m)^\s*(//.*|/\*.*\*/|#.*)$`)
	for _, sample := range sharedFiles(t, "MCPCTL_TEST_CLIENT_CONFIGS", "*") {
		dir, name, before := t.TempDir(), filepath.Base(sample), readFile(t, sample)
		writeFile(t, dir, name, before)
		notes, _ := mcpctl(t, dir, "import", name, "--out", "main.mcp.hcl").CombinedOutput()
		var env []string
		connect := func() string {
			cmd := mcpctl(t, dir, "connect", name, "--auto-approve")
			cmd.Env = append(cmd.Env, env...)
			out, err := cmd.CombinedOutput()
			if err != nil || secrets.Match(out) {
				t.Fatalf("%s: %v\n%s", name, err, out)
			}
			return readFile(t, dir, name)
		}

		first := connect()
		literals := secrets.FindAllString(before, -1)
		if first == before || connect() != first || len(secrets.FindAllString(first, -1)) != len(literals) {
			t.Errorf("%s became\n%s", name, first)
		}
		for i, variable := range regexp.MustCompile(`Set (\w+) to the secret`).FindAllSubmatch(notes, -1) {
			env = append(env, string(variable[1])+"="+literals[i])
		}
		last := connect()
		for _, comment := range comments.FindAllStringSubmatch(before, -1) {
			if !strings.Contains(last, comment[1]) {
				t.Errorf("%s has lost %s", name, comment[1])
			}
		}
		out, _ := mcpctl(t, dir, "scan", name).Output()
		expect(t, string(out), `1 gated, 0 direct, \d unmanaged. 0 literal secrets`)
	}
}

// scan must know which flags take a value, or it cannot tell that an entry runs serve.
func TestScanKnowsTheSwitchesOfServe(t *testing.T) {
	dir := t.TempDir()
	switches := regexp.MustCompile(`(?m)^   (--[a-z-]+)  `).FindAllStringSubmatch(run(t, dir, 0, "serve", "--help"), -1)
	var entries []string
	for _, flag := range switches {
		entries = append(entries, fmt.Sprintf(`%q: {"command": "mcpctl", "args": ["serve", %[1]q]}`, flag[1]))
	}
	writeFile(t, dir, ".mcp.json", `{"mcpServers": {`+strings.Join(entries, ",")+`}}`)
	expect(t, run(t, dir, 0, "scan"), `gated +--offline`)
}
