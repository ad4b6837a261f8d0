//go:build linux && (amd64 || arm64)

package supervisor

import (
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A place is how a call names a file: by a descriptor, or by a path that starts at one.
type place struct {
	fd      int // or AT_FDCWD
	hasPath bool
	path    uint64 // its address
	flags   int    // AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH
}

func descriptor(fd uint64) place { return place{fd: int(int32(fd))} }

func relative(fd, path, flags uint64) place {
	return place{fd: int(int32(fd)), hasPath: true, path: path, flags: int(int32(flags))}
}

// relativeOrDescriptor is for the calls that set times, where a null path means the descriptor itself.
func relativeOrDescriptor(fd, path, flags uint64) place {
	if path == 0 {
		return descriptor(fd)
	}
	return relative(fd, path, flags)
}

// open finds the file that the caller means, and returns an O_PATH descriptor of it.
func (c *call) open(at place) (int, error) {
	if at.flags&^(unix.AT_SYMLINK_NOFOLLOW|unix.AT_EMPTY_PATH) != 0 {
		return -1, unix.EINVAL
	}
	if !at.hasPath {
		if at.fd < 0 {
			return -1, unix.EBADF
		}
		return c.openDescriptor(at.fd)
	}
	path, err := c.readPath(at.path)
	if err != nil {
		return -1, err
	}
	if path == "" && at.flags&unix.AT_EMPTY_PATH != 0 {
		return c.openDescriptor(at.fd)
	}
	// C libraries reach an open file by this path, in which "self" would be us.
	if fd, err := strconv.ParseUint(strings.TrimPrefix(path, "/proc/self/fd/"), 10, 31); err == nil && path[0] == '/' {
		return c.openDescriptor(int(fd))
	}

	start := unix.AT_FDCWD
	if !filepath.IsAbs(path) {
		start, err = c.openDescriptor(at.fd)
		if err != nil {
			return -1, err
		}
		defer unix.Close(start)
	}
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_MAGICLINKS}
	if at.flags&unix.AT_SYMLINK_NOFOLLOW != 0 {
		how.Flags |= unix.O_NOFOLLOW
	}
	return unix.Openat2(start, path, &how)
}

func (c *call) openDescriptor(number int) (int, error) {
	entry := "fd/" + strconv.Itoa(number)
	if number == unix.AT_FDCWD {
		entry = "cwd"
	}
	fd, err := unix.Open(c.procPath(entry), unix.O_PATH|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOENT) {
		return -1, unix.EBADF
	}
	return fd, err
}
