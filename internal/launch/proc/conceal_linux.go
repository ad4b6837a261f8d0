package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// conceal keeps children from reading every server's credential out of this process.
var conceal = sync.OnceFunc(func() {
	eraseEnviron()
	// Now only root can trace us, or read our memory.
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
})

// eraseEnviron blanks the memory that /proc/PID/environ shows, which root could otherwise still read.
// Go works on a copy. Without /proc there is nothing to show it either.
func eraseEnviron() {
	start, end := environBounds()
	memory, err := os.OpenFile("/proc/self/mem", os.O_WRONLY, 0)
	if err != nil {
		return
	}
	defer memory.Close()
	// Setting each again gives any C code in this program a copy too.
	for _, entry := range os.Environ() {
		if name, value, valid := strings.Cut(entry, "="); valid {
			_ = os.Setenv(name, value)
		}
	}
	_, _ = memory.WriteAt(make([]byte, end-start), start)
}

// environBounds returns env_start and env_end, which proc_pid_stat(5) numbers 50 and 51, or two zeros.
func environBounds() (start, end int64) {
	const first = 3 // the field after the program's name, which may itself hold spaces
	stat, _ := os.ReadFile("/proc/self/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= 51-first {
		return 0, 0
	}
	start, startErr := strconv.ParseInt(fields[50-first], 10, 64)
	end, endErr := strconv.ParseInt(fields[51-first], 10, 64)
	if startErr != nil || endErr != nil || end < start {
		return 0, 0
	}
	return start, end
}
