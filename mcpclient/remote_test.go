package mcpclient_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testserver"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// A passing is a request on its way to the test server, which a front may answer itself.
type passing struct {
	http.ResponseWriter
	*http.Request
	method, id string // of JSON-RPC
	pass       func(http.ResponseWriter)
}

func (r passing) send(kind string, status int, format string, args ...any) {
	r.ResponseWriter.Header().Set("Content-Type", kind)
	r.WriteHeader(status)
	fmt.Fprintf(r.ResponseWriter, format, args...)
}

// behind declares a test server behind a front, which passes on what it does not answer.
func behind(t *testing.T, revision string, front func(passing) (answered bool)) *project {
	p := &project{T: t, config: &state.Config{Dir: t.TempDir()}, lock: new(state.Lock)}
	p.script("s", fmt.Sprintf(`"protocol": %q, "faults": ["json"], "tools": [{"name": "echo"}]`, revision))
	upstream := testserver.New(filepath.Join(p.config.Dir, "s.json")).Handler(0)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		pass := func(w http.ResponseWriter) { upstream.ServeHTTP(w, r) }
		answered := front(passing{w, r, exact.Text(exact.Lookup(body, "method")), string(exact.Lookup(body, "id")), pass})
		if !answered {
			pass(w)
		}
	}))
	t.Cleanup(server.Close)
	p.config.Servers = map[string]*state.Declared{"s": {
		Launch:    state.Launch{HTTP: &state.Endpoint{URL: state.Template(server.URL + "/mcp")}},
		Allowlist: state.Allowlist{Allow: map[string]state.Allow{"*": {Effects: []state.Effect{}}}},
	}}
	return p
}

func (p *project) apply() error {
	observed, err := mcpclient.Observe(p.Context(), p.config, "s", &mcpclient.ObserveOptions{Locked: p.lock.Servers["s"]})
	if err == nil {
		p.lock = plan.Propose(p.config, p.lock, map[string]state.Observation{"s": observed}, plan.Targets{})
	}
	return err
}

func (p *project) applied() *mcpclient.Client {
	p.Helper()
	if err := p.apply(); err != nil {
		p.Fatal(err)
	}
	return p.open(mcpclient.Options{})
}

const asJSON, asEvents = "application/json", "text/event-stream"

func TestAnUnusableAnswerToTheProbe(t *testing.T) {
	for name, answer := range map[string]func(passing){
		"401":             func(r passing) { r.WriteHeader(http.StatusUnauthorized) },
		"403":             func(r passing) { r.WriteHeader(http.StatusForbidden) },
		"500":             func(r passing) { r.WriteHeader(http.StatusInternalServerError) },
		"503":             func(r passing) { r.WriteHeader(http.StatusServiceUnavailable) },
		"202":             func(r passing) { r.WriteHeader(http.StatusAccepted) },
		"a page":          func(r passing) { r.send("text/html", 200, "<html>") },
		"null":            func(r passing) { r.send(asJSON, 200, `{"jsonrpc":"2.0","id":%s,"result":null}`, r.id) },
		"an empty stream": func(r passing) { r.send(asEvents, 200, "") },
		"a broken event":  func(r passing) { r.send(asEvents, 200, "data: oops\n\n") },
		"a dropped line":  func(passing) { panic(http.ErrAbortHandler) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var odd atomic.Bool
			front := func(r passing) bool {
				if r.method != "server/discover" || !odd.Load() {
					return false
				}
				answer(r)
				return true
			}
			stateless := behind(t, "2026-07-28", front)
			stateless.applied()
			odd.Store(true)
			p := behind(t, "2025-06-18", front)
			p.call(p.applied(), "s", "echo", `{}`, mcpclient.StatusOK)

			// It does not lower a revision that is locked.
			err := stateless.apply()
			if err == nil || !strings.Contains(err.Error(), `set protocol_version = "2025-11-25"`) || stateless.logged("s", "initialize") > 0 {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestARefusalAtTheDoor(t *testing.T) {
	for _, test := range []struct {
		code  int
		body  string
		times int32
		want  mcpclient.Status
	}{
		{429, "", 1, mcpclient.StatusNotSent},
		{403, "", 1, mcpclient.StatusError},
		{503, "", 1, mcpclient.StatusUncertain},
		{400, "no", 1, mcpclient.StatusUncertain},
		{400, `{"jsonrpc":"2.0","id":ID,"error":{"code":1,"message":"no such session"}}`, 1, mcpclient.StatusUncertain},
		// A session that has expired is opened again, but only once for a call.
		{400, `{"jsonrpc":"2.0","id":null,"error":{"code":1,"message":"No valid session ID"}}`, 1, mcpclient.StatusOK},
		{404, "", 1, mcpclient.StatusOK},
		{404, "", 2, mcpclient.StatusNotSent},
	} {
		var calls atomic.Int32
		p := behind(t, "2025-06-18", func(r passing) bool {
			refuses := r.method == "tools/call" && calls.Add(1) <= test.times
			if refuses {
				r.send(asJSON, test.code, "%s", strings.Replace(test.body, "ID,", r.id+",", 1))
			}
			return refuses
		})
		p.call(p.applied(), "s", "echo", `{}`, test.want)
		if ran := p.logged("s", "tools/call echo"); (ran == 1) != (test.want == mcpclient.StatusOK) {
			t.Errorf("after HTTP %d the tool ran %d times", test.code, ran)
		}
	}
}

func TestAListingWaitsAsItIsTold(t *testing.T) {
	for after, wantErr := range map[string]string{"0": "<nil>", "Mon, 02 Jan 2006 15:04:05 GMT": "<nil>", "3600": "again in 1h0m0s", "": "429"} {
		var lists atomic.Int32
		p := behind(t, "2025-06-18", func(r passing) bool {
			refuses := r.method == "tools/list" && lists.Add(1) <= 2
			if refuses {
				r.ResponseWriter.Header().Set("Retry-After", after)
				r.WriteHeader(http.StatusTooManyRequests)
			}
			return refuses
		})
		if err := p.apply(); !strings.Contains(fmt.Sprint(err), wantErr) {
			t.Errorf("Retry-After %q: %v", after, err)
		}
	}
}

func TestAStreamIsResumed(t *testing.T) {
	for name, test := range map[string]struct {
		statuses []int // before the result; 200 brings only a retry
		want     mcpclient.Status
	}{
		"polled":      {[]int{200, 200, 200, 200, 200, 200}, mcpclient.StatusOK},
		"unavailable": {[]int{503}, mcpclient.StatusOK},
		"refused":     {[]int{405}, mcpclient.StatusUncertain},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var id atomic.Value
			var resumptions atomic.Int32
			p := behind(t, "2025-11-25", func(r passing) bool {
				if r.method == "tools/call" && id.CompareAndSwap(nil, r.id) {
					r.send(asEvents, 200, "id: first\nretry: 1\ndata:\n\n")
					return true
				}
				if r.Request.Header.Get("Last-Event-ID") != "first" {
					return false
				}
				if n := int(resumptions.Add(1)); n <= len(test.statuses) {
					r.send(asEvents, test.statuses[n-1], "retry: 1\n\n")
				} else {
					r.send(asEvents, 200, "data: {\"jsonrpc\":\"2.0\",\"id\":%s,\"result\":{\"content\":[]}}\n\n", id.Load())
				}
				return true
			})
			client := p.applied()
			p.call(client, "s", "echo", `{}`, test.want)
			p.call(client, "s", "echo", `{}`, mcpclient.StatusOK)
			if handshakes := p.logged("s", "notifications/initialized"); handshakes != 2 {
				t.Errorf("the connection was lost: %d handshakes", handshakes)
			}
		})
	}
}

func TestAClosedStreamOfNotificationsIsOpenedAgain(t *testing.T) {
	var opened atomic.Int32
	p := behind(t, "2025-11-25", func(r passing) bool {
		if r.Method == http.MethodGet {
			opened.Add(1)
			r.send(asEvents, 200, "")
		}
		return r.Method == http.MethodGet
	})
	p.call(p.applied(), "s", "echo", `{}`, mcpclient.StatusOK)
	p.await("a second stream", func() bool { return opened.Load() > 1 })
}

func TestAServerMayAnswerInBatches(t *testing.T) {
	for kind, form := range map[string]string{asJSON: "[%s,\n%s]", asEvents: "id: 1\ndata: [%s,%s]\n\n"} {
		p := behind(t, "2025-03-26", func(r passing) bool {
			if !strings.HasPrefix(r.method, "tools/") {
				return false
			}
			answer := httptest.NewRecorder()
			r.pass(answer)
			r.send(kind, 200, form, `{"jsonrpc":"2.0","method":"notifications/message"}`, answer.Body)
			return true
		})
		const arguments = `{"n":9007199254740993,"s":"<é>"}`
		if result := p.call(p.applied(), "s", "echo", arguments, mcpclient.StatusOK); result != nil && string(result.Structured()) != arguments {
			t.Errorf("%s: got %s", kind, result.Raw)
		}
	}
}

func TestFuncRefusesAStructThatFitsNothing(t *testing.T) {
	client := newProject(t, tools, "s").open(mcpclient.Options{})
	type count struct{ Count int }
	echo := mcpclient.Func[map[string]int, *count](client, "s", "echo")
	for member, fits := range map[string]bool{"count": true, "total": false} {
		if _, err := echo(t.Context(), map[string]int{member: 0}); (err == nil) != fits {
			t.Errorf("%s: %v", member, err)
		}
	}
}
