package mcpclient_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpctl/mcpctl/internal/cli/demo"
	"github.com/mcpctl/mcpctl/internal/dev/testserver"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"testserver": testserver.Main, "mcpctl": func() { _ = demo.Serve(context.Background()) }})
}

const tools = `"tools": [{"name": "echo"}, {"name": "sleep"}, {"name": "hang"}, {"name": "process"}, {"name": "progress"}]`

// A project is test servers that are locked with every tool allowed.
type project struct {
	*testing.T
	config *state.Config
	lock   *state.Lock
}

func newProject(t *testing.T, script string, addresses ...string) *project {
	t.Helper()
	p := &project{T: t, config: &state.Config{Dir: t.TempDir(), Servers: map[string]*state.Declared{}}}
	observed := make(map[string]state.Observation)
	for _, address := range addresses {
		p.script(address, script)
		p.config.Servers[address] = &state.Declared{
			Launch: state.Launch{Stdio: &state.Stdio{
				Command: "testserver", Args: []state.Template{state.Template(address + ".json")}, Env: map[string]state.Template{"GORACE": "atexit_sleep_ms=0"},
			}},
			Allowlist: state.Allowlist{Allow: map[string]state.Allow{"*": {Effects: []state.Effect{}}}},
		}
		var err error
		if observed[address], err = mcpclient.Observe(t.Context(), p.config, address, nil); err != nil {
			t.Fatal(err)
		}
		_ = os.Remove(filepath.Join(p.config.Dir, address+".json.log"))
	}
	p.lock = plan.Propose(p.config, new(state.Lock), observed, plan.Targets{})
	return p
}

func (p *project) script(address, members string) {
	if err := os.WriteFile(filepath.Join(p.config.Dir, address+".json"), []byte("{"+members+"}"), 0o666); err != nil {
		p.Fatal(err)
	}
}

func (p *project) open(opts mcpclient.Options) *mcpclient.Client {
	opts.Dir = p.config.Dir
	client, err := mcpclient.New(p.lock, &opts)
	if err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { _ = client.Close() })
	return client
}

// logged counts what a server has recorded.
func (p *project) logged(address, text string) int {
	log, _ := os.ReadFile(filepath.Join(p.config.Dir, address+".json.log"))
	return strings.Count(string(log), text)
}

func (p *project) await(what string, condition func() bool) {
	p.Helper()
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatal("gave up waiting for", what)
		}
	}
}

func (p *project) call(client *mcpclient.Client, address, tool, arguments string, want mcpclient.Status) *mcpclient.Result {
	p.Helper()
	result, err := client.Call(p.Context(), address, tool, json.RawMessage(arguments))
	if mcpclient.StatusOf(err) != want {
		p.Errorf("%s/%s: %v, want %s", address, tool, err, want)
	}
	return result
}

// hold makes a call that stays in flight until the returned function is called.
func (p *project) hold(client *mcpclient.Client, address string) (release func()) {
	ctx, cancel := context.WithCancel(p.Context())
	before, done := p.logged(address, "tools/call hang"), make(chan struct{})
	go func() {
		defer close(done)
		_, _ = client.Call(ctx, address, "hang", nil)
	}()
	p.await("the call", func() bool { return p.logged(address, "tools/call hang") > before })
	return func() { cancel(); <-done }
}

func TestCallsShareOneConnection(t *testing.T) {
	p := newProject(t, tools, "a")
	client := p.open(mcpclient.Options{Name: "app", Version: "9"})
	if p.logged("a", "start") != 0 {
		t.Error("the server was started before its first use")
	}
	var calls sync.WaitGroup
	for i := range 100 {
		calls.Go(func() {
			arguments := fmt.Sprintf(`{"ms":%d,"n":%d}`, i%3, i)
			if result := p.call(client, "a", "sleep", arguments, mcpclient.StatusOK); result != nil && string(result.Structured()) != arguments {
				t.Errorf("%s was answered with %s", arguments, result.Raw)
			}
		})
	}
	calls.Wait()
	if starts, named := p.logged("a", "start"), p.logged("a", `{"name":"app","version":"9"}`); starts != 1 || named != 1 {
		t.Errorf("%d starts, and %d handshakes with the application's name", starts, named)
	}
}

func TestCallsInFlightAreBounded(t *testing.T) {
	p := newProject(t, tools, "a", "b")
	client := p.open(mcpclient.Options{MaxCalls: 2})
	first, second := p.hold(client, "a"), p.hold(client, "a")
	defer second()

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := client.Call(ctx, "a", "echo", nil); mcpclient.StatusOf(err) != mcpclient.StatusNotSent || !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a third call: %v", err)
	}
	p.call(client, "b", "echo", `{}`, mcpclient.StatusOK)
	first()
	p.call(client, "a", "echo", `{}`, mcpclient.StatusOK)
}

func TestABusyChildDoesNotStarveAnother(t *testing.T) {
	p := newProject(t, tools, "a", "b")
	client := p.open(mcpclient.Options{MaxChildren: 1})
	var callers sync.WaitGroup
	for ms := range 3 {
		callers.Go(func() {
			for start := time.Now(); p.logged("b", "tools/call") == 0 && time.Since(start) < 30*time.Second; {
				p.call(client, "a", "sleep", fmt.Sprintf(`{"ms":%d}`, 50+17*ms), mcpclient.StatusOK)
			}
		})
	}
	p.await("traffic", func() bool { return p.logged("a", "tools/call") > 3 })
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	if _, err := client.Call(ctx, "b", "echo", nil); err != nil {
		t.Error(err)
	}
	callers.Wait()
}

func TestAnIdleChildIsStoppedAndStartedAgain(t *testing.T) {
	p := newProject(t, tools, "a")
	client := p.open(mcpclient.Options{IdleTimeout: 20 * time.Millisecond})
	p.call(client, "a", "sleep", `{"ms":60}`, mcpclient.StatusOK)
	p.await("the stop", func() bool { return p.logged("a", "end of input") == 1 })
	p.call(client, "a", "echo", `{}`, mcpclient.StatusOK)
	if p.logged("a", "tools/list") != 2 {
		t.Error("the new child was not checked")
	}
}

func TestAFailedServerFailsFast(t *testing.T) {
	p := newProject(t, tools, "a", "b")
	client := p.open(mcpclient.Options{})
	p.script("a", `"faults": ["exit"]`)
	p.call(client, "a", "echo", `{}`, mcpclient.StatusNotSent)
	p.script("a", tools)
	h := client.Health()[0]
	if _, err := client.Call(t.Context(), "a", "echo", nil); h.Failures != 1 || h.Err == nil || err == nil && time.Now().Before(h.RetryAt) {
		t.Errorf("with health %+v, the next call gave %v", h, err)
	}
	p.call(client, "b", "echo", `{}`, mcpclient.StatusOK)
	p.await("the backoff", func() bool { return time.Now().After(h.RetryAt) })
	p.call(client, "a", "echo", `{}`, mcpclient.StatusOK)
}

func TestTheLastDetachCloses(t *testing.T) {
	p := newProject(t, tools, "a")
	client := p.open(mcpclient.Options{})
	if err := errors.Join(client.Attach("a"), client.Attach("a")); err != nil || client.Attach("b") == nil {
		t.Fatal(err)
	}
	p.call(client, "a", "echo", `{}`, mcpclient.StatusOK)
	for want := range 2 {
		if err := client.Detach("a"); err != nil || p.logged("a", "end of input") != want {
			t.Errorf("detach %d: %v", want+1, err)
		}
	}
	if client.Detach("a") == nil {
		t.Error("a third detach succeeded")
	}
}

func TestAQueuedCallIsRecheckedAndRevoked(t *testing.T) {
	for want, change := range map[mcpclient.Status]func(*project, *mcpclient.Client){
		mcpclient.StatusDrift: func(p *project, _ *mcpclient.Client) { p.script("a", `"tools": [{"name": "echo", "x": 1}]`) },
		mcpclient.StatusRefused: func(p *project, client *mcpclient.Client) {
			p.config.Servers["a"].Allowlist = state.Allowlist{}
			client.Reload(p.lock, p.config)
		},
	} {
		p := newProject(t, tools, "a")
		client := p.open(mcpclient.Options{MaxCalls: 1, Recheck: mcpclient.EveryCall})
		release := p.hold(client, "a")
		var queued sync.WaitGroup
		queued.Go(func() { p.call(client, "a", "echo", `{}`, want) })
		p.await("the queue", func() bool { return client.Health()[0].Waiting > 0 })
		change(p, client)
		release()
		queued.Wait()
	}
}

func goroutinesIn(function string) int {
	stacks := make([]byte, 1<<20)
	return len(slices.DeleteFunc(strings.Split(string(stacks[:runtime.Stack(stacks, true)]), "\n\n"), func(stack string) bool {
		return !strings.Contains(stack, function)
	}))
}

func TestCloseLeavesNothing(t *testing.T) {
	p := newProject(t, `"protocol": "2026-07-28", `+tools, "a", "b")
	client := p.open(mcpclient.Options{})
	p.call(client, "a", "echo", `{}`, mcpclient.StatusOK)
	defer p.hold(client, "b")()
	if err := client.Close(); err != nil {
		t.Fatal(err)
	}
	if stopped := p.logged("a", "end of input") + p.logged("b", "end of input"); stopped != 2 {
		t.Errorf("%d children had ended when Close returned", stopped)
	}
	p.await("the goroutines", func() bool { return goroutinesIn("mcpctl/internal/")+goroutinesIn("os/exec") == 0 })
	p.call(client, "a", "echo", `{}`, mcpclient.StatusError)
}

func TestProgress(t *testing.T) {
	p := newProject(t, tools, "a")
	var got []mcpclient.Progress
	ctx := mcpclient.WithProgress(t.Context(), func(p mcpclient.Progress) { got = append(got, p) })
	if _, err := p.open(mcpclient.Options{}).Call(ctx, "a", "progress", nil); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]mcpclient.Progress{{Progress: 1, Total: 2}, {Progress: 2, Total: 2}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestModelTools(t *testing.T) {
	long := strings.Repeat("n", 70)
	p := newProject(t, `"instructions": "Be brief.", "tools": [{"name": "a.b c", "description": "Größer als", "x": 1.0},
		{"name": "`+long+`"}, {"name": "odd", "inputSchema": {"type": "string"}}]`, "9-Very-Long-Server-Name.one", "9-Very-Long-Server-Name.two")
	client := p.open(mcpclient.Options{})
	if both, _ := client.ModelTools(nil); len(both.Tools) != 0 || !strings.Contains(both.Warnings[0], "would both be named") {
		t.Errorf("two instances with one handle: %+v", both)
	}
	list, err := client.ModelTools(&mcpclient.ModelOptions{Servers: []string{"9-Very-Long-Server-Name.two"}, MaxDescription: 5})
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"name":"s9-very-long-ser_a_b_c","description":"Größ…","x":1.0,"inputSchema":{"type":"object","properties":{}}}`
	if len(list.Tools) != 2 || string(list.Tools[0].Definition) != want || len(list.Tools[1].Name) != 64 || len(list.Warnings) != 1 || list.Instructions != "Be brief." {
		t.Errorf("got %s and %+v", list.Tools[0].Definition, list)
	}
	if _, tool, _ := list.Resolve(list.Tools[1].Name); tool != long {
		t.Errorf("the long name leads to %q", tool)
	}
	if p.logged("9-Very-Long-Server-Name.two", "start") != 0 {
		t.Error("a server was started")
	}
}
