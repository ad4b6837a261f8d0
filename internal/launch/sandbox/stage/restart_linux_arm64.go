package stage

// restartIfHeld does nothing: on arm64 the kernel has put the call's result aside before a tracer sees the signal.
func restartIfHeld(int, []uint32) {}
