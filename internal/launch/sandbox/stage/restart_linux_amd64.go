package stage

import (
	"slices"

	"golang.org/x/sys/unix"
)

// The kernel's own results for a call that a signal has interrupted, from linux/errno.h.
const (
	restartIfAsked = -512 // ERESTARTSYS, which becomes EINTR unless the handler has SA_RESTART
	restartAlways  = -513 // ERESTARTNOINTR
)

// restartIfHeld is for a thread that is about to get a signal. If that came while one of the
// held calls waited for the supervisor, nothing has been done, and the call is made again after it.
func restartIfHeld(thread int, held []uint32) {
	var registers unix.PtraceRegs
	if err := unix.PtraceGetRegs(thread, &registers); err != nil {
		return // it has been killed
	}
	if int64(registers.Rax) == restartIfAsked && slices.Contains(held, uint32(registers.Orig_rax)) {
		result := int64(restartAlways)
		registers.Rax = uint64(result)
		_ = unix.PtraceSetRegs(thread, &registers)
	}
}
