//go:build !linux

package proc

// conceal has no counterpart on other systems.
func conceal() {}
