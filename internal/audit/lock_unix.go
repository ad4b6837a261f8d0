//go:build unix

package audit

import (
	"os"
	"syscall"
)

// lock keeps other processes from appending while we look at the end of the file.
func lock(file *os.File) (unlock func(), err error) {
	fd := int(file.Fd())
	if err := syscall.Flock(fd, syscall.LOCK_EX); err != nil {
		return nil, os.NewSyscallError("flock", err)
	}
	return func() { _ = syscall.Flock(fd, syscall.LOCK_UN) }, nil
}
