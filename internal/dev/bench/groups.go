package main

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/dev/testserver"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// A group is rows of the table that -only can select.
type group struct {
	name string
	run  func()
}

func (b *bench) groups() []group {
	return []group{
		{"sizes", b.sizes}, {"changed", b.changed}, {"http", b.http}, {"large-lock", b.largeLock}, {"batch", b.batch},
		{"gateway", b.gateway}, {"offline", b.offline}, {"everything", b.everything}, {"npx", b.npx},
		{"installs", b.installs}, {"exec", b.exec}, {"credentials", b.credentials}, {"large-call", b.largeCall},
	}
}

const (
	bareList = "bare list bare serve s.json"
	callEcho = "mcpctl call s0 echo --arg message=hello"
)

func (b *bench) sizes() {
	for _, n := range []int{30, 500, 5000} {
		dir := b.locked(n, 1, child)
		probe := func(mode string) contender {
			command := []string{"mcprobe", "-command", "bare serve s.json", "-list", mode, "probe.json"}
			return contender{label: "mcprobe", dir: dir, command: command}
		}
		if onPath("mcprobe") {
			probe("-baseline").run()
		}
		contenders := []contender{
			in(dir, "bare", bareList),
			in(dir, "**plan**", "mcpctl plan"),
			probe("-diff"),
			in(dir, "**call**", callEcho),
			in(dir, "jstevewhite/mcpctl",
				"jstevewhite-mcpctl tools call echo --arg message=hello --stdio -- bare serve s.json"),
		}
		if n == 30 {
			inspector := in(dir, "Inspector", "mcp-inspector --cli bare serve s.json --method tools/list")
			contenders = append(contenders, inspector.rarely())
		}
		size := must(os.Stat(filepath.Join(dir, "tools.json"))).Size()
		b.compare(fmt.Sprintf("%d tools, %d KB", n, size/1000), contenders...)
	}
}

func (b *bench) changed() {
	const n = 5000
	clean := b.locked(n, 1, child)
	reworded := b.locked(n, 1, child)
	reshaped := b.locked(n, 1, child)
	write(reworded, "tools.json", b.catalog(n, func(i int, tool *exact.Node) *exact.Node {
		return tool.With("description", exact.String(fmt.Sprintf("Revision %d. %s", i, tool.Get("description").Text())))
	}))
	write(reshaped, "tools.json", b.catalog(n, func(i int, tool *exact.Node) *exact.Node {
		input := tool.Get("inputSchema")
		parameter := exact.Object(exact.String("string").Named("type"))
		properties := input.Get("properties").With(fmt.Sprint("p", i), parameter)
		return tool.With("inputSchema", input.With("properties", properties))
	}))
	contenders := []contender{in(clean, "plan, no drift", "mcpctl plan")}
	for _, format := range []string{"text", "json", "markdown", "html", "sarif"} {
		plan := in(reworded, "all reworded, "+format, "mcpctl plan --format "+format)
		contenders = append(contenders, plan.exits(2).rarely())
	}
	fresh := b.project(n, 1, child)
	contenders = append(contenders,
		in(reshaped, "all with a new parameter, text", "mcpctl plan").exits(2).rarely(),
		in(fresh, "all new, text", "mcpctl plan").exits(2).rarely())
	b.compare("5000 tools changed", contenders...)
}

func (b *bench) http() {
	dir := b.project(30, 1, child)
	server := httptest.NewServer(testserver.New(filepath.Join(dir, "s.json")).Handler(50 * time.Millisecond))
	defer server.Close()
	transport := fmt.Sprintf("http { url = %q }", server.URL+"/mcp")
	b.compare("HTTP, 50 ms a reply, 30 tools each",
		in(b.locked(30, 1, transport), "plan, 1 server", "mcpctl plan").rarely(),
		in(b.locked(30, 200, transport), "plan, 200 servers", "mcpctl plan").rarely())
}

func (b *bench) largeLock() {
	one := b.locked(30, 1, child)
	many := b.locked(30, 200, child)
	size := must(os.Stat(filepath.Join(many, "mcpctl.lock.json"))).Size() / 1e6
	b.compare("One call",
		in(one, "lock of 1 server", callEcho),
		in(many, fmt.Sprintf("lock of 200 (%d MB)", size), callEcho))
}

func (b *bench) batch() {
	const line = `{"id":1,"server":"s0","tool":"echo","arguments":{"message":"hello"}}` + "\n"
	dir := b.locked(30, 1, child)
	write(dir, "calls.jsonl", []byte(strings.Repeat(line, 20_000)))
	write(dir, "million.jsonl", []byte(strings.Repeat(line, 1_000_000)))
	b.compare("20,000 calls",
		in(dir, "bare pipe", "bare calls 20000 echo bare serve s.json").rarely(),
		in(dir, "**call --batch**", "mcpctl call --batch calls.jsonl").rarely(),
		in(dir, "with --audit-log", "mcpctl call --batch calls.jsonl --audit-log audit.jsonl").rarely(),
		in(dir, "with --parallelism 8", "mcpctl call --batch calls.jsonl --parallelism 8").rarely())
	once := *b
	once.runs = 1
	once.compare("1,000,000 calls",
		in(dir, "call --batch --parallelism 8", "mcpctl call --batch million.jsonl --parallelism 8"))
}

func (b *bench) gateway() {
	dir := b.locked(30, 20, child)
	b.compare("From start to the first list",
		in(dir, "bare server, 30 tools", bareList),
		in(dir, "serve, 20 servers of 30", "bare list mcpctl serve --allow-mutation"))
	b.compare("Median of 2,000 calls",
		in(dir, "bare pipe", "bare calls 2000 echo bare serve s.json").reporting().rarely(),
		in(dir, "through serve", "bare calls 2000 s0_echo mcpctl serve").reporting().rarely())

	client := must(mcpclient.Open(filepath.Join(dir, "mcpctl.lock.json"), nil))
	defer client.Close()
	times := make([]time.Duration, 2000)
	for i := range times {
		start := time.Now()
		must(client.Call(context.Background(), "s0", "echo", []byte(`{"message":"hello"}`)))
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	fmt.Printf("| | Go API | %s | | |\n", round(times[len(times)/2]))
}

// offline times the commands that connect to nothing.
func (b *bench) offline() {
	for _, servers := range []int{20, 200} {
		dir := b.locked(30, servers, child)
		write(dir, "old.json", must(os.ReadFile(filepath.Join(dir, "mcpctl.lock.json"))))
		var entries []string
		for i := range servers {
			const entry = `"s%d": {"command": "npx", "args": ["-y", "p%[1]d"], "env": {"TOKEN": "${T%[1]d}"}}`
			entries = append(entries, fmt.Sprintf(entry, i))
		}
		write(dir, "mcp.json", fmt.Appendf(nil, `{"mcpServers": {%s}}`, strings.Join(entries, ",")))
		in(dir, "", "mcpctl fmt").run()
		contenders := []contender{in(dir, "version", "mcpctl version")}
		commands := []string{
			"validate", "fmt --check", "import mcp.json", "show", "diff old.json", "plan --refresh=false",
		}
		for _, command := range commands {
			contenders = append(contenders, in(dir, command, "mcpctl "+command))
		}
		b.compare(fmt.Sprintf("%d servers of 30 tools", servers), contenders...)
	}
}

func (b *bench) everything() {
	const server = "mcp-server-everything"
	if !onPath(server) {
		return
	}
	dir := b.locked(1, 1, withPath(server))
	b.compare("server-everything",
		in(dir, "bare", "bare list "+server),
		in(dir, "**plan**", "mcpctl plan").onNode(),
		in(dir, "**call**", callEcho).onNode(),
		in(dir, "mcporter", "mcporter call --stdio "+server+" echo message=hello").rarely(),
		in(dir, "Inspector",
			"mcp-inspector --cli "+server+" --method tools/call --tool-name echo --tool-arg message=hello").rarely())
}

// exec times a shell script that makes 50 calls.
func (b *bench) exec() {
	const server = "mcp-server-everything"
	if !onPath(server) {
		return
	}
	dir := b.locked(1, 1, withPath(server))
	script := func(name, call string) { write(dir, name, []byte("set -e\n"+strings.Repeat(call+" >/dev/null\n", 50))) }
	script("bare.sh", "bare calls 1 echo "+server)
	script("calls.sh", callEcho)
	b.compare("50 calls to server-everything from a script",
		in(dir, "a bare client for each", "sh bare.sh").rarely(),
		in(dir, "**in exec**", "mcpctl exec sh calls.sh").onNode())
}

func withPath(server string) string {
	return "stdio {\ncommand = \"" + server + "\"\ninherit_env = [\"PATH\"]\n}"
}

func (b *bench) npx() {
	const name = "@modelcontextprotocol/server-everything"
	if !onPath("npx") {
		return
	}
	dir := b.locked(1, 1, byNpx(name))
	b.compare("server-everything by npx",
		in(dir, "bare", "bare list npx -y "+name),
		in(dir, "**plan**", "mcpctl plan").onNode(),
		in(dir, "**call**", callEcho).onNode())
}
