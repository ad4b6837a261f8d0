//go:build unix

package watch

import (
	"time"

	"golang.org/x/sys/unix"
)

// stampOf reports a file as settled once the file system's clock is sure to have ticked since its last change.
func stampOf(path string) (s stamp, settled bool) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	if kind := stat.Mode & unix.S_IFMT; err != nil || kind != unix.S_IFREG && kind != unix.S_IFDIR {
		return stamp{}, true
	}
	tick := 100 * time.Millisecond
	if stat.Ctim.Nsec == 0 {
		tick = 2 * time.Second // this file system keeps no fractions
	}
	changed := time.Unix(stat.Ctim.Unix())
	device := uint64(stat.Dev) //nolint:unconvert // it is narrower on macOS
	return stamp{device, stat.Ino, stat.Size, changed}, time.Since(changed) > tick
}
