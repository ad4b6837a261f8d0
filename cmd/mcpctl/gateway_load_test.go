//go:build unix

package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/gateway/identity"
	"github.com/mcpctl/mcpctl/internal/wire"
)

var (
	soak        = flag.Duration("soak", 2*time.Second, "how long TestGatewayUnderLoad runs")
	soakCallers = flag.Int("callers", 12, "how many callers TestGatewayUnderLoad has")
)

// A crowd is the callers of one gateway, with what they have seen.
type crowd struct {
	t         *testing.T
	dir       string
	gateway   runningGateway
	transport *http.Transport
	end       time.Time

	owners                                     sync.Map // from a process of the server own, to the one visit that may see it
	answered, refused, failed, kills, sessions atomic.Int64
}

// With -soak=1m -callers=200 -v this is the load test whose figures the manual gives.
func TestGatewayUnderLoad(t *testing.T) {
	c := &crowd{t: t, dir: t.TempDir(), transport: &http.Transport{MaxIdleConnsPerHost: 2 * *soakCallers}}
	defer c.transport.CloseIdleConnections()
	const chatter = "allow \"chatter\" {\neffects = []\ntimeout = \"1s\"\n}"
	config := declare("own") + declareWith("all", "shared = true\n"+chatter)
	writeFile(t, c.dir, "main.mcp.hcl", config)
	for _, name := range []string{"own.json", "all.json"} {
		writeFile(t, c.dir, name, `{"quiet": true, "tools": [{"name": "echo"}, {"name": "self"}, {"name": "chatter"}]}`)
	}
	run(t, c.dir, 0, "apply", "--auto-approve")
	var tokens, lines []string
	for i := range *soakCallers {
		token, line, _ := identity.NewToken(identity.Identity{Name: fmt.Sprint("caller", i)})
		tokens, lines = append(tokens, token), append(lines, line)
	}
	writeFile(t, c.dir, "tokens", strings.Join(lines, "\n"))
	c.gateway = serveHTTP(t, c.dir, "--tokens", "tokens", "--max-children", fmt.Sprint(2**soakCallers))
	atRest := c.metric(tokens[0], "go_goroutines")

	c.end = time.Now().Add(*soak)
	var callers sync.WaitGroup
	for i, token := range tokens {
		callers.Go(func() { c.work(i, token) })
	}
	const rounds = 12
	var heap, resident []int
	var stalled []net.Conn
	for round := range rounds {
		time.Sleep(time.Until(c.end) / time.Duration(rounds+1-round))
		heap = append(heap, c.metric(tokens[0], "go_gc_heap_live_bytes")>>20)
		resident = append(resident, c.residentMiB())
		c.replace("tokens", fmt.Sprintf("%s\n# %d", strings.Join(lines, "\n"), round))
		c.replace("main.mcp.hcl", "broken {")
		c.metric(tokens[0], "mcpctl_ready")
		c.replace("main.mcp.hcl", fmt.Sprintf("%s\n# %d", config, round))
		if round%3 == 0 {
			stalled = append(stalled, c.stall(tokens[round%len(tokens)]))
		}
	}
	callers.Wait()
	t.Logf("%d calls answered, %d refused while the files were broken, %d failed through %d kills; %d sessions",
		c.answered.Load(), c.refused.Load(), c.failed.Load(), c.kills.Load(), c.sessions.Load())
	t.Logf("MiB of live heap: %v, and resident: %v", heap, resident)
	if c.answered.Load() == 0 {
		t.Error("no call was answered")
	}
	// A short run ends before its stalled readers are dropped, so it has no level to stay at.
	if middle, last := slices.Max(heap[rounds/3:2*rounds/3]), slices.Min(heap[rounds-3:]); *soak >= time.Minute && last > middle+middle/4 {
		t.Errorf("the heap grew from %d to %d MiB", middle, last)
	}

	// Whatever has left leaves nothing behind. Only a caller without sessions keeps its child.
	for _, conn := range stalled {
		_ = conn.Close()
	}
	c.transport.CloseIdleConnections()
	const goroutinesPerChild = 8
	staying := *soakCallers/2 + 1
	waitFor(t, "the end of the sessions' children", func() bool { return c.metric(tokens[0], `mcpctl_connections{server="own"}`) <= staying })
	waitFor(t, "the end of their goroutines", func() bool {
		return c.metric(tokens[0], "go_goroutines") <= atRest+goroutinesPerChild*(staying+1)
	})
}

// work is one caller. Those with an even number have sessions, and start a new one now and then.
func (c *crowd) work(i int, token string) {
	random := rand.New(rand.NewPCG(1, uint64(i)))
	client := &http.Client{Transport: bearerOf{token, c.transport}}
	for session := 0; session == 0 || time.Now().Before(c.end); session++ {
		revision, visit := wire.Stateless, fmt.Sprint(i)
		if i%2 == 0 {
			revision, visit = withSessions, fmt.Sprint(i, ".", session)
			c.sessions.Add(1)
		}
		a := connect(c.t, &mcp.StreamableClientTransport{Endpoint: c.gateway.url, HTTPClient: client}, revision)
		for n := 0; n < 10 || n < 100 && time.Now().Before(c.end); n++ {
			c.step(a, visit, n, random)
			a.wire.Reset()
		}
		_ = a.Close()
	}
}

// These match what a call gets while the files are broken, and when its server dies under it.
var (
	broken = regexp.MustCompile(`^error: .*(cannot read its configuration|suspended.*safe to retry)`)
	killed = regexp.MustCompile(`^error: .*(gave no result|could not be reached)`)
)

func (c *crowd) step(a *agent, visit string, n int, random *rand.Rand) {
	server := []string{"own", "all"}[random.IntN(2)]
	tool, arguments := "echo", fmt.Sprintf(`{"visit":%q,"n":%d}`, visit, n)
	if random.IntN(4) == 0 {
		tool = "self"
	}
	kill := random.IntN(50) == 0 && (server == "own" || random.IntN(10) == 0)

	got := a.call(server+"_"+tool, arguments)
	pid, err := strconv.Atoi(strings.Fields(got + " -")[0])
	switch {
	case broken.MatchString(got):
		c.refused.Add(1)
		return
	case killed.MatchString(got):
		c.failed.Add(1)
		return
	case tool == "echo" && got != arguments, tool == "self" && err != nil:
		c.t.Errorf("%s %s was answered with %s", tool, arguments, got)
		return
	case tool == "self" && server == "own":
		if owner, _ := c.owners.LoadOrStore(got, visit); owner != visit {
			c.t.Errorf("%s got the process %d of %s", visit, pid, owner)
		}
	}
	c.answered.Add(1)
	if tool == "self" && kill {
		c.kills.Add(1)
		_ = syscall.Kill(pid, syscall.SIGKILL) // the test server has just given it as its own
	}
}

// stall makes a call that floods its stream, and never reads it.
func (c *crowd) stall(token string) net.Conn {
	request := statelessCall(c.t, c.gateway.url, "all_chatter", `{}`)
	request.Header.Set("Authorization", "Bearer "+token)
	conn, err := net.Dial("tcp", request.URL.Host)
	if err == nil {
		err = request.Write(conn)
	}
	if err != nil {
		c.t.Fatal(err)
	}
	return conn
}

func (c *crowd) replace(name, content string) {
	writeFile(c.t, c.dir, "next", content)
	if err := os.Rename(filepath.Join(c.dir, "next"), filepath.Join(c.dir, name)); err != nil {
		c.t.Fatal(err)
	}
}

func (c *crowd) metric(token, name string) int {
	page, _ := c.gateway.send(c.t, http.MethodGet, "/metrics", token, "")
	_, rest, found := strings.Cut(page, "\n"+name+" ")
	value, err := strconv.Atoi(strings.Fields(rest + " -")[0])
	if !found || err != nil {
		c.t.Fatalf("no %s in\n%s", name, page)
	}
	return value
}

// residentMiB is 0 where there is no /proc.
func (c *crowd) residentMiB() int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.gateway.Process.Pid))
	var kiB int
	_, _ = fmt.Sscanf(regexp.MustCompile(`VmRSS:.*`).FindString(string(status)), "VmRSS: %d", &kiB)
	return kiB >> 10
}
