package main

import (
	"bytes"
	"fmt"
	"os"
)

// credentials times the search for secrets in all that a server sends.
func (b *bench) credentials() {
	check(os.Setenv("BENCH_FIRST", "made-up-0123456789abcdef0123"))
	check(os.Setenv("BENCH_SECOND", "other-made-up-token-99887766554433"))
	const transport = "stdio {\ncommand = \"bare\"\nargs = [\"serve\", \"s.json\"]\n" +
		"env = { A = credential.first, B = credential.second }\n}"
	const blocks = "credential \"first\" { env = \"BENCH_FIRST\" }\ncredential \"second\" { env = \"BENCH_SECOND\" }\n"
	dir := b.project(5000, 1, transport)
	write(dir, "credentials.mcp.hcl", []byte(blocks))
	in(dir, "", "mcpctl apply --auto-approve").run()
	b.compare("5000 tools",
		in(b.locked(5000, 1, child), "plan", "mcpctl plan"),
		in(dir, "with two credentials", "mcpctl plan"))
}

// largeCall times one call whose arguments are 4 MB of rows. The server sends them back twice, as text and as data.
func (b *bench) largeCall() {
	dir := b.locked(30, 1, child)
	var rows [][]byte
	for i := range 60_000 {
		rows = append(rows, fmt.Appendf(nil, `{"id":%d,"name":"row %[1]d","tags":["a","b"],"share":%g}`, i, float64(i)/7))
	}
	arguments := fmt.Appendf(nil, `{"message":"hello","rows":[%s]}`, bytes.Join(rows, []byte(",")))
	write(dir, "arguments.json", arguments)
	write(dir, "call.jsonl", fmt.Appendf(nil, `{"server":"s0","tool":"echo","arguments":%s}`, arguments))

	// session makes a contender of a server that reads a whole session from a file.
	session := func(label, tool, server string) contender {
		const messages = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
			`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bare","version":"1"}}}` + "\n" +
			`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" +
			`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":%q,"arguments":%s}}` + "\n"
		write(dir, tool+".jsonl", fmt.Appendf(nil, messages, tool, arguments))
		return contender{label: label, dir: dir, command: []string{
			"sh", "-c", server + " <" + tool + ".jsonl | grep -q 'row 59999'",
		}}
	}
	b.compare("A call of 4 MB",
		session("the server alone", "echo", "bare serve s.json"),
		in(dir, "call", "mcpctl call s0 echo --arguments @arguments.json"),
		in(dir, "call --batch", "mcpctl call --batch call.jsonl"),
		session("serve", "s0_echo", "mcpctl serve"))
}
