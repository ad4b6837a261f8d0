//go:build real && !linux

package main

import "testing"

// ranOnLoopbackAlone leaves the test to run as it is: only Linux has network namespaces.
func ranOnLoopbackAlone(*testing.T) bool { return false }
