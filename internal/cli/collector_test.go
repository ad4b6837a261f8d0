package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

func TestTheCollectorFollowsWhatIsInUse(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(usualPercent))
	await := func(isWanted func(percent uint64) bool) {
		t.Helper()
		setting := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); {
			runtime.GC()
			metrics.Read(setting)
			if isWanted(setting[0].Value.Uint64()) {
				return
			}
		}
		t.Fatalf("the setting stays at %d", setting[0].Value.Uint64())
	}

	c := startCollector()
	large := make([]byte, 2*leastGarbage)
	await(func(percent uint64) bool { return percent == usualPercent })
	runtime.KeepAlive(large)
	await(func(percent uint64) bool { return percent > usualPercent })

	c.spareMemory()
	c.adjust()
	await(func(percent uint64) bool { return percent == thriftyPercent })
}
