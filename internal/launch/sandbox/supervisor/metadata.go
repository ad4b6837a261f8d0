//go:build linux && (amd64 || arm64)

package supervisor

import (
	"encoding/binary"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/mcpctl/mcpctl/internal/file/paths"
)

// A change sets the mode, the owner or the times of a file. It is given a link
// in /proc to the very file that was judged, and what stat says of that file.
type change func(link string, stat *unix.Stat_t) error

// changeMetadata carries out c if its file lies in a write grant.
func (s *Supervisor) changeMetadata(c *call) error {
	at, apply, err := decodeChange(c)
	if err != nil {
		return err
	}
	fd, err := c.open(at)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if err := c.stillWaiting(); err != nil {
		return err
	}

	link := "/proc/self/fd/" + strconv.Itoa(fd)
	path, err := os.Readlink(link)
	if err != nil {
		return err
	}
	if !paths.WithinAny(path, s.writable) {
		return unix.EPERM
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	// We may have capabilities that the server has not. It gets only what the owner of a file may do.
	if int(stat.Uid) != os.Geteuid() {
		return unix.EPERM
	}
	if err := apply(link, &stat); err != nil {
		return err
	}
	c.succeed(0)
	return nil
}

func decodeChange(c *call) (place, change, error) {
	a := c.args
	switch c.number {
	case unix.SYS_FCHMOD:
		return descriptor(a[0]), setMode(a[1]), nil
	case unix.SYS_FCHMODAT:
		return relative(a[0], a[1], 0), setMode(a[2]), nil
	case unix.SYS_FCHMODAT2:
		return relative(a[0], a[1], a[3]), setMode(a[2]), nil
	case unix.SYS_FCHOWN:
		return descriptor(a[0]), setOwner(a[1], a[2]), nil
	case unix.SYS_FCHOWNAT:
		return relative(a[0], a[1], a[4]), setOwner(a[2], a[3]), nil
	case unix.SYS_UTIMENSAT:
		apply, err := c.setTimes(a[2], 1)
		return relativeOrDescriptor(a[0], a[1], a[3]), apply, err
	default:
		return decodeOlderChange(c)
	}
}

func setMode(mode uint64) change {
	return func(link string, stat *unix.Stat_t) error {
		kind := stat.Mode & unix.S_IFMT
		if kind == unix.S_IFLNK {
			return unix.EOPNOTSUPP
		}
		// Such a program would lend the user's rights to whoever runs it.
		if kind != unix.S_IFDIR && mode&(unix.S_ISUID|unix.S_ISGID) != 0 {
			return unix.EPERM
		}
		return unix.Chmod(link, uint32(mode&0o7777))
	}
}

func setOwner(userArg, groupArg uint64) change {
	const unchanged = -1
	user, group := int(int32(userArg)), int(int32(groupArg))
	return func(link string, stat *unix.Stat_t) error {
		groups, err := os.Getgroups()
		if err != nil {
			return err
		}
		groups = append(groups, unchanged, os.Getegid(), int(stat.Gid))
		if user != unchanged && user != int(stat.Uid) || !slices.Contains(groups, group) {
			return unix.EPERM
		}
		return unix.Chown(link, user, group)
	}
}

// setTimes reads two times, each as seconds and a fraction in units of so many nanoseconds. No address means now.
func (c *call) setTimes(address uint64, unit int64) (change, error) {
	if address == 0 {
		return touch(nil), nil
	}
	times := make([]unix.Timespec, 2)
	if err := readInto(c, address, times); err != nil {
		return nil, err
	}
	for i := range times {
		times[i].Nsec *= unit
	}
	return touch(times), nil
}

func touch(times []unix.Timespec) change {
	return func(link string, _ *unix.Stat_t) error { return unix.UtimesNanoAt(unix.AT_FDCWD, link, times, 0) }
}

func readInto[T int64 | unix.Timespec](c *call, address uint64, values []T) error {
	raw, err := c.read(address, binary.Size(values))
	if err != nil {
		return err
	}
	_, err = binary.Decode(raw, binary.NativeEndian, values)
	return err
}
