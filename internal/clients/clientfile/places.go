package clientfile

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/mcpctl/mcpctl/internal/environ"
)

// ProjectNames returns where clients keep a project's servers, from its folder and with slashes.
func ProjectNames() []string {
	return []string{
		".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", ".vscode/settings.json", ".codex/config.toml",
		".gemini/settings.json", ".zed/settings.json", "opencode.json", "opencode.jsonc",
		".opencode/opencode.json", ".opencode/opencode.jsonc", ".devcontainer/devcontainer.json", ".devcontainer.json",
		".acorn.yml", ".acorn.yaml", "mcp_config.json", "claude_desktop_config.json",
	}
}

// ProjectOf returns the folder of the project that a file belongs to by its name, and that name.
// Case does not count, as it does not on macOS and Windows.
func ProjectOf(path string) (dir, name string, found bool) {
	slashed := "/" + filepath.ToSlash(path)
	for _, known := range ProjectNames() {
		end := slashed[max(0, len(slashed)-len(known)-1):]
		if strings.EqualFold(end, "/"+known) && len(known) > len(name) {
			name = end[1:]
		}
	}
	return filepath.Clean(path[:len(path)-len(name)]), name, name != ""
}

// InProject returns the clients' files that are in the project at dir.
func InProject(dir string) []string {
	var candidates []string
	for _, name := range ProjectNames() {
		candidates = append(candidates, filepath.Join(dir, filepath.FromSlash(name)))
	}
	return existing(candidates)
}

// OfUser returns the clients' files that hold for all of a user's projects.
func OfUser(env environ.Env) []string { return existing(UserPaths(env)) }

// UserPaths returns where those files would be. It is empty for a user without a home folder.
func UserPaths(env environ.Env) []string {
	home := cmp.Or(env.Get("HOME"), env.Get("USERPROFILE"))
	if runtime.GOOS == "windows" {
		home = env.Get("USERPROFILE")
	}
	if home == "" {
		return nil
	}
	xdg := cmp.Or(env.Get("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	apps, zed := xdg, filepath.Join(xdg, "zed")
	switch runtime.GOOS {
	case "darwin":
		apps = filepath.Join(home, "Library", "Application Support")
	case "windows":
		apps = cmp.Or(env.Get("APPDATA"), filepath.Join(home, "AppData", "Roaming"))
		zed = filepath.Join(apps, "Zed")
	}
	files := []string{
		filepath.Join(cmp.Or(env.Get("CLAUDE_CONFIG_DIR"), home), ".claude.json"),
		filepath.Join(apps, "Claude", "claude_desktop_config.json"),
		filepath.Join(home, ".cursor", "mcp.json"),
		filepath.Join(cmp.Or(env.Get("CODEX_HOME"), filepath.Join(home, ".codex")), "config.toml"),
		filepath.Join(cmp.Or(env.Get("GEMINI_CLI_HOME"), home), ".gemini", "settings.json"),
		filepath.Join(home, ".codeium", "windsurf", "mcp_config.json"),
		filepath.Join(zed, "settings.json"),
		filepath.Join(xdg, "opencode", "config.json"),
		filepath.Join(xdg, "opencode", "opencode.json"),
		filepath.Join(xdg, "opencode", "opencode.jsonc"),
	}
	for _, edition := range []string{"Code", "Code - Insiders"} {
		user := filepath.Join(apps, edition, "User")
		files = append(files, filepath.Join(user, "mcp.json"), filepath.Join(user, "settings.json"))
		profiles, _ := os.ReadDir(filepath.Join(user, "profiles")) // most people have none
		for _, profile := range profiles {
			files = append(files, filepath.Join(user, "profiles", profile.Name(), "mcp.json"))
		}
	}
	return files
}

// existing keeps a file that cannot be looked at, so that reading it says why.
func existing(candidates []string) (found []string) {
	for _, path := range candidates {
		if _, err := os.Stat(path); err == nil || os.IsPermission(err) {
			found = append(found, path)
		}
	}
	return found
}
