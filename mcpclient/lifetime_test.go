package mcpclient_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

func TestAServerStartsThoughItsCallersGiveUp(t *testing.T) {
	p := newProject(t, tools, "a")
	p.script("a", `"faults": ["slow-start"], `+tools)
	client := p.open(mcpclient.Options{})
	p.await("an answer", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		_, err := client.Call(ctx, "a", "echo", nil)
		return err == nil
	})
	if starts := p.logged("a", "start"); starts != 1 {
		t.Errorf("it was started %d times", starts)
	}
}

func TestAReloadLetsGoOfTheOldLock(t *testing.T) {
	p := newProject(t, tools, "a")
	client := p.open(mcpclient.Options{})
	var texts []weak.Pointer[byte]
	for range 3 {
		text := slices.Clone(p.lock.Encode())
		lock, err := state.Decode(text)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, weak.Make(&text[0]))
		client.Reload(lock, nil)
		p.call(client, "a", "echo", `{}`, mcpclient.StatusOK)
	}
	runtime.GC()
	runtime.GC() // what a sync.Pool holds lasts one round more
	if texts[0].Value() != nil || texts[1].Value() != nil || p.logged("a", "start") != 1 {
		t.Error("an earlier lock is still in memory, or the connection was not kept")
	}
}

func TestAStalledReportKeepsNoPlace(t *testing.T) {
	p := newProject(t, `"tools": [{"name": "echo"}, {"name": "chatter"}]`, "a")
	policy := p.lock.Servers["a"].Policies["chatter"]
	policy.Timeout = state.Duration(200 * time.Millisecond)
	p.lock.Servers["a"].Policies["chatter"] = policy
	client := p.open(mcpclient.Options{MaxCalls: 1})

	stalled, resume := make(chan struct{}), make(chan struct{})
	stall := sync.OnceFunc(func() { close(stalled); <-resume })
	var caller sync.WaitGroup
	caller.Go(func() {
		_, _ = client.Call(mcpclient.WithProgress(t.Context(), func(mcpclient.Progress) { stall() }), "a", "chatter", nil)
	})
	<-stalled
	p.call(client, "a", "echo", `{}`, mcpclient.StatusOK)
	if err := client.Close(); err != nil {
		t.Error(err)
	}
	close(resume)
	caller.Wait()
}

func TestCloseRecordsEveryOutcome(t *testing.T) {
	p := newProject(t, tools, "a")
	for range 10 {
		path := filepath.Join(t.TempDir(), "audit.jsonl")
		client := p.open(mcpclient.Options{AuditLog: path})
		var releases []func()
		for range 5 {
			releases = append(releases, p.hold(client, "a"))
		}
		err := client.Close()
		log, _ := os.ReadFile(path)
		if outcomes := strings.Count(string(log), `"outcome":"uncertain"`); err != nil || outcomes != len(releases) {
			t.Fatalf("%d outcomes were recorded (%v)", outcomes, err)
		}
		for _, release := range releases {
			release()
		}
	}
}

func TestTheEnvironmentIsPassedIn(t *testing.T) {
	p := newProject(t, `"tools": [{"name": "env"}]`, "a")
	p.lock.Servers["a"].Launch.Stdio.Env["GIVEN"] = "${env:ONLY_PASSED_IN}"
	p.call(p.open(mcpclient.Options{}), "a", "env", `{}`, mcpclient.StatusError)
	client := p.open(mcpclient.Options{Environ: []string{"ONLY_PASSED_IN=word"}})
	if result := p.call(client, "a", "env", `{}`, mcpclient.StatusOK); !strings.Contains(result.Text(), "GIVEN=word") {
		t.Error(result.Text())
	}
}

func TestErrorsNameNoFlag(t *testing.T) {
	p := newProject(t, tools, "a")
	for kind, effect := range map[error]state.Effect{
		mcpclient.ErrMutation: state.Destructive, mcpclient.ErrOffline: state.NetworkRead,
	} {
		policy := p.lock.Servers["a"].Policies["echo"]
		policy.Effects = []state.Effect{effect}
		p.lock.Servers["a"].Policies["echo"] = policy
		err := p.open(mcpclient.Options{Offline: true}).Check("a", "echo", nil)
		if !errors.Is(err, kind) || strings.Contains(err.Error(), "--") {
			t.Errorf("%s: %v", effect, err)
		}
	}
}
