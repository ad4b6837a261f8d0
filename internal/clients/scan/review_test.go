package scan_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/trust"
)

func git(t *testing.T, args ...string) {
	t.Helper()
	args = append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)
	if out, err := exec.Command("git", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// commit writes files, where "-> TARGET" makes a link and "" removes one.
func commit(t *testing.T, files map[string]string) {
	t.Helper()
	for name, content := range files {
		_ = os.RemoveAll(name)
		if content == "" {
			continue
		}
		if target, isLink := strings.CutPrefix(content, "-> "); !isLink {
			write(t, name, content)
		} else if err := os.Symlink(target, name); err != nil {
			t.Skip(err)
		}
	}
	git(t, "add", "--all")
	git(t, "commit", "--quiet", "--allow-empty", "--message", "change")
}

func TestBypasses(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	type files = map[string]string
	mcp := func(entries string) files { return files{".mcp.json": `{"mcpServers": {` + entries + `}}`} }
	const old, vscode = `"old": {"command": "old"}`, `{"servers": {"v": {"command": "v"}}}`
	const direct = `"any": {"command": "npx", "args": ["-y", "files@1", "."]}`
	gateway := func(flags string) string {
		return `"g": {"command": "mcpctl", "args": ["` + strings.Join(strings.Fields("serve "+flags), `", "`) + `"]}`
	}
	serve := func(flags string) files { return mcp(gateway(flags)) }
	cursor := func(entry string) files { return files{".cursor/mcp.json": mcp(entry)[".mcp.json"]} }
	for name, c := range map[string]struct {
		base, branch files
		want         string // a + marks what is added
	}{
		"back to direct":      {serve(""), mcp(direct), "+.mcp.json:any"},
		"always direct":       {mcp(gateway("") + "," + direct), mcp(gateway("--debug") + "," + direct), ""},
		"direct elsewhere":    {serve(""), cursor(direct), "+.cursor/mcp.json:any"},
		"direct, and moved":   {serve(""), files{".mcp.json": "", ".cursor/mcp.json": cursor(direct)[".cursor/mcp.json"]}, "+.cursor/mcp.json:any"},
		"a first gateway":     {mcp(direct), serve("--allow-mutation"), ""},
		"a second client":     {serve("--allow-mutation"), cursor(gateway("--allow-mutation")), ""},
		"a wider client":      {serve("--policy=a"), cursor(gateway("")), "+.cursor/mcp.json:g"},
		"no receipt":          {serve(""), serve("--follow"), "+.mcp.json:g"},
		"more mutation":       {serve("--allow-mutation=db"), serve("--allow-mutation"), "+.mcp.json:g"},
		"a policy less":       {serve("--policy a --policy b"), serve("--policy b"), "+.mcp.json:g"},
		"no policy passed on": {mcp(`"g": {"command": "mcpctl", "args": ["serve"], "env": {"MCPCTL_POLICY": "${MCPCTL_POLICY}"}}`), serve(""), "+.mcp.json:g"},
		"online again":        {serve("--offline"), serve("--offline --offline=false"), "+.mcp.json:g"},
		"another target":      {serve("--target db"), serve("--target db --target wiki"), "+.mcp.json:g"},
		"no target":           {serve("--target db"), serve(""), "+.mcp.json:g"},
		"no audit log":        {serve("--audit-log a"), serve(""), "+.mcp.json:g"},
		"one file":            {serve(""), serve("--config main.mcp.hcl"), "+.mcp.json:g"},
		"narrower":            {serve("--allow-mutation --follow"), serve("--allow-mutation=db --offline --policy=a --target=db"), ""},
		"respelt":             {serve("--policy a"), serve("-policy=a --max-name 40"), ""},
		"no file":             {nil, nil, ""},
		"as it was":           {mcp(old), nil, ".mcp.json:old"},
		"a new file":          {nil, mcp(old), "+.mcp.json:old"},
		"a new entry":         {mcp(old), mcp(old + `, "new": {"command": "new"}`), ".mcp.json:old +.mcp.json:new"},
		"declared":            {nil, mcp(`"any": {"command": "npx", "args": ["-y", "files@1", "."]}`), ""},
		"a declared name":     {nil, mcp(`"files": {"command": "npx", "args": ["-y", "other@1", "."]}`), "+.mcp.json:files"},
		"another launch":      {mcp(old), mcp(`"old": {"command": "old", "env": {"A": "b"}}`), "+.mcp.json:old"},
		"renamed and slower":  {mcp(old), mcp(`"new": {"timeout": 5, "command": "old"}`), ".mcp.json:new"},
		"switched on":         {mcp(`"old": {"command": "old", "disabled": true}`), mcp(old), "+.mcp.json:old"},
		"switched off":        {mcp(old), mcp(`"old": {"command": "old", "disabled": true}`), ".mcp.json:old"},
		"our gateway":         {nil, mcp(`"g": {"command": "mcpctl", "args": ["serve"]}`), ""},
		"another's gateway":   {nil, mcp(`"g": {"command": "mcpctl", "args": ["serve", "--config=git::https://h/r"]}`), "+.mcp.json:g"},
		"a helper":            {nil, mcp(`"wiki": {"url": "https://wiki.example.com/mcp", "headersHelper": "./x"}`), "+.mcp.json:wiki"},
		"newly broken":        {mcp(old), files{".mcp.json": "{"}, "+.mcp.json:"},
		"always broken":       {files{".mcp.json": "{"}, nil, ".mcp.json:"},
		"in a folder below":   {files{"a/.vscode/mcp.json": vscode}, files{"b/.vscode/mcp.json": vscode}, "+b/.vscode/mcp.json:v"},
		"ignored":             {nil, files{".gitignore": ".vscode", ".vscode/mcp.json": vscode}, ".vscode/mcp.json:v"},
		"an old link":         {files{"ide/mcp.json": vscode, ".vscode": "-> ide"}, nil, ".vscode/mcp.json:v"},
		"a new link":          {files{"ide/mcp.json": vscode}, files{".vscode": "-> ide"}, "+.vscode/mcp.json:v"},
		"behind a link":       {files{"a.json": "{}", ".mcp.json": "-> a.json"}, files{"a.json": vscode}, "+.mcp.json:v"},
	} {
		t.Run(name, func(t *testing.T) {
			p := project(t)
			git(t, "init", "--quiet", "--initial-branch=main")
			commit(t, c.base)
			git(t, "switch", "--quiet", "--create", "branch")
			commit(t, c.branch)
			base, err := trust.LoadBase(t.Context(), trust.BaseOptions{Operand: "main", LockPath: "mcpctl.lock.json", Dir: "."})
			if err != nil {
				t.Fatal(err)
			}
			bypasses, err := p.Bypasses(t.Context(), base)
			var got []string
			for _, b := range bypasses {
				got = append(got, fmt.Sprintf("%s%s:%s", map[bool]string{true: "+"}[b.Added], filepath.ToSlash(b.File), b.Name))
			}
			if err != nil || strings.Join(got, " ") != c.want {
				t.Errorf("got %q (%v), want %q", got, err, c.want)
			}
			bypasses, _ = p.Bypasses(t.Context(), nil)
			for _, b := range bypasses {
				if b.Added {
					t.Errorf("without a base, %s is added", b.Name)
				}
			}
		})
	}
}

func BenchmarkBypassesWithoutFiles(b *testing.B) {
	p := project(b)
	for b.Loop() {
		if found, err := p.Bypasses(b.Context(), nil); found != nil || err != nil {
			b.Fatal(found, err)
		}
	}
}

// A pipeline on Linux must see the file that a client on macOS or Windows would read.
func TestBypassInOtherCase(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	p := project(t)
	git(t, "init", "--quiet", "--initial-branch=main")
	commit(t, nil)
	commit(t, map[string]string{".MCP.json": `{"mcpServers": {"s": {"command": "s"}}}`})
	base, err := trust.LoadBase(t.Context(), trust.BaseOptions{Operand: "HEAD~", LockPath: "mcpctl.lock.json", Dir: "."})
	if err != nil {
		t.Fatal(err)
	}
	if bypasses, err := p.Bypasses(t.Context(), base); err != nil || len(bypasses) == 0 || !bypasses[0].Added {
		t.Errorf("got %+v, %v", bypasses, err)
	}
}
