package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// installs times what a new machine does first. Each run has empty caches, and fetches from the user's registry.
func (b *bench) installs() {
	if !onPath("npx") {
		return
	}
	const name = "@modelcontextprotocol/server-everything"
	dir := b.locked(1, 1, byNpx(name))
	b.compare("First call by npx, empty caches",
		in(dir, "bare", "bare list npx -y "+name).cold(),
		in(dir, "**call**", callEcho).cold())

	// These are ten trees, though they have most of their packages in common.
	var config strings.Builder
	for i, release := range []string{
		"everything@2026.8.31", "everything@2025.11.25", "filesystem@2026.8.31", "filesystem@2025.8.21",
		"memory@2026.8.31", "memory@2025.9.25", "memory@2025.4.25", "github@2025.4.8",
		"sequential-thinking@2025.7.1", "filesystem@2025.7.1",
	} {
		transport := byNpx("@modelcontextprotocol/server-"+release, ".")
		if strings.HasPrefix(release, "everything") {
			transport = byNpx("@modelcontextprotocol/server-" + release)
		}
		fmt.Fprintf(&config, "server \"s%d\" {\n%s\n}\n", i, transport)
	}
	write(dir, "main.mcp.hcl", []byte(config.String()))
	write(dir, "in-turn.sh", []byte("for i in 0 1 2 3 4 5 6 7 8 9; do mcpctl install s$i || exit; done"))
	in(dir, "", "mcpctl apply --auto-approve").run()
	b.compare("Ten servers, empty caches",
		in(dir, "install, one after another", "sh in-turn.sh").cold().rarely(),
		in(dir, "**install**", "mcpctl install").cold().rarely())
}

func byNpx(args ...string) string {
	const form = "stdio {\ncommand = \"npx\"\nargs = [\"-y\", \"%s\"]\ninherit_env = [\"@standard\"]\n}"
	return fmt.Sprintf(form, strings.Join(args, `", "`))
}

func (c contender) cold() contender {
	c.empty, c.node = true, true
	return c
}

// emptyCaches returns an environment in which neither npm nor mcpctl has fetched anything, and what clears up after it.
func emptyCaches() (env []string, remove func()) {
	dir := must(os.MkdirTemp("", "mcpctl-bench-cache-"))
	env = append(os.Environ(), "MCPCTL_CACHE_DIR="+dir, "npm_config_cache="+filepath.Join(dir, "npm"))
	return env, func() { check(os.RemoveAll(dir)) }
}
