package gate

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

// Each exec has a folder with its socket, and with a file that it keeps locked from before it listens until it ends.
const (
	folderPrefix = "mcpctl-exec-"
	socketName   = "gate"
	lockName     = "lock"
)

// Listen returns a socket in a new folder that only this user can enter, and what removes that folder.
func Listen() (listener net.Listener, remove func(), err error) {
	temp := shortTemp()
	sweep(temp)
	dir, err := os.MkdirTemp(temp, folderPrefix)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot make a folder for the socket: %w", err)
	}
	lock := flock.New(filepath.Join(dir, lockName))
	if held, _ := lock.TryLock(); !held {
		_ = os.Remove(lock.Path()) // without that file, no sweep takes the folder
	}
	remove = func() {
		_ = lock.Close()
		_ = os.RemoveAll(dir)
	}
	listener, err = net.Listen("unix", filepath.Join(dir, socketName))
	if err != nil {
		remove()
		return nil, nil, fmt.Errorf("cannot open the socket: %w", err)
	}
	return listener, remove, nil
}

// shortTemp returns a temporary folder that leaves room for a socket, whose path may have about 100 bytes.
func shortTemp() string {
	const longest = 60
	temp := os.TempDir()
	if (len(temp) > longest || !filepath.IsAbs(temp)) && runtime.GOOS != "windows" {
		return "/tmp"
	}
	return temp
}

// sweep removes the folder of each exec that was killed. Anyone may write to temp, so it removes only our own names.
func sweep(temp string) {
	entries, _ := os.ReadDir(temp) // what is left does no harm
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), folderPrefix) {
			continue
		}
		if dir := filepath.Join(temp, entry.Name()); isAbandoned(dir) {
			for _, name := range []string{socketName, lockName, ""} {
				_ = os.Remove(filepath.Join(dir, name))
			}
		}
	}
}

func isAbandoned(dir string) bool {
	if _, err := os.Lstat(filepath.Join(dir, socketName)); err != nil {
		return false // its exec may be just starting
	}
	lock := flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_RDONLY|syscall.O_NONBLOCK))
	defer lock.Close()
	isFree, _ := lock.TryLock()
	return isFree
}
