//go:build !linux || !(amd64 || arm64)

package sandbox

import (
	"fmt"
	"runtime"

	"github.com/mcpctl/mcpctl/internal/launch/proc"
)

// Available says why no server can be confined here.
func Available() error {
	return fmt.Errorf("a sandbox needs Linux on amd64 or arm64, and this is %s on %s", runtime.GOOS, runtime.GOARCH)
}

// Confine returns the error of [Available].
func Confine(proc.Command, Spec) (confined proc.Command, cleanup func(), err error) {
	return proc.Command{}, nil, Available()
}
