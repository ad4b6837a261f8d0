package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneCollector fits garbage collection to a run that first reads a lock and a
// catalog, none of which is garbage, and then may make a great deal of it.
func tuneCollector(lockPath string) {
	if os.Getenv("GOGC") != "" {
		return
	}
	// The first collection comes at a heap of 4 MiB for each 100 percent.
	const onePercent, steady = 4 << 20 / 100, 60
	first := 200
	if info, err := os.Stat(lockPath); err == nil {
		first += int(3 * info.Size() / onePercent)
	}
	debug.SetGCPercent(first)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, steady)
}
