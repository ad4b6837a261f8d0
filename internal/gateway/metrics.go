package gateway

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	runtimemetrics "runtime/metrics"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpctl/mcpctl/mcpclient"
)

// metrics counts what has happened since the start. What is so now is read at each scrape.
type metrics struct {
	unauthorized, restarts atomic.Int64

	mu    sync.Mutex
	calls map[series]histogram
}

// A series has only names from the lock, so no client can make it grow.
type series struct{ server, tool, outcome string }

type histogram struct {
	within  [len(bounds)]int64 // for each bound, the calls that took no longer
	count   int64
	seconds float64
}

var bounds = [...]float64{0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120}

func (m *metrics) observe(s series, took time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	h := m.calls[s]
	h.count++
	h.seconds += took.Seconds()
	for i, bound := range bounds {
		if took.Seconds() <= bound {
			h.within[i]++
		}
	}
	m.calls[s] = h
}

// serveMetrics writes Prometheus's text format itself: the client library would bring protobuf into every command.
func (g *Gateway) serveMetrics(w http.ResponseWriter, r *http.Request) {
	var page exposition
	g.metrics.writeCalls(&page)

	// The operator's view, whoever asks.
	v, health := g.refresh(mcpclient.WithCaller(r.Context(), mcpclient.Caller{Local: true}))
	byServer := func(name, help string, value func(mcpclient.Health) int) {
		page.family(name, "gauge", help)
		for _, h := range health {
			fmt.Fprintf(&page, "%s{server=%s} %d\n", name, label(h.Server), value(h))
		}
	}
	byServer("mcpctl_connections", "Open connections.", func(h mcpclient.Health) int { return h.Connections })
	byServer("mcpctl_calls_in_flight", "Calls on a connection.", func(h mcpclient.Health) int { return h.InFlight })
	byServer("mcpctl_calls_waiting", "Calls that wait for their turn.", func(h mcpclient.Health) int { return h.Waiting })
	byServer("mcpctl_tools_drifted", "Tools that no longer match.", func(h mcpclient.Health) int { return len(h.Drifted) })

	callers, visits := g.visits.count()
	ready := int64(1)
	if v.reading.Err != nil {
		ready = 0
	}
	page.single("mcpctl_ready", "gauge", "Whether the configuration and the lock can be used.", ready)
	page.single("mcpctl_tools", "gauge", "Tools that are offered.", int64(len(v.Tools)))
	page.single("mcpctl_withheld", "gauge", "Items of the lock that nobody has confirmed.", int64(len(v.reading.Withheld)))
	page.single("mcpctl_callers", "gauge", "Callers that have a session.", int64(callers))
	page.single("mcpctl_sessions", "gauge", "Sessions, and clients that have none.", int64(visits))
	page.single("mcpctl_state_lost_total", "counter", "Calls that found a server restarted.", g.metrics.restarts.Load())
	page.single("mcpctl_unauthorized_total", "counter", "Requests without a valid token.", g.metrics.unauthorized.Load())

	samples := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/sched/goroutines:goroutines"}}
	runtimemetrics.Read(samples)
	page.single("go_gc_heap_live_bytes", "gauge", "Heap in use at the last collection.", int64(samples[0].Value.Uint64()))
	page.single("go_goroutines", "gauge", "Goroutines that exist.", int64(samples[1].Value.Uint64()))

	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = page.WriteTo(w) // the scraper reports its own failures
}

func (m *metrics) writeCalls(page *exposition) {
	const total, duration = "mcpctl_calls_total", "mcpctl_call_duration_seconds"
	m.mu.Lock()
	calls := maps.Clone(m.calls)
	m.mu.Unlock()
	all := slices.SortedFunc(maps.Keys(calls), func(a, b series) int {
		return cmp.Or(cmp.Compare(a.server, b.server), cmp.Compare(a.tool, b.tool), cmp.Compare(a.outcome, b.outcome))
	})

	page.family(total, "counter", "Calls that have ended.")
	for _, s := range all {
		fmt.Fprintf(page, "%s{%s} %d\n", total, s.labels(), calls[s].count)
	}
	page.family(duration, "histogram", "How long calls took, with their wait for a turn.")
	for _, s := range all {
		h, labels := calls[s], s.labels()
		for i, bound := range bounds {
			fmt.Fprintf(page, "%s_bucket{%s,le=\"%g\"} %d\n", duration, labels, bound, h.within[i])
		}
		fmt.Fprintf(page, "%s_bucket{%s,le=\"+Inf\"} %d\n", duration, labels, h.count)
		fmt.Fprintf(page, "%s_sum{%s} %g\n", duration, labels, h.seconds)
		fmt.Fprintf(page, "%s_count{%s} %d\n", duration, labels, h.count)
	}
}

func (s series) labels() string {
	return fmt.Sprintf("server=%s,tool=%s,outcome=%s", label(s.server), label(s.tool), label(s.outcome))
}

func label(value string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value) + `"`
}

// An exposition is a page of metrics.
type exposition struct{ bytes.Buffer }

func (e *exposition) family(name, kind, help string) {
	fmt.Fprintf(e, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
}

func (e *exposition) single(name, kind, help string, value int64) {
	e.family(name, kind, help)
	fmt.Fprintf(e, "%s %d\n", name, value)
}
