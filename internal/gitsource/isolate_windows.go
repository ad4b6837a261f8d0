package gitsource

import "os/exec"

// isolate does nothing here. git's helpers end once they find its pipes closed.
func isolate(*exec.Cmd) {}
