//go:build linux && (amd64 || arm64)

package stage

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/mcpctl/mcpctl/internal/launch/sandbox/filter"
)

// carryOut confines this thread and executes the server, which discards the
// other threads. It returns only if a step fails.
func (o orders) carryOut() error {
	// A collection signals other threads, and the filter may hold that call for a supervisor who is not yet listening.
	debug.SetGCPercent(-1)
	for _, step := range []func() error{o.meetWarden, dropPrivileges, o.restrictFiles, o.restrictCalls, o.sealFiles} {
		if err := step(); err != nil {
			return err
		}
	}
	err := syscall.Exec(o.argv[0], o.argv, o.env)
	if errors.Is(err, unix.EACCES) {
		return fmt.Errorf("executing %s: %w; it and its interpreter must be executable, and among what the sandbox "+
			"may read", o.argv[0], err)
	}
	return fmt.Errorf("executing %s: %w", o.argv[0], err)
}

// meetWarden returns once the warden traces this thread.
func (o orders) meetWarden() error {
	// Yama lets only ancestors trace, unless it is told otherwise. Without Yama the call fails, and is not needed.
	_ = unix.Prctl(unix.PR_SET_PTRACER, uintptr(o.wardenPID), 0, 0, 0)
	if err := sendNumber(o.tether, os.Getpid()); err != nil {
		return fmt.Errorf("calling the warden: %w", err)
	}
	errno, err := receiveNumber(o.tether)
	if err != nil {
		return fmt.Errorf("waiting for the warden: %w", err)
	}
	if errno != 0 {
		return fmt.Errorf("tracing the server, so that its processes end with it: %w; "+
			"allow ptrace, and run mcpctl outside any debugger that follows its children", unix.Errno(errno))
	}
	return nil
}

// dropPrivileges gives up every capability. With no_new_privs, not even root gets one back by executing.
func dropPrivileges() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("setting no_new_privs: %w", err)
	}
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	return nil
}

// restrictFiles enforces the ruleset, with the one rule that had to wait for this process to exist.
func (o orders) restrictFiles() error {
	own, err := filepath.EvalSymlinks("/proc/self")
	if err != nil {
		return fmt.Errorf("finding /proc/self: %w", err)
	}
	if err := allow(o.ruleset, ll.AccessFSReadFile|ll.AccessFSReadDir, own); err != nil {
		return err
	}
	if err := ll.LandlockRestrictSelf(o.ruleset, 0); err != nil {
		return fmt.Errorf("restricting files with Landlock: %w", err)
	}
	return nil
}

func (o orders) restrictCalls() error {
	listener, err := filter.Install(o.abi.scopesSignals())
	if err != nil {
		return err
	}
	defer unix.Close(listener)
	if err := unix.Sendmsg(o.supervisor, []byte{0}, unix.UnixRights(listener), nil, unix.MSG_NOSIGNAL); err != nil {
		return fmt.Errorf("handing the filter to the supervisor: %w", err)
	}
	return nil
}

// sealFiles keeps our descriptors from the server, and any that mcpctl itself inherited.
func (o orders) sealFiles() error {
	if err := unix.CloseRange(uint(o.ruleset), math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("closing descriptors: %w", err)
	}
	return nil
}
