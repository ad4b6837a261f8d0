package supervisor

import (
	"time"

	"golang.org/x/sys/unix"
)

// decodeOlderChange reads the calls that newer architectures have only in their "at" form.
func decodeOlderChange(c *call) (place, change, error) {
	a := c.args
	named := place{fd: unix.AT_FDCWD, hasPath: true, path: a[0]}
	switch c.number {
	case unix.SYS_CHMOD:
		return named, setMode(a[1]), nil
	case unix.SYS_CHOWN:
		return named, setOwner(a[1], a[2]), nil
	case unix.SYS_LCHOWN:
		named.flags = unix.AT_SYMLINK_NOFOLLOW
		return named, setOwner(a[1], a[2]), nil
	case unix.SYS_UTIMES:
		apply, err := c.setTimes(a[1], int64(time.Microsecond))
		return named, apply, err
	case unix.SYS_FUTIMESAT:
		apply, err := c.setTimes(a[2], int64(time.Microsecond))
		return relativeOrDescriptor(a[0], a[1], 0), apply, err
	case unix.SYS_UTIME:
		if a[1] == 0 {
			return named, touch(nil), nil
		}
		seconds := make([]int64, 2)
		err := readInto(c, a[1], seconds)
		return named, touch([]unix.Timespec{{Sec: seconds[0]}, {Sec: seconds[1]}}), err
	default:
		return place{}, nil, unix.ENOSYS
	}
}
