package gate

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
)

// Listen returns a socket in a new folder that only this user can enter, and what removes that folder.
func Listen() (listener net.Listener, remove func(), err error) {
	// The path of a socket may have about 100 bytes.
	const longestTemp = 60
	temp := os.TempDir()
	if (len(temp) > longestTemp || !filepath.IsAbs(temp)) && runtime.GOOS != "windows" {
		temp = "/tmp"
	}
	dir, err := os.MkdirTemp(temp, "mcpctl-exec-")
	if err != nil {
		return nil, nil, fmt.Errorf("cannot make a folder for the socket: %w", err)
	}
	remove = func() { _ = os.RemoveAll(dir) }
	listener, err = net.Listen("unix", filepath.Join(dir, "gate"))
	if err != nil {
		remove()
		return nil, nil, fmt.Errorf("cannot open the socket: %w", err)
	}
	return listener, remove, nil
}
