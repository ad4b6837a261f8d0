package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// Go's default collects garbage when there is as much of it as there is data in use, and first at 4 MiB.
// Most commands would then collect just before they end, and a batch a hundred times a second.
const (
	leastGarbage   = 16 << 20
	firstPercent   = 400 // which makes that first collection wait for leastGarbage
	usualPercent   = 100
	thriftyPercent = 25
)

// A collector says when garbage is collected in this process. A nil one leaves that to GOGC.
type collector struct {
	mu      sync.Mutex
	percent int
}

// startCollector lets [leastGarbage] gather between collections, however little is in use.
func startCollector() *collector {
	c := new(collector)
	c.set(firstPercent)
	return c
}

// spareMemory has garbage collected early from now on.
func (c *collector) spareMemory() {
	if c != nil {
		c.set(thriftyPercent)
	}
}

func (c *collector) set(percent int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.percent == thriftyPercent {
		return
	}
	if percent != c.percent {
		debug.SetGCPercent(percent)
	}
	c.percent = percent
	// Nothing refers to this object, so the next collection frees it.
	runtime.AddCleanup(new(*collector), (*collector).adjust, c)
}

func (c *collector) adjust() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	times := leastGarbage / max(live[0].Value.Uint64(), 1)
	c.set(min(max(int(times)*100, usualPercent), firstPercent))
}
