//go:build linux && (amd64 || arm64)

package supervisor

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

// targetOf returns the process or thread that c acts on, if it is such a call.
func targetOf(c *call) (target int, ok bool) {
	switch c.number {
	case unix.SYS_KILL:
		return killTarget(c), true
	case unix.SYS_SETPRIORITY:
		return c.intArg(1), true
	case unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO,
		unix.SYS_PRLIMIT64, unix.SYS_SCHED_SETAFFINITY,
		unix.SYS_SCHED_SETPARAM, unix.SYS_SCHED_SETSCHEDULER, unix.SYS_SCHED_SETATTR:
		return c.intArg(0), true
	default:
		return 0, false
	}
}

// killTarget lets the leader of a group stand for it. The server has a session
// of its own, so a group that one of its processes leads holds no stranger.
func killTarget(c *call) int {
	target := c.intArg(0)
	switch {
	case target == 0:
		group, _ := unix.Getpgid(int(c.thread))
		return group
	case target < -1:
		return -target
	default:
		return target
	}
}

// permitWithin lets c proceed if its target is in the same sandbox, which is to say that it has the same warden.
func permitWithin(c *call, target int) error {
	if target <= 0 {
		return unix.EPERM
	}
	warden, err := tracerOf(int(c.thread))
	if err != nil {
		return err
	}
	tracer, err := tracerOf(target)
	if errors.Is(err, unix.ENOENT) {
		return unix.ESRCH
	}
	if err != nil {
		return err
	}
	if warden == 0 || tracer != warden {
		return unix.EPERM
	}
	c.proceed()
	return nil
}

func tracerOf(thread int) (int, error) {
	return procField(fmt.Sprintf("/proc/%d/status", thread), "TracerPid", 10)
}
