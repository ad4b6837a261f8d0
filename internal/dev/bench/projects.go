package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

const echoTool = `{"name":"echo","description":"Echoes.",` +
	`"inputSchema":{"type":"object","properties":{"message":{"type":"string"}},"required":["message"]}}`

// realTools returns the definitions of a middling size, about 1.6 KB on average.
func realTools(dir string) (tools [][]byte) {
	for _, name := range must(filepath.Glob(filepath.Join(dir, "*.json"))) {
		catalog := must(exact.Parse(must(os.ReadFile(name))))
		for _, tool := range catalog.Get("tools").Elements() {
			if text := exact.Compact(tool.Raw); len(text) > 600 && len(text) < 3200 {
				tools = append(tools, text)
			}
		}
	}
	if tools == nil {
		log.Fatal("give -catalogs a folder of JSON files, each with a \"tools\" array")
	}
	return tools
}

// catalog returns n tools, each passed through edit.
func (b *bench) catalog(n int, edit func(i int, tool *exact.Node) *exact.Node) []byte {
	all := [][]byte{[]byte(echoTool)}
	for i := 1; i < n; i++ {
		tool := must(exact.Parse(b.tools[i*7%len(b.tools)]))
		tool = tool.With("name", exact.String(fmt.Sprintf("%s_%d", tool.Get("name").Text(), i)))
		if edit != nil {
			tool = edit(i, tool)
		}
		all = append(all, tool.Raw)
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(all, []byte(",")))
}

func write(dir, name string, content []byte) {
	check(os.WriteFile(filepath.Join(dir, name), content, 0o666))
}

// project declares one server, or that many instances of it, with every tool allowed.
func (b *bench) project(tools, instances int, transport string) string {
	dir := must(os.MkdirTemp(b.root, fmt.Sprintf("%dx%d-", instances, tools)))
	write(dir, "tools.json", b.catalog(tools, nil))
	write(dir, "s.json", fmt.Appendf(nil, `{"quiet": true, "tools_file": %q}`, filepath.Join(dir, "tools.json")))
	var config strings.Builder
	for i := range instances {
		fmt.Fprintf(&config, "server \"s%d\" {\n%s\nallow \"*\" {}\nallow \"echo\" { effects = [] }\n}\n", i, transport)
	}
	write(dir, "main.mcp.hcl", []byte(config.String()))
	return dir
}

const child = "stdio {\ncommand = \"bare\"\nargs = [\"serve\", \"s.json\"]\n}"

// locked is project, applied.
func (b *bench) locked(tools, instances int, transport string) string {
	dir := b.project(tools, instances, transport)
	in(dir, "", "mcpctl apply --auto-approve").run()
	return dir
}

// in makes a contender of a command line without quotes.
func in(dir, label, command string) contender {
	return contender{label: label, dir: dir, command: strings.Fields(command)}
}

func (c contender) exits(status int) contender {
	c.status = status
	return c
}

func (c contender) rarely() contender {
	c.slow = true
	return c
}

func (c contender) reporting() contender {
	c.reports = true
	return c
}

func (c contender) onNode() contender {
	c.node = true
	return c
}
